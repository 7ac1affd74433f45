package arrayfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/minio/highwayhash"

	"github.com/weft-hpc/weft/internal/hdf5"
)

func TestMain(m *testing.M) {
	// Emulated processors have no libhdf5. Examples cannot skip themselves.
	if err := hdf5.Load(); err != nil && runtime.GOARCH != "amd64" {
		fmt.Println("skipped:", err)
		return
	}
	m.Run()
}

var (
	reals = Array{Dims: []int{5, 2, 3}, Shape: "real", Sites: "all"}
	pairs = Array{Dims: []int{5, 2, 3}, Complex: true, Shape: "complex", Sites: "all"}
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mentions(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, w := range words {
		if err == nil || !strings.Contains(err.Error(), w) {
			t.Errorf("got %v, want an error with %q", err, w)
		}
	}
}

func contents(t *testing.T, path string) []byte {
	t.Helper()
	b, err := os.ReadFile(path)
	must(t, err)
	return b
}

func holdsOnly(t *testing.T, path string, want []byte) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	if len(entries) != 1 || !bytes.Equal(contents(t, path), want) {
		t.Errorf("%s changed, or is not alone in %v", path, entries)
	}
}

func ramp[T Float](a Array) []T {
	values := make([]T, a.Dims[0]*a.rowLength())
	for i := range values {
		values[i] = T(i)
	}
	return values
}

func from[T Float](a Array, values []T) func(int, int, []T) {
	return func(first, end int, data []T) { copy(data, values[first*a.rowLength():end*a.rowLength()]) }
}

func ignore(int, int, []float64) {}

// loadAll spoils each piece after use, as a caller may.
func loadAll[T Float](t *testing.T, path, dataset string, a Array, limit int) []T {
	t.Helper()
	var all []T
	must(t, load(path, dataset, a, limit, func(first, end int, data []T) {
		if first*a.rowLength() != len(all) || (end-first)*a.rowLength() != len(data) {
			t.Errorf("piece [%d, %d) of %d floats follows %d", first, end, len(data), len(all))
		}
		all = append(all, data...)
		for i := range data {
			data[i] = -1
		}
	}))
	return all
}

func saved(t *testing.T, a Array) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "u.h5")
	must(t, Save(path, a, from(a, ramp[float64](a))))
	return path
}

func roundTrip[S, T Float](t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	path := filepath.Join(t.TempDir(), "u.h5")
	for _, a := range []Array{reals, pairs, {Dims: []int{37}, Sites: "odd"}} {
		values, want := ramp[S](a), ramp[T](a)
		for i := range values {
			values[i] = S(random.NormFloat64())
			want[i] = T(values[i])
		}
		stored, err := binary.Append(nil, binary.LittleEndian, values)
		must(t, err)
		sum := fmt.Appendf(nil, "%x", highwayhash.Sum128(stored, []byte("Weft field file checksum key v1.")))
		for _, limit := range []int{1, 100, pieceBytes} {
			must(t, save(path, a, limit, from(a, values)))
			if file := contents(t, path); !bytes.Contains(file, stored) || !bytes.Contains(file, sum) {
				t.Errorf("%v in pieces of %d: the file lacks the data or its checksum", a, limit)
			}
			if got := loadAll[T](t, path, "", a, 200); !slices.Equal(got, want) {
				t.Errorf("%v in pieces of %d: got %v, want %v", a, limit, got, want)
			}
		}
	}
}

func TestRoundTrip(t *testing.T) {
	t.Run("single", roundTrip[float32, float32])
	t.Run("double", roundTrip[float64, float64])
	t.Run("widened", roundTrip[float32, float64])
	t.Run("narrowed", roundTrip[float64, float32])
}

func TestPiecesStartAsZeros(t *testing.T) {
	must(t, save(filepath.Join(t.TempDir(), "u.h5"), reals, 1, func(first, _ int, data []float32) {
		if slices.Max(data) != 0 {
			t.Errorf("piece %d starts as %v", first, data)
		}
		data[1] = 1
	}))
}

func TestLoadRefusesAnotherField(t *testing.T) {
	path := saved(t, reals)
	mentions(t, Load(path, "", Array{[]int{5, 3, 2}, false, "real", "all"}, ignore), path, "[5 2 3]", "[5 3 2]")
	mentions(t, Load(path, "", Array{reals.Dims, false, "real vector(3)", "all"}, ignore), path, `"real"`, "vector(3)")
	mentions(t, Load(path, "", Array{reals.Dims, false, "real", "odd"}, ignore), path, "all sites", "odd sites")
	mentions(t, Load(path, "v", reals, ignore), path, `"v"`, "/field")
	mentions(t, Load(path, "field\x00x", reals, ignore), path, "no dataset")
	mentions(t, Load(path, "", Array{Sites: "all"}, ignore), "extents")
	mentions(t, Save(path, Array{Dims: []int{1}, Sites: "red"}, ignore), `"red"`)
	mentions(t, Load(filepath.Dir(path), "", reals, ignore), "not a regular file")
	if err := Load(path+"x", "", reals, ignore); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}

func TestLoadRefusesDamage(t *testing.T) {
	path := saved(t, reals)
	whole := contents(t, path)
	for _, n := range []int{8, 20, 47, 48, 100, len(whole) / 2, len(whole) - 1} {
		must(t, os.WriteFile(path, whole[:n], 0o666))
		mentions(t, Load(path, "", reals, ignore), path, "is truncated", fmt.Sprint(n, " bytes"))
	}
	for _, text := range []string{"", strings.Repeat("1 2 3\n", 500)} {
		must(t, os.WriteFile(path, []byte(text), 0o666))
		mentions(t, Load(path, "", reals, ignore), path, "not an HDF5 file")
	}
	// This bit is lost in a conversion to float32.
	whole[bytes.Index(whole, bytesOf(ramp[float64](reals)))+80] ^= 1
	must(t, os.WriteFile(path, whole, 0o666))
	mentions(t, Load(path, "", reals, ignore), path, "wrong checksum")
	mentions(t, Load(path, "", reals, func(int, int, []float32) {}), path, "wrong checksum")
}

func TestSaveKeepsOtherFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes")
	notes := []byte("notes")
	appear := func(int, int, []float64) { must(t, os.WriteFile(path, notes, 0o666)) }
	unwanted := func(int, int, []float64) { t.Error("a refused save asked for data") }
	for _, err := range []error{Save(path, reals, appear), Save(path, reals, unwanted), Save(filepath.Dir(path), reals, unwanted)} {
		if !errors.Is(err, fs.ErrExist) {
			t.Errorf("got %v, want a refusal", err)
		}
	}
	if err := Save(filepath.Join(path+"x", "u.h5"), reals, unwanted); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("saving into no directory: %v", err)
	}
	holdsOnly(t, path, notes)
}

func TestInterruptedSaveKeepsTheOldFile(t *testing.T) {
	path := saved(t, reals)
	old := contents(t, path)
	defer func() {
		if r := recover(); r != "lost" {
			t.Errorf("recovered %v", r)
		}
		holdsOnly(t, path, old)
	}()
	must(t, save(path, pairs, 1, func(first, _ int, _ []float64) {
		if !bytes.Equal(contents(t, path), old) {
			t.Errorf("a kill at piece %d would lose the old file", first)
		}
		if first == 4 {
			panic("lost")
		}
	}))
}

func TestSaveKeepsLinkAndPermissions(t *testing.T) {
	path := saved(t, reals)
	must(t, os.Chmod(path, 0o600))
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(path, link))
	must(t, Save(link, pairs, ignore))
	must(t, Load(path, "", pairs, ignore))
	info, err := os.Stat(path)
	must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}
}
