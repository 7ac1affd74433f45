//go:build (linux || darwin) && (amd64 || arm64)

package hdf5

import (
	"fmt"
	"unsafe"

	"github.com/ebitengine/purego"
)

// loadFile fills lib from the named shared library.
func loadFile(name string) error {
	handle, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return err
	}
	for symbol, function := range functions {
		address, err := purego.Dlsym(handle, symbol)
		if err != nil {
			return fmt.Errorf("%s is not HDF5 1.10.3 or later: it lacks %s", name, symbol)
		}
		purego.RegisterFunc(function, address)
	}
	// 1.12 renamed H5Lvisit, and kept the part of its record that is read here.
	visit, err := purego.Dlsym(handle, "H5Lvisit2")
	if err != nil {
		if visit, err = purego.Dlsym(handle, "H5Lvisit"); err != nil {
			return err
		}
	}
	purego.RegisterFunc(&lib.lVisit, visit)
	// Before 1.10.7 only the environment can turn HDF5's lock off.
	lib.pLocking = nil
	if address, err := purego.Dlsym(handle, "H5Pset_file_locking"); err == nil {
		purego.RegisterFunc(&lib.pLocking, address)
	}

	// The library's exit handler would flush abandoned files.
	lib.dontAtExit()
	if lib.open() < 0 {
		return fmt.Errorf("%s failed to start", name)
	}
	for symbol, id := range identifiers {
		address, err := purego.Dlsym(handle, symbol)
		if err != nil {
			return err
		}
		*id = **(**hid)(unsafe.Pointer(&address))
	}
	lib.visitError = purego.NewCallback(visitError)
	lib.visitLink = purego.NewCallback(visitLink)
	lib.refuseLink = purego.NewCallback(refuseLink)
	return defineComplex()
}
