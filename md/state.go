package md

import "github.com/weft-hpc/weft/lattice"

// State is a set of atoms in a periodic box. Its per-atom slices are in the
// order of increasing id.
type State struct {
	Box      lattice.Box
	ID       []int64
	Position [][3]float64
	// Image counts the box lengths that each atom has travelled: the unwrapped
	// position is Position + Image*Edges. Nil means zero.
	Image [][3]int32
	// Velocity may be nil, which means atoms at rest.
	Velocity [][3]float64
	// Force is filled by Simulation.Snapshot and ignored by New.
	Force [][3]float64
	// Mass is the mass of one atom.
	Mass float64
}
