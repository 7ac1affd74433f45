package md

import (
	"errors"
	"fmt"
	"math"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
)

// State is a set of atoms in a periodic box. Its per-atom slices are in the
// order of increasing id. Under MPI it is one process's share of the atoms, and
// the ids go on increasing from one process to the next.
type State struct {
	Box      lattice.Box
	ID       []int64
	Position [][3]float64
	// Image counts the box lengths that each atom has travelled: the unwrapped
	// position is Position + Image*Edges. Nil means zero.
	Image [][3]int32
	// Velocity may be nil, which means atoms at rest.
	Velocity [][3]float64
	// Mass is the mass of one atom.
	Mass float64
}

func (s *State) check() error {
	n := len(s.Position)
	if !process.Any(n > 0) {
		return errors.New("there are no atoms")
	}
	if len(s.ID) != n || s.Velocity != nil && len(s.Velocity) != n {
		return fmt.Errorf("there are %d positions, %d ids and %d velocities", n, len(s.ID), len(s.Velocity))
	}
	if !positive(s.Mass) {
		return fmt.Errorf("the mass is %g: it must be positive", s.Mass)
	}
	for i, v := range s.Velocity {
		if !finite(v[0] + v[1] + v[2]) {
			return fmt.Errorf("the velocity of atom %d is %v", s.ID[i], v)
		}
	}
	return nil
}

// Extent returns the size of the box's largest bound, which sets how finely
// floating-point numbers resolve a position.
func (s *State) Extent() (extent float64) {
	for axis, lo := range s.Box.Lo {
		extent = max(extent, math.Abs(lo), math.Abs(s.Box.Hi[axis]))
	}
	return extent
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
