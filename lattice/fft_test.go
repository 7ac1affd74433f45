package lattice_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// directDFT transforms a row-major array along one axis.
func directDFT(x []complex128, extents []int, axis int) []complex128 {
	n, stride := extents[axis], len(x)
	for _, extent := range extents[:axis+1] {
		stride /= extent
	}
	return tabulate(len(x), func(i int) (sum complex128) {
		k := i / stride % n
		for j := range n {
			sum += cmplx.Rect(1, -2*math.Pi*float64(k*j%n)/float64(n)) * x[i+(j-k)*stride]
		}
		return sum
	})
}

func TestFFTEqualsTheDirectSum(t *testing.T) {
	extents := []int{6, 1, 11, 5}
	onLayouts(t, extents, func(t *testing.T, g *lattice.Grid) {
		for i, axes := range [][]int{nil, {0}, {1}, {2}, {3}, {3, 0}} {
			m := &model{}
			var values []float64
			m.Field, values = wholeField(g, 1, expr.ColourVector, bothPrecisions[i%2])
			// A transform is unitary up to its scale, so its error is bounded in the norm.
			check := func(what string, want []complex128) {
				var wrong, norm float64
				for i, z := range lattice.ToSlice[complex128](m.Field) {
					wrong, norm = math.Hypot(wrong, cmplx.Abs(z-want[i])), math.Hypot(norm, cmplx.Abs(want[i]))
				}
				if !(wrong <= math.Log2(float64(g.Volume()))*float64(m.ulp())*norm) {
					t.Errorf("%s along %v: relative error %g", what, axes, wrong/norm)
				}
			}
			first := form{complex: true}.numbers(values)
			want := first
			for axis := range extents {
				if axes == nil || slices.Contains(axes, axis) {
					want = directDFT(want, extents, axis)
				}
			}
			if err := m.FFT(axes...); err != nil {
				t.Fatal(err)
			}
			check("FFT", want)
			if err := m.InverseFFT(axes...); err != nil {
				t.Fatal(err)
			}
			check("InverseFFT", first)
		}
	})
}
