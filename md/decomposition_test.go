package md_test

import (
	"flag"
	"math"
	"reflect"
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
)

var reproducibleSteps = flag.Int64("steps", 100, "steps over which decompositions must agree")

// droplet returns a ball of crystal, so many cells across, off the centre of a
// box three times as wide.
func droplet(t testing.TB, cells int) *md.State {
	state := melt(t, cells)
	radius := state.Box.Hi[0] / 2
	all, ids := state.Position, state.ID
	state.Position, state.ID = nil, nil
	for i, x := range all {
		if math.Hypot(math.Hypot(x[0]-radius, x[1]-radius), x[2]-radius) < radius {
			state.Position, state.ID = append(state.Position, [3]float64{x[0] + 0.3*radius, x[1] + 3.5*radius, x[2] + radius}), append(state.ID, ids[i])
		}
	}
	state.Box.Hi = [3]float64{6 * radius, 6 * radius, 6 * radius}
	state.Thermalize(1.2, md.LJ, 1)
	return state
}

// The hot gas has close contacts, which change the rounding of forces.
func TestReproducibleOnAnyDecomposition(t *testing.T) {
	// Processes must go through the cases in one order, which a map would not give.
	for i, state := range []*md.State{melt(t, 5), droplet(t, 6), fcc(t, 4, 0.4, 12), melt(t, 1)} {
		for _, precision := range []lattice.Precision{lattice.Double, lattice.Mixed} {
			name, tolerance := []string{"liquid", "droplet", "hot gas", "one cell"}[i], []float64{1e-9, 1e-4}[precision]
			plain := run(t, start(t, state, md.Config{}), 20)
			var want *md.State
			var thermo md.Thermo
			for _, ranks := range []comms.Cartesian{{1, 1, 1}, {1, 3, 1}, {2, 2, 2}, {1, 1, 2}, {3, 2, 2}} {
				config := md.Config{Precision: precision, Machine: lattice.Options{Decomposition: ranks, Reproducible: true}}
				sim := start(t, state, config)
				if got := run(t, sim, 20); math.Abs(got.Total-plain.Total) > tolerance || math.Abs(got.Pressure-plain.Pressure) > tolerance {
					t.Errorf("%s, %v: got %+v, and a plain run %+v", name, precision, got, plain)
				}
				if ranks.Size() == 2 { // a restart builds its lists at other steps
					sim = start(t, sim.State(), config)
				}
				got := run(t, sim, *reproducibleSteps)
				got.Step, got.Time = 0, 0
				if want == nil {
					want, thermo = sim.State(), got
				} else if got != thermo || !reflect.DeepEqual(sim.State(), want) {
					t.Errorf("%s, %v: %v ranks end with %+v, and one with %+v", name, precision, ranks, got, thermo)
				}
			}
		}
	}
}

func TestReproducibleRunsKeepDistantForces(t *testing.T) {
	for _, cutoff := range []float64{md.MixedReach, 6} {
		r := cutoff - 0.01
		state := &md.State{Box: lattice.Box{Hi: [3]float64{20, 20, 20}}, ID: []int64{1, 2}, Position: [][3]float64{{1, 1, 1}, {1 + r, 1, 1}}, Mass: []float64{1}}
		force := make([][3]float64, 2)
		start(t, state, md.Config{Potential: md.LennardJones{Epsilon: 1, Sigma: 1, Cutoff: cutoff},
			Precision: lattice.Mixed, Machine: lattice.Options{Reproducible: true}}).Forces(force)
		if want := 24*math.Pow(r, -7) - 48*math.Pow(r, -13); math.Abs(force[0][0]/want-1) > 0.025 {
			t.Errorf("at %g the force is %g, want %g", r, force[0][0], want)
		}
	}
}

func TestDropletIsBalanced(t *testing.T) {
	for _, ranks := range []comms.Cartesian{{2, 2, 2}, {1, 4, 1}} {
		sim := start(t, droplet(t, 14), md.Config{Machine: lattice.Options{Decomposition: ranks}})
		run(t, sim, 100)
		imbalance := sim.Particles().Imbalance()
		if t.Logf("%v ranks: %.1f%%", ranks, 100*imbalance); !(imbalance > 0 && imbalance < 0.1) {
			t.Errorf("%v ranks: the imbalance is %v", ranks, imbalance)
		}
	}
}

func TestMain(m *testing.M) { mpitest.Main(m) }

func TestUnderMPI(t *testing.T) {
	mpitest.Run(t, "TestReproducibleOnAnyDecomposition", "TestDropletIsBalanced", "TestCrystalEnergyInAnyBox",
		"TestImagesFollowFreeFlight", "TestEnergyErrorIsOfSecondOrder", "TestEveryEnsembleResumesWithTheSameBits",
		"TestMinimizeCopesWithOverlaps", "TestBlendKeepsTheProportions")
}
