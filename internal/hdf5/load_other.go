//go:build !((linux || darwin) && (amd64 || arm64))

package hdf5

import (
	"errors"
	"fmt"
	"runtime"
)

func loadFile(string) error {
	return fmt.Errorf("%w on %s/%s", errors.ErrUnsupported, runtime.GOOS, runtime.GOARCH)
}
