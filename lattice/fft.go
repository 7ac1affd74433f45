package lattice

import (
	"fmt"
	"runtime"
	"slices"
)

// FFT replaces a complex field by its Fourier transform along the given axes, or
// along all: on each, u(k) = Σ exp(-2πi kx/L) u(x). Each number of a tensor is
// transformed on its own. The arithmetic is in double precision. So along several
// axes, a field in single precision takes memory for a copy in double.
func (f *Field) FFT(axes ...int) error { return f.fourier(axes, false) }

// InverseFFT undoes FFT: on each axis, u(x) = Σ exp(2πi kx/L) u(k) / L.
func (f *Field) InverseFFT(axes ...int) error { return f.fourier(axes, true) }

func (f *Field) fourier(axes []int, inverse bool) error {
	f.mustBeLive()
	if !f.Shape().IsComplex() || f.Parity() != Both {
		return fmt.Errorf("a Fourier transform needs a complex field on all sites, not one of %v on %v sites", f.Shape(), f.Parity())
	}
	extents := f.grid.mesh.Extents
	for i, axis := range axes {
		if axis < 0 || axis >= len(extents) || slices.Contains(axes[:i], axis) {
			return fmt.Errorf("cannot transform along the axes %v: name each at most once, from 0 to %d", axes, len(extents)-1)
		}
	}
	if len(axes) == 0 {
		axes = []int{0, 1, 2, 3, 4}[:len(extents)]
	}
	defer runtime.KeepAlive(f)
	return f.data.Fourier(axes, inverse)
}
