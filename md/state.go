package md

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md/snapshot"
)

// State is a set of atoms in a box. Its per-atom slices are in the order of
// increasing id. Under MPI it is one process's share of the atoms, and the ids go on
// increasing from one process to the next.
type State struct {
	Box lattice.Box
	// Mass has that of each type, from type 1 on. Names may be nil.
	Mass  []float64
	Names []string

	ID []int64
	// Type may be nil, which means type 1.
	Type     []int32
	Position [][3]float64
	// Image counts the edges of the box that each atom has travelled. Nil means zero.
	Image [][3]int32
	// Velocity may be nil, which means atoms at rest.
	Velocity [][3]float64
}

// FromSnapshot returns the atoms of a file, sharing its slices. Mass is nil if the
// file has none.
func FromSnapshot(f *snapshot.Snapshot) *State {
	return &State{Box: lattice.Box{Lo: f.Lo, Hi: f.Hi, Tilt: f.Tilt, Open: f.Open, Flat: f.Flat}, Mass: f.Mass, Names: f.Names,
		ID: f.ID, Type: f.Type, Position: f.Position, Image: f.Image, Velocity: f.Velocity}
}

// Snapshot returns the state as files hold it, sharing its slices.
func (s *State) Snapshot(units Units) *snapshot.Snapshot {
	b := s.Box
	b.Open[2] = b.Open[2] || b.Flat
	return &snapshot.Snapshot{Units: units.String(), Lo: b.Lo, Hi: b.Hi, Tilt: b.Tilt, Open: b.Open, Flat: b.Flat,
		Types: len(s.Mass), Mass: s.Mass, Names: s.Names,
		ID: s.ID, Type: s.allTypes(), Position: s.Position, Image: s.Image, Velocity: s.Velocity}
}

func (s *State) allTypes() []int32 {
	if s.Type == nil {
		return slices.Repeat([]int32{1}, len(s.ID))
	}
	return s.Type
}

func (s *State) typeOf(i int) int {
	if s.Type == nil {
		return 1
	}
	return int(s.Type[i])
}

// Census returns the types that some atom of any process has, in order, and how many
// have each. Every atom's type must have a mass.
func (s *State) Census() (types []int, counts []float64) {
	all := make([]float64, len(s.Mass))
	for i := range s.ID {
		all[s.typeOf(i)-1]++
	}
	process.Reduce(all, comms.Sum)
	for i, count := range all {
		if count > 0 {
			types, counts = append(types, i+1), append(counts, count)
		}
	}
	return types, counts
}

func (s *State) check() error {
	n := len(s.Position)
	if !process.Any(n > 0) {
		return errors.New("there are no atoms")
	}
	if len(s.ID) != n || s.Velocity != nil && len(s.Velocity) != n || s.Type != nil && len(s.Type) != n {
		return fmt.Errorf("there are %d positions, %d ids, %d types and %d velocities", n, len(s.ID), len(s.Type), len(s.Velocity))
	}
	for i, mass := range s.Mass {
		if !positive(mass) {
			return fmt.Errorf("the mass of type %d is %g: it must be positive", i+1, mass)
		}
	}
	for i, id := range s.ID {
		var v [3]float64
		if s.Velocity != nil {
			v = s.Velocity[i]
		}
		switch t := s.typeOf(i); {
		case t < 1 || t > len(s.Mass):
			return fmt.Errorf("atom %d has type %d, which has no mass", id, t)
		case !finite(v[0] + v[1] + v[2]):
			return fmt.Errorf("the velocity of atom %d is %v", id, v)
		case s.Box.Flat && (s.Position[i][2] != 0 || v[2] != 0):
			return fmt.Errorf("atom %d has z = %g and vz = %g: in two dimensions both must be 0", id, s.Position[i][2], v[2])
		}
	}
	if s.Box.Flat && (s.Box.Lo[2] > 0 || s.Box.Hi[2] < 0) {
		return fmt.Errorf("the box runs from %g to %g in z: in two dimensions it must include 0", s.Box.Lo[2], s.Box.Hi[2])
	}
	return s.Box.Check()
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

func positive(x float64) bool { return x > 0 && finite(x) }
