//go:build !((linux || darwin) && (amd64 || arm64))

package mpi

import (
	"errors"
	"fmt"
	"runtime"
)

func open(string) (uintptr, error) {
	return 0, fmt.Errorf("%w on %s/%s", errors.ErrUnsupported, runtime.GOOS, runtime.GOARCH)
}

func symbol(uintptr, string) uintptr { return 0 }

func systemSymbol(string) uintptr { return 0 }

func invoke(uintptr, []uintptr) uintptr { panic("mpi: no library is loaded") }
