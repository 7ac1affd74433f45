package md_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"

	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/md/checkpoint"
)

func Example() {
	state, err := md.FCC([3]int{5, 5, 5}, 0.8442)
	if err != nil {
		log.Fatal(err)
	}
	state.Thermalize(1.44, md.LJ, 1)
	sim, err := md.New(state, md.Config{
		Potential: md.LennardJones{Epsilon: 1, Sigma: 1, Cutoff: 2.5},
		TimeStep:  0.005,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer sim.Close()
	fmt.Printf("potential %.7f\n", sim.Thermo().Potential)
	if err := sim.Run(context.Background(), 100); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("total %.2f at time %g\n", sim.Thermo().Total, sim.Thermo().Time)
	// Output:
	// potential -6.7733681
	// total -4.63 at time 0.5
}

// A Morse potential whose well lies at the distance of the crystal's twelve nearest
// neighbours, and which ends before the next.
func ExamplePairPotential() {
	state := lattice.Must(md.FCC([3]int{4, 4, 4}, math.Sqrt2))
	sim := lattice.Must(md.New(state, md.Config{TimeStep: 0.005, Potential: md.PairPotential{
		Formula: "epsilon*(exp(-6*(r-sigma)) - 2*exp(-3*(r-sigma)))",
		Pairs:   []md.Pair{{Epsilon: 0.5, Sigma: 1, Cutoff: 1.3}},
	}}))
	defer sim.Close()
	fmt.Printf("potential %.6f\n", sim.Thermo().Potential)
	// Output: potential -3.000000
}

// Four atoms from random places settle into a tetrahedron, whose six pairs each have
// the energy -1.
func ExampleMinimize() {
	state := lattice.Must(md.Scattered(4, 1, false, 1))
	for axis := range 3 {
		if err := state.Pad(axis, 5); err != nil {
			log.Fatal(err)
		}
	}
	config := md.Config{Potential: md.LennardJones{Epsilon: 1, Sigma: 1, Cutoff: 4}, TimeStep: 0.005}
	minimum := lattice.Must(md.Minimize(context.Background(), state, config, md.Goal{Force: 1e-8}))
	fmt.Printf("converged %v, energy %.6f\n", minimum.Converged, 4*minimum.Potential)
	// Output: converged true, energy -6.000000
}

func ExampleCheckpoint_Resume() {
	folder := lattice.Must(os.MkdirTemp("", "weft"))
	defer func() { _ = os.RemoveAll(folder) }()
	path, ctx := filepath.Join(folder, "run.ckpt"), context.Background()
	config := md.Config{Potential: md.LennardJones{Epsilon: 1, Sigma: 1}, TimeStep: 0.005,
		Thermostat: &md.Thermostat{Kind: md.Langevin, Temperature: 1}, Machine: lattice.Options{Reproducible: true}}
	sim := lattice.Must(md.New(lattice.Must(md.FCC([3]int{4, 4, 4}, 0.8)), config))
	defer sim.Close()
	file := lattice.Must(checkpoint.Claim(path, false))
	if err := errors.Join(sim.Run(ctx, 50), sim.Save(file, nil), file.Close()); err != nil {
		log.Print(err)
		return
	}

	resumed := lattice.Must(lattice.Must(md.Load(path)).Resume(config))
	defer resumed.Close()
	if err := errors.Join(sim.Run(ctx, 50), resumed.Run(ctx, 50)); err != nil {
		log.Print(err)
		return
	}
	fmt.Println("step", resumed.Thermo().Step, "has the same bits:", resumed.Thermo() == sim.Thermo())
	// Output: step 100 has the same bits: true
}
