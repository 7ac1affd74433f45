package md_test

import (
	"math"
	"slices"
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
)

func TestBlendKeepsTheProportions(t *testing.T) {
	for _, atoms := range []int{1, 5, 64, 1000} {
		state := must(md.Scattered(atoms, 1, false, 1))
		must(0, state.Blend([]float64{80, 20}, 3))
		if _, counts := state.Census(); counts[0] != math.Round(0.8*float64(atoms)) {
			t.Errorf("%d atoms: the counts are %v", atoms, counts)
		}
	}
	// Neighbours in a crystal must be unlike as often as chance has it.
	state := melt(t, 10)
	must(0, state.Blend([]float64{1, 1}, 1))
	counts := must(start(t, state, md.Config{}).PairCounts(1, 1.3))
	if unlike := counts[0][1][0]; math.Abs(unlike-12000) > 3.5*math.Sqrt(6000) {
		t.Errorf("%v of 24,000 pairs are unlike", unlike)
	}
}

func TestThermalizeSharesEnergyAmongMasses(t *testing.T) {
	for _, state := range []*md.State{fcc(t, 12, 0.5, 0), must(md.Hexagonal([2]int{80, 40}, 0.5))} {
		mixture(t, state, 2)
		var momentum [3]float64
		var energy [3]float64
		for i, v := range state.Velocity {
			for c, x := range v {
				momentum[c] += state.Mass[state.Type[i]-1] * x
				energy[state.Type[i]-1] += state.Mass[state.Type[i]-1] * x * x
			}
		}
		if got := start(t, state, md.Config{}).Thermo().Temperature; math.Abs(got-2) > 1e-12 || math.Hypot(math.Hypot(momentum[0], momentum[1]), momentum[2]) > 1e-10 {
			t.Errorf("the temperature is %v and the momentum %v", got, momentum)
		}
		_, counts := state.Census()
		for kind, sum := range energy {
			if freedom := counts[kind] * float64(state.Box.Dimensions()); math.Abs(sum/freedom/2-1) > 3.5*math.Sqrt(2/freedom) {
				t.Errorf("type %d has the temperature %v", kind+1, sum/freedom)
			}
		}
	}
}

func TestMinimizeCopesWithOverlaps(t *testing.T) {
	for _, flat := range []bool{false, true} {
		var first md.Minimum
		for _, ranks := range []comms.Cartesian{{1, 1, 1}, {2, 3, 1}} {
			state := mixture(t, must(md.Scattered(200, 0.9, flat, 2)), 1)
			for i, id := range state.ID {
				if id <= 3 { // at one place, and in the wall
					state.Position[i] = [3]float64{0, 1, 0}
				}
			}
			state.Box.Open[0] = true
			velocity := slices.Clone(state.Velocity)
			config := md.Config{Potential: threeTypes, TimeStep: 0.005, Wall: md.Wall{Kind: md.LJ126, Epsilon: 1, Sigma: 0.5, Cutoff: 2},
				Machine: lattice.Options{Reproducible: true, Decomposition: mpitest.Dealt(ranks)}}
			m := must(md.Minimize(t.Context(), state, config, md.Goal{}))
			sim := start(t, state, config)
			forces := make([][3]float64, len(state.ID))
			sim.Forces(forces)
			if !m.Converged || m.Potential > -2 || sim.Thermo().Potential != m.Potential || !slices.Equal(velocity, state.Velocity) ||
				slices.ContainsFunc(forces, func(f [3]float64) bool { return !(math.Hypot(math.Hypot(f[0], f[1]), f[2]) <= 1e-6) }) {
				t.Errorf("flat %v: %+v, and then %+v", flat, m, sim.Thermo())
			}
			if t.Logf("%+v", m); first.Iterations == 0 {
				first = m
			} else if m != first {
				t.Errorf("flat %v: %+v on one rank, and %+v on %v", flat, first, m, ranks)
			}
		}
	}
}

// The lowest energy of 13 atoms is the icosahedron's (Hoare and Pal, 1971).
func TestMinimizeFindsTheIcosahedron(t *testing.T) {
	state := &md.State{Box: lattice.Box{Lo: [3]float64{-20, -20, -20}, Hi: [3]float64{20, 20, 20}}, Mass: []float64{1}, ID: []int64{1}, Position: [][3]float64{{0.1, 0, 0}}}
	for i := range 12 {
		var x [3]float64
		x[i%3], x[(i+1)%3] = 0.5*float64(1-i/3%2*2), 0.7*float64(1-i/6*2)
		state.ID, state.Position = append(state.ID, int64(i+2)), append(state.Position, x)
	}
	m := must(md.Minimize(t.Context(), state, md.Config{Potential: md.LennardJones{Epsilon: 1, Sigma: 1, Cutoff: 5}, TimeStep: 0.005}, md.Goal{}))
	if !m.Converged || math.Abs(13*m.Potential+44.326801) > 1e-6 {
		t.Errorf("got %+v", m)
	}
}
