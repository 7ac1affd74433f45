// Package peer runs LAMMPS and GROMACS on a Lennard-Jones fluid, as oracles
// for Weft's results and as rivals for its speed.
//
//	job := peer.Job{System: liquid, Cutoff: 2.5, TimeStep: 0.005, Steps: 200}
//	r, err := peer.LAMMPS(ctx, job, peer.Fastest)
//	if errors.Is(err, peer.ErrNotInstalled) {
//		// Race without it.
//	}
//
// The environment variables WEFT_LAMMPS and WEFT_GROMACS name the programs.
// Without them, PATH is searched for lmp, lmp_serial or lmp_mpi, and for gmx.
// Each run is one process with one thread, in a temporary folder that is
// removed afterwards.
package peer
