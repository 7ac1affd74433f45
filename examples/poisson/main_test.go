package main

import (
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/solver"
)

func TestClosedForm(t *testing.T) {
	const n = 17
	w := func(i int) float64 { return 4 * float64((i+1)*(n-i)) / ((n + 1) * (n + 1)) }
	want := make([]float64, n*n*n)
	for i := range want {
		want[i] = w(i/n/n) * w(i/n%n) * w(i%n)
	}
	for _, ranks := range []comms.Cartesian{{1, 1, 1}, {2, 1, 3}} {
		u, _, err := solve(n, solver.Goal{Tolerance: 1e-12}, lattice.Options{Decomposition: ranks})
		if err != nil {
			t.Fatal(err)
		}
		if e := floats.Distance(lattice.ToSlice[float64](u), want, math.Inf(1)); !(e < 1e-11) {
			t.Errorf("ranks %v: u is %g from the closed form", ranks, e)
		}
	}
}

func Example() {
	os.Args = []string{"poisson", "--size", "15", "--tolerance", "1e-7", "--threads", "1"}
	main()
	// Output: residual 9.5e-08 after 27 iterations: peak 1.000000, and 1 at the centre in closed form
}
