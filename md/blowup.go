package md

import (
	"errors"
	"fmt"
	"math"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
)

// BlowUpError reports that the motion of an atom has stopped making sense.
type BlowUpError struct {
	Step int64
	// ID is that of the atom.
	ID int64
	// Symptom says what has happened to it.
	Symptom string
	// Overlap is whether atoms were in close contact at the start.
	Overlap bool
}

func (e *BlowUpError) Error() string {
	cause := "the time step is probably too long, so try a shorter one"
	switch {
	case e.Step == 0 && !e.Overlap:
		cause = "the starting velocities are too large"
	case e.Step == 0:
		cause = "it overlaps another atom in the starting configuration"
	case e.Step <= 2 && e.Overlap:
		cause = "it probably overlaps another atom in the starting configuration, or else the time step is far too long"
	}
	return fmt.Sprintf("the run blew up at step %d, where atom %d %s: %s", e.Step, e.ID, e.Symptom, cause)
}

// fail ends the simulation, and restates a lost particle as an atom.
func (s *Simulation) fail(err error) error {
	if lost, ok := errors.AsType[*lattice.LostError](err); ok {
		overlap := s.overlap || s.step == 0 && s.closeContact()
		symptom := "went beyond the range of float64"
		if lost.Escaped {
			symptom = "passed through a wall"
		} else if finite(lost.Distance) {
			symptom = fmt.Sprintf("jumped by about %.3g sigma", lost.Distance/s.small)
		} else if overlap {
			symptom = "met an infinite force"
		}
		err = &BlowUpError{s.step, s.idOf(lost.Particle), symptom, overlap}
	}
	s.failed = err
	return err
}

// idOf returns an atom's id, from whichever process has it.
func (s *system) idOf(atom int) int64 {
	id := make([]int64, 1)
	if i := atom - s.first; i >= 0 && i < len(s.atoms.ID) {
		id[0] = s.atoms.ID[i]
	}
	process.Merge(id)
	return id[0]
}

// checkSums returns an error unless what has just been measured is finite.
func (s *Simulation) checkSums() error {
	if !finite(s.energy() + s.sums.Virial + s.twiceKinetic()) {
		return s.worstAtom()
	}
	return nil
}

// worstAtom names an atom whose force is not finite, or else the fastest.
func (s *Simulation) worstAtom() error {
	atom, size := s.force.Largest()
	if finite(size) {
		atom, _ = s.velocity.Largest()
	}
	return &lattice.LostError{Particle: atom, Distance: math.NaN()}
}
