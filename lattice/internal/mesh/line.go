package mesh

import (
	"math"
	"math/bits"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
)

const (
	// longestRadix is the longest line for gonum's fast power-of-two transforms.
	// They multiply up their twiddle factors, which costs digits on longer ones.
	longestRadix = 256
	// largestFactor is the largest prime factor p that is worth the p operations
	// for each value that gonum's general transform spends on it.
	largestFactor = 61
)

// lineTransform returns a function that transforms n values forwards, in place.
func lineTransform(n int) func(line []complex128) {
	rest := n
	for p := 2; p <= largestFactor; p++ {
		for rest%p == 0 {
			rest /= p
		}
	}
	switch {
	case rest > 1:
		return bluestein(n)
	case n > longestRadix || n&(n-1) != 0:
		plan := fourier.NewCmplxFFT(n)
		return func(line []complex128) { plan.Coefficients(line, line) }
	case bits.Len(uint(n))%2 == 1:
		return func(line []complex128) { fourier.CoefficientsRadix4(line) }
	}
	return func(line []complex128) { fourier.CoefficientsRadix2(line) }
}

// bluestein writes kx as (k² + x² - (k-x)²)/2. That makes the transform a
// convolution, which is done at a power of two.
func bluestein(n int) func(line []complex128) {
	m := 1 << bits.Len(uint(2*n-2))
	transform, chirp, filter, work := lineTransform(m), make([]complex128, n), make([]complex128, m), make([]complex128, m)
	for k, square := 0, 0; k < n; k, square = k+1, (square+2*k+1)%(2*n) {
		chirp[k] = cmplx.Rect(1, -math.Pi*float64(square)/float64(n))
		filter[k] = cmplx.Conj(chirp[k]) / complex(float64(m), 0)
		filter[(m-k)%m] = filter[k]
	}
	transform(filter)
	return func(line []complex128) {
		for k, z := range line {
			work[k] = z * chirp[k]
		}
		clear(work[n:])
		transform(work)
		for k, z := range filter {
			work[k] *= z
		}
		transform(work) // a second forward transform is the inverse one, mirrored
		for k := range line {
			line[k] = chirp[k] * work[(m-k)&(m-1)]
		}
	}
}
