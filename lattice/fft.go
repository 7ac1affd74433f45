package lattice

import (
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/lattice/internal/mesh"
	"github.com/weft-hpc/weft/simd"
)

// FFT replaces a complex field by its Fourier transform along the given axes, or
// along all: on each, u(k) = Σ exp(-2πi kx/L) u(x). Each number of a tensor is
// transformed on its own. It takes memory for a copy of the field in double
// precision.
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
	var values simd.Array[complex128]
	if err := values.Resize(sliceLength[complex128](f)); err != nil {
		return err
	}
	defer values.Free()
	transfer(f, values.Data, 0, mesh.ToHost)
	stride := len(values.Data)
	for axis, n := range extents {
		if stride /= n; n > 1 && (len(axes) == 0 || slices.Contains(axes, axis)) {
			f.grid.transformLines(values.Data, n, stride, inverse)
		}
	}
	transfer(f, values.Data, 0, mesh.FromHost)
	return nil
}

// transformLines transforms each line of n values that lie stride apart. It
// gathers neighbouring lines together, so that it uses whole cache lines.
func (g *Grid) transformLines(values []complex128, n, stride int, inverse bool) {
	width := min(8, stride)
	scale := 1.0
	if inverse {
		scale /= float64(n)
	}
	bundles := (stride + width - 1) / width
	g.mesh.Parallel(len(values)/n/stride*bundles, func(first, end int) {
		if first == end {
			return
		}
		transform, lines := lineTransform(n), make([]complex128, width*n)
		for i := first; i < end; i++ {
			corner, count := values[i/bundles*n*stride+i%bundles*width:], min(width, stride-i%bundles*width)
			for x := range n {
				for l, z := range corner[x*stride:][:count] {
					lines[l*n+x] = z
				}
			}
			for line := range slices.Chunk(lines[:count*n], n) {
				if transform(line); inverse {
					slices.Reverse(line[1:])
				}
			}
			for x := range n {
				row := corner[x*stride:][:count]
				for l := range row {
					row[l] = complex(scale*real(lines[l*n+x]), scale*imag(lines[l*n+x]))
				}
			}
		}
	})
}
