package main

import (
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/lattice"
)

// deviation returns the greatest difference between u and the first mode with
// the given amplitude, relative to that amplitude.
func deviation(u *lattice.Field, amplitude float64) float64 {
	n := u.Grid().Extents()[0]
	wave := func(i int) float64 { return math.Sin(math.Pi * float64(i+1) / float64(n+1)) }
	want := make([]float64, n*n*n)
	for i := range want {
		want[i] = amplitude * wave(i/n/n) * wave(i/n%n) * wave(i%n)
	}
	return floats.Distance(lattice.ToSlice[float64](u), want, math.Inf(1)) / amplitude
}

func TestDiscreteEigenmode(t *testing.T) {
	const n, steps = 23, 200
	eigenvalue := 1 - 12*courant*math.Pow(math.Sin(math.Pi/2/(n+1)), 2)
	for _, ranks := range []comms.Cartesian{{1, 1, 1}, {2, 1, 3}} {
		u := lattice.Must(solve(n, steps, lattice.Options{Decomposition: ranks}))
		got := deviation(u, math.Pow(eigenvalue, steps))
		t.Logf("ranks %v: relative error %.2g", ranks, got)
		if !(got < 1e-13) {
			t.Errorf("ranks %v: the error is more than rounding", ranks)
		}
	}
}

// To leading order, the grid slows the decay by π⁴h²/4 and Euler's method
// speeds it by 9π⁴dt/2.
func TestContinuumLimit(t *testing.T) {
	const time = 1.0 / 32
	for _, n := range []int{7, 15, 31} {
		h := 1 / float64(n+1)
		dt := courant * h * h
		u := lattice.Must(solve(n, int(time/dt), lattice.Options{}))
		got := deviation(u, math.Exp(-3*math.Pi*math.Pi*time))
		want := time * math.Pow(math.Pi, 4) * math.Abs(h*h/4-9*dt/2)
		t.Logf("%d³: relative error %.4g, predicted %.4g", n, got, want)
		if !(math.Abs(got/want-1) < 0.03) {
			t.Errorf("%d³: the error is not that of the discretisation", n)
		}
	}
}

func Example() {
	os.Args = []string{"heat", "--size", "15", "--steps", "64", "--threads", "1"}
	main()
	// Output: t = 0.03125: peak 0.394942, in the continuum 0.396422
}
