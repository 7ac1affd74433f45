package md_test

import (
	"context"
	"testing"

	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/md"
)

var standard = md.LennardJones{Epsilon: 1, Sigma: 1, Cutoff: 2.5}

func fcc(t testing.TB, cells int, density, temperature float64) *md.State {
	t.Helper()
	state, err := md.FCC([3]int{cells, cells, cells}, density)
	if err != nil {
		t.Fatal(err)
	}
	state.Thermalize(temperature, md.LJ, 1)
	return state
}

func melt(t testing.TB, cells int) *md.State { return fcc(t, cells, 0.8442, 1.44) }

// start fills in the standard potential and time step where config has none.
func start(t testing.TB, state *md.State, config md.Config) *md.Simulation {
	t.Helper()
	if config.Potential == nil {
		config.Potential = standard
	}
	if config.TimeStep == 0 {
		config.TimeStep = 0.005
	}
	config.Machine.Decomposition = mpitest.Dealt(config.Machine.Decomposition)
	sim, err := md.New(state, config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sim.Close)
	return sim
}

func run(t testing.TB, sim *md.Simulation, steps int64) md.Thermo {
	t.Helper()
	if err := sim.Run(context.Background(), steps); err != nil {
		t.Fatal(err)
	}
	return sim.Thermo()
}
