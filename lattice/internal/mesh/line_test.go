package mesh

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/simd"
)

// onBundles compares the transform of a random line, as the last of a bundle, on each target.
func onBundles(t *testing.T, n int, sizes []int, oracle func([]complex128) []complex128) {
	rng, x := rand.New(rand.NewPCG(1, uint64(n))), make([]complex128, n)
	for i := range x {
		x[i] = complex(rng.NormFloat64(), rng.NormFloat64())
	}
	want := oracle(x)
	for _, target := range simd.Supported() {
		tools := &toolbox{target: target, compile: asm.Compile, calls: map[routine]*asm.Call{}}
		l, err := newLine(tools, n)
		if err != nil {
			t.Fatal(err)
		}
		var first []complex128
		for _, lines := range sizes {
			b, err := tools.newBundle(lines, l.length)
			if err != nil {
				t.Fatal(err)
			}
			data, got := tools.scratch.Data, make([]complex128, n)
			for i := range data {
				data[i] = math.NaN()
			}
			data = data[lines-1:]
			for i, z := range x {
				data[b.values.re+i*lines], data[b.values.im+i*lines] = real(z), imag(z)
			}
			b.transform(l, 1)
			for i := range got {
				got[i] = complex(data[b.values.re+i*lines], data[b.values.im+i*lines])
			}
			if wrong := cmplxs.Distance(got, want, math.Inf(1)); cmplxs.HasNaN(got) || wrong >= 1e-13*math.Sqrt(float64(n)) {
				t.Errorf("%v, %d lines of %d: a coefficient is off by %g", target, lines, n, wrong)
			}
			if first == nil {
				first = got
			} else if !cmplxs.Equal(got, first) {
				t.Errorf("%v: a line of %d has other bits in a bundle of %d", target, n, lines)
			}
		}
	}
}

// The lengths take each of the ways to transform a line.
func TestLineTransformsEqualTheDirectSum(t *testing.T) {
	for _, n := range []int{1, 2, 4, 8, 16, 30, 61, 67, 105, 128, 129, 143, 202, 256, 257, 512} {
		onBundles(t, n, []int{1, 2, 16}, func(x []complex128) []complex128 {
			want := make([]complex128, n)
			for k := range want {
				for i, z := range x {
					want[k] += z * cmplx.Rect(1, -2*math.Pi*float64(k*i%n)/float64(n))
				}
			}
			return want
		})
	}
}

// Each stage of this length takes several calls, and its runs end within a vector.
func TestLongLinesEqualGonums(t *testing.T) {
	const n = 3 * 3 * 3 * 3 * 5 * 7 * 7
	onBundles(t, n, []int{1, 2}, func(x []complex128) []complex128 { return fourier.NewCmplxFFT(n).Coefficients(nil, x) })
}
