package lattice_test

import (
	"errors"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/weft-hpc/weft/comms"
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

// gonumFFT transforms a row-major array along all axes, in place.
func gonumFFT(x []complex128, extents []int) []complex128 {
	stride := len(x)
	for _, n := range extents {
		stride /= n
		plan := fourier.NewCmplxFFT(n)
		for i := range len(x) / n {
			first := i/stride*stride*n + i%stride
			for k, z := range plan.Coefficients(nil, tabulate(n, func(k int) complex128 { return x[first+k*stride] })) {
				x[first+k*stride] = z
			}
		}
	}
	return x
}

// The emulated layout checks that no kernel leaves its buffers.
func TestFFTHasTheSameBitsOnAnyLayout(t *testing.T) {
	for _, extents := range [][]int{{3 << 12}, {67, 12}, {16, 20, 18}, {4, 3, 2, 5, 8}} {
		var first []complex128
		for i, options := range []lattice.Options{{Threads: 1}, {Threads: 3, Emulate: true}, {Threads: 2}, {Threads: 12}} {
			if i >= 2 {
				options.Decomposition = slices.Repeat(comms.Cartesian{1}, len(extents))
				options.Decomposition[0] *= i
				options.Decomposition[len(extents)-1] *= 2
			}
			g := openGrid(t, options, extents...)
			u, values := wholeField(g, 1, expr.Complex)
			single, _ := wholeField(g, 1, expr.Complex, lattice.Single)
			if err := errors.Join(u.FFT(), single.FFT()); err != nil {
				t.Fatal(err)
			}
			if i == 0 {
				first = lattice.ToSlice[complex128](u)
				want := gonumFFT(form{complex: true}.numbers(values), extents)
				if wrong := cmplxs.Distance(first, want, 2) / cmplxs.Norm(want, 2); !(wrong < 0x1p-52*math.Log2(float64(g.Volume()))) {
					t.Errorf("%v: relative error %g", g, wrong)
				}
			}
			sameNumbers(t, g, lattice.ToSlice[complex128](u), first)
			sameNumbers(t, "rounded once", lattice.ToSlice[complex64](single), lattice.ToSlice[complex64](u))
		}
	}
}
