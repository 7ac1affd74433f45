// Package snapshot is what the file formats of molecular dynamics have in common:
// a set of atoms at one moment. Packages datafile, xyz, dump and h5md read and
// write it, and package md starts from it.
package snapshot

import "cmp"

// Pair holds the coefficients between the atom types I and J.
type Pair struct {
	I, J           int
	Epsilon, Sigma float64
	// Cutoff is 0 if the file gives none.
	Cutoff float64
}

// Size returns the diameter of the two atoms: sigma, or for a potential that has
// none, what would give the usual cutoff.
func (p Pair) Size() float64 { return cmp.Or(p.Sigma, p.Cutoff/2.5) }

// Snapshot is what a file says about a set of atoms. Its per-atom slices have one
// length and are in the order of increasing id. Under MPI they are one process's
// share, and the ids go on increasing from one process to the next.
type Snapshot struct {
	// Units is LAMMPS' name for the system of units, in lower case, or "".
	Units string
	Step  int64
	Time  float64

	// Lo and Hi are the bounds of the box, and Tilt its factors xy, xz and yz. So
	// its edges from Lo are (Hi-Lo)[0] along x, (xy, (Hi-Lo)[1], 0) and
	// (xz, yz, (Hi-Lo)[2]).
	Lo, Hi, Tilt [3]float64
	// Open marks the axes that are not periodic.
	Open [3]bool
	// Flat marks a two-dimensional system, in which z is 0 and Open[2] is set.
	Flat bool

	// Types is the number of atom types.
	Types int
	// Names and Mass are indexed by type-1. Each is nil if the file has none.
	Names []string
	Mass  []float64
	// PairStyle is LAMMPS' name for the potential, in lower case, or "".
	PairStyle string
	// Pairs holds either every like pair or every pair, with I <= J, sorted by I
	// and then J. It is nil without coefficients, and for a style other than lj/cut
	// and its accelerated forms, since their numbers mean something else.
	Pairs []Pair

	ID []int64
	// Type counts from 1.
	Type []int32
	// Position is as the file gives it, which may be outside the box.
	Position [][3]float64
	// Image counts the edges that each atom has travelled. Like Velocity and Force,
	// it is nil if the file has none.
	Image           [][3]int32
	Velocity, Force [][3]float64
}
