package bench

import (
	"context"
	"fmt"
	"math"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
)

// The standard melt.
const (
	meltDensity     = 0.8442
	meltTemperature = 1.44
	meltCutoff      = 2.5
	meltTimeStep    = 0.005
	// crystalEnergy is the potential energy of an atom in the starting crystal.
	crystalEnergy = -6.7733680532
	// meltSteps takes the crystal to a liquid, and is the stride of thermo rows.
	meltSteps = 100
	// pairFlops is what one pair within the cutoff needs: 3 for the separation,
	// 5 for its square, 7 for the force's size, and 9 to add it to both atoms.
	pairFlops = 24
	// atomBytes is about what a simulation holds for an atom, with its list.
	atomBytes = 400
)

func simulate(state *md.State, precision Precision, options lattice.Options) (*md.Simulation, error) {
	return md.New(state, md.Config{
		Potential: md.LennardJones{Epsilon: 1, Sigma: 1, Cutoff: meltCutoff}, TimeStep: meltTimeStep,
		Precision: [...]lattice.Precision{Single: lattice.Mixed, Double: lattice.Double}[precision], Machine: options})
}

// melt returns a simulation that has checked and then melted a crystal.
func melt(ctx context.Context, cells []int, precision Precision, options lattice.Options, steps int64) (*md.Simulation, error) {
	state, err := md.FCC([3]int(cells), meltDensity)
	if err != nil {
		return nil, err
	}
	state.Thermalize(meltTemperature, md.LJ, 1)
	sim, err := simulate(state, precision, options)
	if err != nil {
		return nil, err
	}
	if u := sim.Thermo().Potential; !(math.Abs(u-crystalEnergy) < [...]float64{Single: 1e-4, Double: 1e-9}[precision]) {
		err = fmt.Errorf("the crystal's energy is %v, not %v", u, crystalEnergy)
	} else {
		err = sim.Run(ctx, steps)
	}
	if err != nil {
		sim.Close()
		return nil, err
	}
	return sim, nil
}

// lj measures whole steps of the liquid, list building included. Its ceiling is
// the arithmetic of the pairs within the cutoff at the fma case's rate.
func (s *Suite) lj(ctx context.Context, r *Result) error {
	const steps = 40 // several lives of the list
	flops, err := s.peak(ctx, r.Precision)
	if err != nil {
		return err
	}
	sim, err := melt(ctx, r.Grid, r.Precision, s.options, meltSteps)
	if err != nil {
		return err
	}
	defer sim.Close()
	times, err := s.sample(ctx, steps, func() error { return sim.Run(ctx, steps) })
	if err != nil {
		return err
	}
	used := sim.Particles().Options()
	r.setTimes(times)
	r.Threads, r.Footprint = used.Threads, atomBytes*Size(sim.Particles().Len())
	r.Layout = fmt.Sprintf("%d atoms, ranks %v, %v lanes %d, threads %d", sim.Particles().Len(), used.Decomposition, used.Target, sim.Pairs().Lanes(), used.Threads)
	s.profile(r, sim.Particles().Profile)
	r.Rate, r.Unit = 1e-6*float64(sim.Particles().Len())/r.Seconds, "M atom-steps/s"
	pairs := 2 * math.Pi / 3 * meltDensity * math.Pow(meltCutoff, 3)
	r.Ceiling = 1e-6 * flops * float64(r.Threads*process.Count()) / float64(s.options.Threads) / (pairs * pairFlops)
	return nil
}
