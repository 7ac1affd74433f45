package h5md

import (
	"cmp"
	"errors"
	"fmt"
)

// Header is what stays the same through a trajectory.
type Header struct {
	Version string // of Weft, for /h5md/creator
	Run     string // tells this run from others, for Resume
	Units   Units
	ID      []int64   // increasing
	Species []int32   // of each atom, from 1; nil: all 1
	Mass    []float64 // of each species, at index species-1; nil: all 1
	Names   []string  // of each species, like Mass; may be nil
	Single  bool      // store float32 rather than float64

	// Open marks the axes that are not periodic.
	Open [3]bool
	// Flat marks a two-dimensional system. It is stored in three dimensions, with
	// the z axis open, and the caller gives z = 0.
	Flat bool
	// Tilted lets frames have a Tilt. The box is then stored as a matrix.
	Tilted bool

	// Atoms, with Identify, takes the place of ID and Species where the caller
	// cannot hold them all.
	Atoms int
	// Identify sets the ids and species of the atoms from first on. The species
	// start as 1. Create calls it for consecutive pieces, once each and in order,
	// until it is done or fails.
	Identify func(first int, id []int64, species []int32)
	// Piece, if not zero, is the most atoms that the writer holds in one buffer.
	// Every piece but the last has that many.
	Piece int

	// Which elements to write: at least one. Position brings image.
	Position, Velocity, Force bool

	Columns []Series // of each thermo row, after its step and time
	Results []Series // for WriteResult

	Parameters []Parameter
}

// Parameter is one of the run's settings. Values that share a name are stored
// as a list.
type Parameter struct{ Name, Value string }

// Frame is the system at one step, with atoms in the order of their ids.
type Frame struct {
	// First is the index of the atom that the slices start at: 0 without
	// Header.Piece.
	First int

	Step int64
	Time float64
	// From its corner Lo, the box has the edge vectors (Edges[0], 0, 0),
	// (xy, Edges[1], 0) and (xz, yz, Edges[2]), where Tilt is xy, xz and yz. A flat
	// box of no thickness is stored with z from -0.5 to 0.5.
	Lo, Edges, Tilt [3]float64
	Position        [][3]float64
	Image           [][3]int32
	Velocity, Force [][3]float64
}

func (h *Header) validate() error {
	switch {
	case int(h.Units) >= len(unitSystems):
		return fmt.Errorf("there is no system of units number %d", h.Units)
	case h.Identify != nil && (h.ID != nil || h.Species != nil):
		return errors.New("the atoms are given both by Identify and by ID or Species")
	case h.Identify == nil && h.Atoms != 0:
		return fmt.Errorf("there is a count of %d atoms, but no Identify", h.Atoms)
	case h.Piece < 0:
		return fmt.Errorf("a piece cannot have %d atoms", h.Piece)
	case h.atoms() <= 0:
		return errors.New("there are no atoms")
	case !h.Position && !h.Velocity && !h.Force:
		return errors.New("a trajectory needs at least one of position, velocity and force")
	case h.Species != nil && len(h.Species) != len(h.ID):
		return fmt.Errorf("there are %d ids but %d species entries", len(h.ID), len(h.Species))
	case h.Names != nil && h.Mass != nil && len(h.Names) != len(h.Mass):
		return fmt.Errorf("there are %d masses but %d names", len(h.Mass), len(h.Names))
	}
	if err := cmp.Or(validateSeries(h.Columns, "step", "time"), validateSeries(h.Results)); err != nil {
		return err
	}
	if h.Identify != nil {
		// It may be called only once, so its atoms are checked as they are written.
		return nil
	}
	return h.eachPiece(func(int, []int64, []int32) error { return nil })
}

func (h *Header) atoms() int { return cmp.Or(h.Atoms, len(h.ID)) }

func (h *Header) dimension() int {
	if h.Flat {
		return 2
	}
	return 3
}

// H5MD's names for the kinds of boundary.
const (
	periodic    = "periodic"
	notPeriodic = "none"
)

func (h *Header) boundary() []string {
	kinds := []string{periodic, periodic, periodic}
	for axis, open := range h.Open {
		if open || axis >= h.dimension() {
			kinds[axis] = notPeriodic
		}
	}
	return kinds
}

// rowWidth counts the values in a thermo row.
func (h *Header) rowWidth() (n int) {
	for _, c := range h.Columns {
		n += c.size()
	}
	return n
}

// piece returns the length of a buffer that would be unbounded atoms long
// without Piece.
func (h *Header) piece(unbounded int) int { return min(cmp.Or(h.Piece, unbounded), h.atoms()) }

// eachPiece checks the ids and species, and passes them on a piece at a time.
func (h *Header) eachPiece(use func(first int, id []int64, species []int32) error) error {
	size := h.piece(maxPieceAtoms)
	var buffer []int64
	if h.Identify != nil {
		buffer = make([]int64, size)
	}
	species := make([]int32, size)
	var last int64
	for first := 0; first < h.atoms(); first += size {
		species = species[:min(size, h.atoms()-first)]
		for i := range species {
			species[i] = 1
		}
		var ids []int64
		if h.Identify != nil {
			ids = buffer[:len(species)]
			h.Identify(first, ids, species)
		} else if ids = h.ID[first:][:len(species)]; h.Species != nil {
			copy(species, h.Species[first:])
		}
		for i, id := range ids {
			if first+i > 0 && id <= last {
				return fmt.Errorf("ids must increase, but %d follows %d", id, last)
			}
			if s := species[i]; s < 1 || h.Mass != nil && int(s) > len(h.Mass) {
				return fmt.Errorf("atom %d has species %d, which has no mass", id, s)
			}
			if s := species[i]; h.Names != nil && int(s) > len(h.Names) {
				return fmt.Errorf("atom %d has species %d, which has no name", id, s)
			}
			last = id
		}
		if err := use(first, ids, species); err != nil {
			return err
		}
	}
	return nil
}

func (h *Header) mass(species int32) float64 {
	if h.Mass == nil {
		return 1
	}
	return h.Mass[species-1]
}

func (h *Header) newFrame() Frame {
	var f Frame
	n := h.piece(h.atoms())
	if h.Position {
		f.Position, f.Image = make([][3]float64, n), make([][3]int32, n)
	}
	if h.Velocity {
		f.Velocity = make([][3]float64, n)
	}
	if h.Force {
		f.Force = make([][3]float64, n)
	}
	return f
}

// cut returns f with slices of at most n atoms.
func (f Frame) cut(n int) Frame {
	f.Position, f.Image = head(f.Position, n), head(f.Image, n)
	f.Velocity, f.Force = head(f.Velocity, n), head(f.Force, n)
	return f
}

func head[T any](s []T, n int) []T { return s[:min(n, len(s))] }
