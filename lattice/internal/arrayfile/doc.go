// Package arrayfile saves and loads one field as an HDF5 dataset that h5py
// reads as an ordinary array. docs/field-files.md gives the layout.
//
// The values pass through a callback in pieces, so that no copy of the whole
// array is held:
//
//	a := arrayfile.Array{Dims: []int{64, 64}, Shape: "real", Sites: "all"}
//	err := arrayfile.Save("u.h5", a, func(first, end int, data []float64) {
//		copy(data, u[64*first:64*end])
//	})
//
// A piece is a range [first, end) of Dims[0], of about 64 MB but at least one
// index. Pieces come in order, on the caller's goroutine. Their data is
// row-major, with each real part followed by its imaginary part, and is valid
// only during the call.
package arrayfile
