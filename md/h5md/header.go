package h5md

import (
	"errors"
	"fmt"
)

// Header is what stays the same through a trajectory.
type Header struct {
	Version string // of Weft, for /h5md/creator
	Units   Units
	ID      []int64   // increasing
	Species []int32   // of each atom, from 1; nil: all 1
	Mass    []float64 // of each species, at index species-1; nil: all 1
	Single  bool      // store float32 rather than float64

	// Which elements to write: at least one. Position brings image.
	Position, Velocity, Force bool

	Parameters []Parameter
}

// Parameter is one of the run's settings. Values that share a name are stored
// as a list.
type Parameter struct{ Name, Value string }

// Frame is the system at one step, with atoms in the order of Header.ID.
type Frame struct {
	Step int64
	Time float64
	// The box is orthogonal and periodic. Positions lie in [Lo, Lo+Edges).
	Lo, Edges       [3]float64
	Position        [][3]float64
	Image           [][3]int32
	Velocity, Force [][3]float64
}

// Thermo is one row of thermodynamic output. Energies are per atom.
type Thermo struct {
	Step                                                   int64
	Time, Temperature, Potential, Kinetic, Total, Pressure float64
}

func (h *Header) validate() error {
	switch {
	case int(h.Units) >= len(unitSystems):
		return fmt.Errorf("there is no system of units number %d", h.Units)
	case len(h.ID) == 0:
		return errors.New("there are no atoms")
	case !h.Position && !h.Velocity && !h.Force:
		return errors.New("a trajectory needs at least one of position, velocity and force")
	case h.Species != nil && len(h.Species) != len(h.ID):
		return fmt.Errorf("there are %d ids but %d species entries", len(h.ID), len(h.Species))
	}
	for i, id := range h.ID {
		if i > 0 && id <= h.ID[i-1] {
			return fmt.Errorf("ids must increase, but %d follows %d", id, h.ID[i-1])
		}
		if s := h.species(i); s < 1 || h.Mass != nil && int(s) > len(h.Mass) {
			return fmt.Errorf("atom %d has species %d, which has no mass", id, s)
		}
	}
	return nil
}

func (h *Header) species(atom int) int32 {
	if h.Species == nil {
		return 1
	}
	return h.Species[atom]
}

func (h *Header) mass(atom int) float64 {
	if h.Mass == nil {
		return 1
	}
	return h.Mass[h.species(atom)-1]
}

func (h *Header) newFrame() Frame {
	var f Frame
	n := len(h.ID)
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
