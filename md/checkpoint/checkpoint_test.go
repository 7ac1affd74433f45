package checkpoint

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/minio/highwayhash"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/internal/mpitest"
)

func TestMain(m *testing.M) { mpitest.Main(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tempPath returns process 0's name in all.
func tempPath(t testing.TB) string {
	return string(process.Gather([]byte(filepath.Join(t.TempDir(), "run.ckpt")))[0])
}

func atoms(first, end int, origin bool) *Content {
	c := &Content{
		Header: []byte(`{"step":5}`),
		ID:     []int64{}, Type: []int32{}, Position: [][3]float64{}, Velocity: [][3]float64{}, Image: [][3]int32{},
	}
	if origin {
		c.Origin = [][3]float64{}
	}
	for i := first; i < end; i++ {
		x := float64(i)
		c.ID, c.Type, c.Image = append(c.ID, int64(3*i+1)<<20), append(c.Type, int32(1+i%3)), append(c.Image, [3]int32{int32(i), -1, 2})
		c.Position, c.Velocity = append(c.Position, [3]float64{x, x / 3, -x}), append(c.Velocity, [3]float64{x / 7, 1, x * x})
		if origin {
			c.Origin = append(c.Origin, [3]float64{x + 0.5, 9, x / 11})
		}
	}
	return c
}

func share(n int, origin bool) *Content {
	first, end := process.Share(n)
	return atoms(first, end, origin)
}

// documented encodes a file as docs/checkpoint-format.md describes it.
func documented(t *testing.T, c *Content) []byte {
	data, flags := []byte("\x89WEFTCK\n"), uint32(0)
	if c.Origin != nil {
		flags = 1
	}
	for _, field := range []any{uint32(1), flags, uint64(len(c.ID)), uint64(len(c.Header)), c.Header, c.ID, c.Type, c.Position, c.Velocity, c.Image, c.Origin} {
		var err error
		data, err = binary.Append(data, binary.LittleEndian, field)
		must(t, err)
	}
	sum := highwayhash.Sum128(data, []byte("Weft checkpoint checksum key v1."))
	return append(data, sum[:]...)
}

func claimed(t testing.TB) (*File, string) {
	path := tempPath(t)
	f, err := Claim(path, false)
	must(t, err)
	t.Cleanup(func() { must(t, f.Close()) })
	return f, path
}

func wantLoaded(t *testing.T, path string, want *Content) {
	t.Helper()
	got, err := Load(path)
	must(t, err)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("loaded %d atoms that are not the %d saved", len(got.ID), len(want.ID))
	}
}

func TestRoundTrip(t *testing.T) {
	f, path := claimed(t)
	for _, n := range []int{0, 1, 10, 100_003} {
		origin := n != 10
		// The shares that are saved are uneven, and some are empty.
		bound := func(i int) int { return n * (i * i / 3) / max(process.Count()*process.Count()/3, 1) }
		own := atoms(bound(process.Index()), bound(process.Index()+1), origin)
		if process.Count() == 1 {
			own = atoms(0, n, origin)
		}
		must(t, f.Save(own))
		if process.Index() == 0 {
			data, err := os.ReadFile(path)
			must(t, err)
			if !bytes.Equal(data, documented(t, atoms(0, n, origin))) || !Recognise(data[:8]) {
				t.Errorf("%d atoms: the file is not as documented", n)
			}
		}
		wantLoaded(t, path, share(n, origin))
	}
}

func TestErrorsAreShared(t *testing.T) {
	want := func(err error, cause error, text string) {
		t.Helper()
		if err == nil {
			t.Fatalf("no error, want %q", text)
		}
		if cause != nil && !errors.Is(err, cause) || errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %v and %q", err, cause, text)
		}
		if first := process.Gather([]byte(err.Error()))[0]; string(first) != err.Error() {
			t.Errorf("got %q here and %q in process 0", err, first)
		}
	}
	f, path := claimed(t)
	_, err := Load(path)
	want(err, fs.ErrNotExist, path)
	_, err = Load(filepath.Dir(path))
	want(err, nil, "not a regular file")
	_, err = Claim(path, true)
	want(err, ErrBusy, path)
	must(t, f.Save(share(8, false)))

	short, unordered := share(8, true), share(8, false)
	if process.Index() == process.Count()-1 {
		short.Origin, unordered.ID[0] = short.Origin[1:], 0
		if process.Count() == 1 {
			unordered.ID[1] = 0
		}
	}
	want(f.Save(short), nil, "origins")
	want(f.Save(unordered), nil, "must increase")
	must(t, f.Close())
	want(f.Save(share(9, false)), fs.ErrClosed, path)
	_, err = Claim(path, false)
	want(err, fs.ErrExist, path)
	wantLoaded(t, path, share(8, false))
}

func TestUnderMPI(t *testing.T) {
	tests := []string{"TestRoundTrip", "TestErrorsAreShared"}
	if runtime.GOOS == "linux" {
		tests = append(tests, "TestFullDisk")
	}
	mpitest.Run(t, tests...)
}

func TestDamageIsRefused(t *testing.T) {
	path, good := tempPath(t), documented(t, atoms(0, 2, true))
	refused := func(data []byte, want string) {
		t.Helper()
		must(t, os.WriteFile(path, data, 0o600))
		_, err := Load(path)
		if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > len(path)+120 {
			t.Fatalf("% x: got %v, want %q", data, err, want)
		}
	}
	for i := range good {
		refused(good[:i], path)
		for _, bits := range []byte{1, 0x80, 0xff} {
			flipped := slices.Clone(good)
			flipped[i] ^= bits
			refused(flipped, path)
		}
	}
	refused(append(slices.Clone(good), 0), "should have")
	refused([]byte("\x89HDF\r\n\x1a\n and more"), "not a Weft checkpoint")
	refused(slices.Concat(good[:8], []byte{2}, good[9:]), "format version 2")

	large := documented(t, atoms(0, 100_000, false))
	large[len(large)/2]++
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	refused(large, "checksum")
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 2*pieceBytes {
		t.Errorf("allocated %d bytes to refuse %d", used, len(large))
	}
}

// BenchmarkMillion moves a million atoms. The raw case is the floor of saving.
func BenchmarkMillion(b *testing.B) {
	f, path := claimed(b)
	c := atoms(0, 1_000_000, true)
	must(b, f.Save(c))
	data, err := os.ReadFile(path)
	must(b, err)
	run := func(name string, body func() error) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				must(b, body())
			}
		})
	}
	run("save", func() error { return f.Save(c) })
	run("load", func() error { _, err := Load(path); return err })
	run("raw", func() error {
		file, err := os.Create(path + ".new")
		must(b, err)
		_, err = file.Write(data)
		return errors.Join(err, file.Sync(), file.Close(), os.Rename(path+".new", path))
	})
}
