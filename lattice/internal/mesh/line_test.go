package mesh

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"
)

// The lengths take each of the ways to transform a line.
func TestLineTransformsEqualTheDirectSum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{1, 2, 4, 8, 30, 61, 67, 128, 129, 202, 256, 257, 512} {
		x := make([]complex128, n)
		for i := range x {
			x[i] = complex(rng.NormFloat64(), rng.NormFloat64())
		}
		got := slices.Clone(x)
		lineTransform(n)(got)
		for k := range got {
			var want complex128
			for i, z := range x {
				want += z * cmplx.Rect(1, -2*math.Pi*float64(k*i%n)/float64(n))
			}
			if !(cmplx.Abs(got[k]-want) < 1e-13*math.Sqrt(float64(n))) {
				t.Fatalf("length %d: coefficient %d is %v, want %v", n, k, got[k], want)
			}
		}
	}
}
