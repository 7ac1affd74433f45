package peer

import (
	"errors"
	"fmt"
	"math"

	"github.com/weft-hpc/weft/md/snapshot"
)

// The neighbour list of the standard melt.
const (
	skin         = 0.3
	rebuildEvery = 20
)

// Job is a run at constant energy of atoms of one type, in reduced units
// (epsilon = sigma = mass = 1), with the potential plainly truncated.
type Job struct {
	// System is the start. It may leave out masses, coefficients and velocities.
	// Cutoff replaces any cutoff among its coefficients.
	System           *snapshot.Snapshot
	Cutoff, TimeStep float64
	// Steps may be 0, to evaluate the start.
	Steps int
}

// Result is what a peer reports.
type Result struct {
	Version string
	// Settings says in one line how the peer was run.
	Settings string
	// Seconds is the time of the steps by the peer's own clock, without start-up.
	Seconds float64
	// The values at the last step, in reduced units. Energies are per atom,
	// temperature counts 3N-3 degrees of freedom, and pressure includes the
	// kinetic term.
	Temperature, Potential, Kinetic, Pressure float64
	// PressureTensor is xx, yy, zz, xy, xz and yz, from LAMMPS only.
	PressureTensor [6]float64
}

func (j Job) check() error {
	s := j.System
	switch {
	case s == nil:
		return errors.New("the job has no system")
	case s.Types != 1:
		return fmt.Errorf("the system has %d atom types; it must have one", s.Types)
	case !reduced(s):
		return errors.New("the system must be Lennard-Jones in lj units, with epsilon, sigma and mass 1")
	case !positive(j.Cutoff) || !positive(j.TimeStep):
		return fmt.Errorf("cutoff %g and time step %g must be positive and finite", j.Cutoff, j.TimeStep)
	case j.Steps < 0:
		return fmt.Errorf("the number of steps is %d; it must not be negative", j.Steps)
	}
	return nil
}

func reduced(s *snapshot.Snapshot) bool {
	return (s.Units == "" || s.Units == "lj") &&
		(len(s.Mass) == 0 || s.Mass[0] == 1) &&
		(len(s.Pairs) == 0 && s.PairStyle == "" || len(s.Pairs) == 1 && s.Pairs[0].Epsilon == 1 && s.Pairs[0].Sigma == 1)
}

func positive(x float64) bool { return x > 0 && !math.IsInf(x, 0) }

// atoms returns the system without what the input decks set or do not need.
func (j Job) atoms() *snapshot.Snapshot {
	s := *j.System
	s.Mass, s.PairStyle, s.Pairs, s.Image = nil, "", nil, nil
	return &s
}
