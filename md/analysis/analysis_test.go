package analysis_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/md/analysis"
)

func ExampleAverage() {
	var a analysis.Average
	for _, x := range []float64{1, 2, 3, 6} {
		a.Add(x)
	}
	fmt.Printf("%g ± %.2f\n", a.Mean(), a.Uncertainty())
	// Output: 3 ± 1.08
}

// A series with x' = a x + noise has a mean whose variance is 1/((1-a)² n).
func TestBlockErrorsCountCorrelation(t *testing.T) {
	const memory, series = 0.9, 200
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{8192, 11111, 16383} {
		squares := 0.0
		for range series {
			var a analysis.Average
			x, sum := 0.0, 0.0
			for range n {
				x = memory*x + rng.NormFloat64()
				sum += x
				a.Add(x)
			}
			if squares += a.Uncertainty() * a.Uncertainty(); math.Abs(a.Mean()-sum/float64(n)) > 1e-12 {
				t.Fatalf("the mean is %v, want %v", a.Mean(), sum/float64(n))
			}
		}
		if ratio := squares / series * (1 - memory) * (1 - memory) * float64(n); math.Abs(ratio-1) > 0.1 {
			t.Errorf("%d samples: the variance is %v of the true one", n, ratio)
		}
	}
}

func TestIdealGasIsUniform(t *testing.T) {
	for _, flat := range []bool{false, true} {
		state, err := md.Scattered(2000, 1, flat, 1)
		if err == nil {
			err = state.Blend([]float64{3, 1}, 1)
		}
		if err != nil {
			t.Fatal(err)
		}
		state.Box.Tilt[0] = 0.3 * state.Box.Hi[0]
		state.Thermalize(1, md.LJ, 1)
		sim, err := md.New(state, md.Config{Potential: md.LennardJones{Sigma: 1, Cutoff: 1}, TimeStep: 2})
		if err != nil {
			t.Fatal(err)
		}
		defer sim.Close()
		g, p := analysis.RDF{Bins: 3, Range: 4}, analysis.Profile{Slices: 4}
		sim.Observe(1, func() error {
			p.Sample(sim)
			return g.Sample(sim)
		})
		if err := sim.Run(t.Context(), 20); err != nil {
			t.Fatal(err)
		}
		for i, values := range [][]float64{g.Total(), g.Partial(0, 0), g.Partial(0, 1), g.Partial(1, 1), floats.ScaleTo(make([]float64, 4), 4, p.Density(1))} {
			if !(floats.Min(values) > 0.93 && floats.Max(values) < 1.07) {
				t.Errorf("flat %v: curve %d is %v", flat, i, values)
			}
		}
		if r, z := g.Distances(), p.Positions(); r[1] != 2 || math.Abs(z[0]-state.Box.Hi[1]/8) > 1e-12 {
			t.Errorf("the bins are at %v and %v", r, z)
		}
	}
}
