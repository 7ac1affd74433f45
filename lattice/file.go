package lattice

import (
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice/internal/arrayfile"
	"github.com/weft-hpc/weft/lattice/internal/mesh"
)

func (f *Field) array() arrayfile.Array {
	return arrayfile.Array{Dims: append(f.grid.Extents(), f.Shape().Dims()...), Complex: f.Shape().IsComplex(),
		Shape: f.Shape().String(), Sites: f.Parity().String()}
}

// inPieces has process 0 go through a file, which calls piece for ranges of the
// first coordinate. The other processes give or take their sites of each.
func inPieces[T mesh.Float](f *Field, d mesh.Direction, file func(piece func(first, end int, data []T)) error) error {
	sites := f.grid.Volume() / f.grid.mesh.Extents[0]
	share := func(first int, data []T) {
		if d == mesh.FromHost {
			process.Broadcast(data)
		}
		if transfer(f, data, first*sites, d); d == mesh.ToHost {
			process.Merge(data)
		}
	}
	return process.Lead(func(announce func(first, end int)) error {
		return file(func(first, end int, data []T) {
			announce(first, end)
			share(first, data)
		})
	}, func(first, end int) { share(first, make([]T, (end-first)*sites*f.Shape().Size())) })
}

func save[T mesh.Float](f *Field, path string) error {
	return inPieces(f, mesh.ToHost, func(piece func(int, int, []T)) error { return arrayfile.Save(path, f.array(), piece) })
}

func load[T mesh.Float](f *Field, path, dataset string) error {
	return inPieces(f, mesh.FromHost, func(piece func(int, int, []T)) error { return arrayfile.Load(path, dataset, f.array(), piece) })
}

// Save writes the field as an HDF5 file, which h5py reads as an ordinary array
// in the order of [ToSlice]. It replaces an earlier field file atomically, and no
// other file. See docs/field-files.md.
func (f *Field) Save(path string) error {
	f.mustBeLive()
	if f.Precision() == Single {
		return save[float32](f, path)
	}
	return save[float64](f, path)
}

// Load reads a file that Save wrote, or the only dataset of any HDF5 file. The
// extents and the shape must be the field's. After an error the field is unchanged.
func (f *Field) Load(path string) error { return f.LoadDataset(path, "") }

// LoadDataset is Load for a named dataset.
func (f *Field) LoadDataset(path, dataset string) error {
	f.mustBeLive()
	loaded, err := f.Like()
	if err != nil {
		return err
	}
	defer loaded.Free()
	if f.Precision() == Single {
		err = load[float32](loaded, path, dataset)
	} else {
		err = load[float64](loaded, path, dataset)
	}
	if err == nil {
		f.Swap(loaded)
	}
	return err
}
