package md

import (
	"errors"
	"fmt"
	"math"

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
		if finite(lost.Distance) {
			symptom = fmt.Sprintf("jumped by about %.3g sigma", lost.Distance/s.config.Potential.Sigma)
		} else if overlap {
			symptom = "met an infinite force"
		}
		err = &BlowUpError{s.step, s.id[lost.Particle], symptom, overlap}
	}
	s.failed = err
	return err
}

// worstAtom names the atom with the largest force or velocity.
func (s *Simulation) worstAtom() error {
	size := make([]float64, len(s.id))
	for _, field := range []*lattice.ParticleField{s.force, s.velocity} {
		field.Read(func(atom int, x []float64) { size[atom] += math.Abs(x[0]) + math.Abs(x[1]) + math.Abs(x[2]) })
	}
	worst := 0
	for atom, x := range size {
		if finite(size[worst]) && !(x <= size[worst]) {
			worst = atom
		}
	}
	return &lattice.LostError{Particle: worst, Distance: math.NaN()}
}
