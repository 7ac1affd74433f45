//go:build (linux || darwin) && (amd64 || arm64)

package mpi

import "github.com/ebitengine/purego"

// open loads a library globally, since Open MPI's plug-ins look for its symbols.
func open(name string) (uintptr, error) {
	return purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_GLOBAL)
}

// symbol returns an address from a library or its dependencies, or else 0.
func symbol(library uintptr, name string) uintptr {
	address, _ := purego.Dlsym(library, name)
	return address
}

func systemSymbol(name string) uintptr { return symbol(purego.RTLD_DEFAULT, name) }

func invoke(function uintptr, arguments []uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, arguments...)
	return result
}
