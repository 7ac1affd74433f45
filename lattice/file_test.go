package lattice_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/hdf5"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/simd"
)

// savedField returns the path of a file that holds f.
func savedField(t *testing.T, f *lattice.Field) string {
	t.Helper()
	if err := hdf5.Load(); err != nil && runtime.GOARCH != "amd64" {
		t.Skip(err)
	}
	path := filepath.Join(t.TempDir(), "field.h5")
	if err := f.Save(path); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFilesDependOnNoLayoutOrPrecision(t *testing.T) {
	extents := []int{10, 4, 6}
	writer := openGrid(t, lattice.Options{Decomposition: []int{3, 1, 2}}, extents...)
	for i, shape := range []expr.Shape{expr.Real, expr.ColourMatrix, expr.Vector(2), expr.Complex} {
		sites := []lattice.Parity{lattice.Both, lattice.Both, lattice.Even, lattice.Odd}[i]
		u, want := wholeField(writer, 1, shape, sites, bothPrecisions[i%2])
		path := savedField(t, u)
		onLayouts(t, extents, func(t *testing.T, g *lattice.Grid) {
			for _, precision := range bothPrecisions {
				v, w := must(g.NewField(shape, sites, precision)), must(g.NewField(shape, sites))
				earlier := g.Prepare(lattice.Assign(w, v))
				if err := v.Load(path); err != nil {
					t.Fatal(err)
				}
				earlier.Run()
				fieldHolds(t, shape, w, want)
			}
		})
	}
}

func TestFailedLoadLeavesTheField(t *testing.T) {
	g := openGrid(t, lattice.Options{}, 20, 30)
	u, values := wholeField(g, 1, expr.Vector(2))
	good := savedField(t, u)
	whole := must(os.ReadFile(good))
	damaged := bytes.Clone(whole)
	damaged[bytes.Index(whole, simd.Bytes(values[1000:1020]))] ^= 1
	written := func(data []byte) string {
		path := filepath.Join(t.TempDir(), "bad.h5")
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	v, want := wholeField(g, 2, expr.Vector(2))
	for name, path := range map[string]string{
		"missing":       good + ".not",
		"not HDF5":      written([]byte("text")),
		"truncated":     written(whole[:len(whole)-100]),
		"one wrong bit": written(damaged),
		"other shape":   savedField(t, must(g.NewField(expr.Complex))),
		"other extents": savedField(t, must(openGrid(t, lattice.Options{}, 30, 20).NewField(u.Shape()))),
	} {
		if v.Load(path) == nil {
			t.Errorf("%s: no error", name)
		}
		fieldHolds(t, name, v, want)
	}
	if v.LoadDataset(good, "absent") == nil {
		t.Error("an absent dataset gives no error")
	}
}
