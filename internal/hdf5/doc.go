// Package hdf5 binds the few calls of the system's libhdf5 that Weft needs.
//
// The library is loaded at first use, without cgo. Versions from 1.10.3 on
// have those calls. The environment variable WEFT_HDF5 names the library's
// file when the usual names do not find it. Calls are serialised, so any
// goroutine may make them.
//
//	f, err := hdf5.Create("u.h5")
//	d, err := f.NewDataset(hdf5.Float64, []int{3})
//	err = f.Link(d, "/u")
//	err = hdf5.Write(d, 0, []float64{1, 2, 3})
//	err = f.Close()
//
// Objects are named by their path from the root of the file. Reading never
// leaves the file that was opened.
package hdf5
