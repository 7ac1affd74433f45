// Package md is molecular dynamics of Lennard-Jones atoms at constant energy.
//
//	state, err := md.FCC([3]int{20, 20, 20}, 0.8442)
//	state.Thermalize(1.44, md.LJ, 1)
//	sim, err := md.New(state, md.Config{
//		Potential: md.LennardJones{Epsilon: 1, Sigma: 1, Cutoff: 2.5},
//		TimeStep:  0.005,
//	})
//	defer sim.Close()
//	err = sim.Run(ctx, 100)
//	fmt.Println(sim.Thermo().Total)
//
// The force and the integrator are written as expressions, which package lattice
// compiles. Conventions are those of LAMMPS. Packages datafile and h5md read
// and write files.
package md
