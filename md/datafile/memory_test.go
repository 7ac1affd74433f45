package datafile

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/md/snapshot"
)

// gas returns a file of n atoms with image flags and velocities.
func gas(t testing.TB, n int) []byte {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 2))
	f := &snapshot.Snapshot{Hi: [3]float64{1, 1, 1}, Types: 1, Image: make([][3]int32, n)}
	for i := range n {
		f.ID = append(f.ID, int64(i+1))
		f.Type = append(f.Type, 1)
		f.Position = append(f.Position, [3]float64{rng.Float64(), rng.Float64(), rng.Float64()})
		f.Velocity = append(f.Velocity, [3]float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()})
	}
	var b bytes.Buffer
	if err := Write(&b, f); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func allocatedBy(f func()) (size, count uint64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc, after.Mallocs - before.Mallocs
}

func TestReadAllocatesLittleBeyondTheResult(t *testing.T) {
	const n, bytesPerAtom = 100_000, 8 + 4 + 24 + 12 + 24
	text := gas(t, n)
	size, count := allocatedBy(func() {
		if _, err := Decode(bytes.NewReader(text), "f"); err != nil {
			t.Fatal(err)
		}
	})
	if size > n*bytesPerAtom*5/4 || count > 1000 {
		t.Errorf("%d allocations took %d bytes for a result of %d", count, size, n*bytesPerAtom)
	}
}

func TestFalseCountsTakeNoMemory(t *testing.T) {
	manyAtoms, manyTypes := []string{"3 atoms", "2147483647 atoms"}, []string{"2 atom types", "65536 atom types"}
	for name, text := range map[string]string{
		"atoms":      edited(t, manyAtoms...),
		"gzip":       compress(t, edited(t, manyAtoms...)),
		"velocities": edited(t, append(manyAtoms, atoms, "")...),
		"masses":     edited(t, manyTypes...),
		"pairs":      edited(t, append(manyTypes, masses, "", pairs, "PairIJ Coeffs\n1 65536 1 1\n")...),
	} {
		var err error
		size, _ := allocatedBy(func() { _, err = Decode(strings.NewReader(text), "f") })
		if err == nil || !strings.Contains(err.Error(), "ends after") || size > 400_000 {
			t.Errorf("%s: got error %v after taking %d bytes", name, err, size)
		}
	}
}

func BenchmarkReadMillionAtoms(b *testing.B) {
	text := gas(b, 1_000_000)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Decode(bytes.NewReader(text), "f"); err != nil {
			b.Fatal(err)
		}
	}
}
