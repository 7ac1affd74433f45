package lattice

import (
	"github.com/weft-hpc/weft/lattice/internal/arrayfile"
	"github.com/weft-hpc/weft/lattice/internal/mesh"
)

func (f *Field) array() arrayfile.Array {
	f.mustBeLive()
	return arrayfile.Array{Dims: append(f.grid.Extents(), f.Shape().Dims()...), Complex: f.Shape().IsComplex(),
		Shape: f.Shape().String(), Sites: f.Parity().String()}
}

// pieces returns the function that copies a range of the first coordinate.
func pieces[T mesh.Float](f *Field, d mesh.Direction) func(first, end int, data []T) {
	return func(first, _ int, data []T) { transfer(f, data, first*(f.grid.Volume()/f.grid.mesh.Extents[0]), d) }
}

// Save writes the field as an HDF5 file, which h5py reads as an ordinary array
// in the order of [ToSlice]. It replaces an earlier field file atomically, and no
// other file. See docs/field-files.md.
func (f *Field) Save(path string) error {
	if f.Precision() == Single {
		return arrayfile.Save(path, f.array(), pieces[float32](f, mesh.ToHost))
	}
	return arrayfile.Save(path, f.array(), pieces[float64](f, mesh.ToHost))
}

// Load reads a file that Save wrote, or the only dataset of any HDF5 file. The
// extents and the shape must be the field's. After an error the field is unchanged.
func (f *Field) Load(path string) error { return f.LoadDataset(path, "") }

// LoadDataset is Load for a named dataset.
func (f *Field) LoadDataset(path, dataset string) error {
	loaded, err := f.Like()
	if err != nil {
		return err
	}
	defer loaded.Free()
	if f.Precision() == Single {
		err = arrayfile.Load(path, dataset, f.array(), pieces[float32](loaded, mesh.FromHost))
	} else {
		err = arrayfile.Load(path, dataset, f.array(), pieces[float64](loaded, mesh.FromHost))
	}
	if err == nil {
		f.Swap(loaded)
	}
	return err
}
