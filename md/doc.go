// Package md is molecular dynamics of atoms with a pair potential, at constant
// energy, temperature or pressure.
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
// Forces and integrators are written as expressions, which package lattice compiles,
// so a [PairPotential] or a [Force] of the user's own is as fast as a built-in one.
// Conventions are those of LAMMPS. Under MPI every call is collective. The folders
// below this one hold the analysis and the file formats.
package md
