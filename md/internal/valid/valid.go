package valid

import (
	"errors"
	"fmt"
	"math"
	"regexp"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/md/snapshot"
)

// The limits of a file.
const (
	MaxAtoms = math.MaxInt32
	MaxTypes = 1 << 16
)

var unitsWord = regexp.MustCompile(`^[a-z0-9_]*$`)

// Agree gives every process the error of the first that has one. It is collective.
func Agree(err error) error {
	// After one round, processes that had errors of their own still differ.
	if err = process.Agree(err); err == nil {
		return nil
	}
	if process.Index() != 0 {
		err = nil
	}
	return process.Agree(err)
}

// Header checks what all shares have in common, apart from the pair coefficients.
func Header(s *snapshot.Snapshot) error {
	switch {
	case !unitsWord.MatchString(s.Units):
		return fmt.Errorf("units %q must be one word in lower case", s.Units)
	case !Finite(s.Time):
		return errors.New("the time is not finite")
	case s.Flat && !s.Open[2]:
		return errors.New("a flat system must be open along z")
	case s.Types < 1 || s.Types > MaxTypes:
		return fmt.Errorf("there are %d atom types; there must be from 1 to %d", s.Types, MaxTypes)
	case len(s.Mass) != 0 && len(s.Mass) != s.Types:
		return fmt.Errorf("there are %d masses for %d atom types", len(s.Mass), s.Types)
	case len(s.Names) != 0 && len(s.Names) != s.Types:
		return fmt.Errorf("there are %d names for %d atom types", len(s.Names), s.Types)
	}
	for _, mass := range s.Mass {
		if err := Mass(mass); err != nil {
			return err
		}
	}
	return Box(s)
}

// Box checks the bounds and the tilt factors.
func Box(s *snapshot.Snapshot) error {
	if !Finite(s.Tilt[:]...) {
		return errors.New("a tilt factor is not finite")
	}
	for axis := range 3 {
		if err := Bounds(axis, s.Lo[axis], s.Hi[axis]); err != nil {
			return err
		}
	}
	return nil
}

// Bounds checks the box along one axis.
func Bounds(axis int, lo, hi float64) error {
	if hi <= lo {
		return fmt.Errorf("%chi %g must be greater than %[1]clo %[3]g", "xyz"[axis], hi, lo)
	}
	if !Finite(hi - lo) {
		return errors.New("the length of the box is not finite")
	}
	return nil
}

// Mass checks one mass.
func Mass(mass float64) error {
	if !Finite(mass) || mass <= 0 {
		return fmt.Errorf("mass %g must be positive and finite", mass)
	}
	return nil
}

// Atoms checks a share whose ids must be above last.
func Atoms(s *snapshot.Snapshot, last int64) error {
	n := len(s.ID)
	fits := func(length int) bool { return length == 0 || length == n }
	if len(s.Type) != n || len(s.Position) != n || !fits(len(s.Image)) || !fits(len(s.Velocity)) || !fits(len(s.Force)) {
		return fmt.Errorf("there are %d ids, but %d types, %d positions, %d images, %d velocities and %d forces",
			n, len(s.Type), len(s.Position), len(s.Image), len(s.Velocity), len(s.Force))
	}
	for i, id := range s.ID {
		switch {
		case id <= last:
			return fmt.Errorf("ids must be positive and increase, but id %d follows %d", id, last)
		case s.Type[i] < 1 || int(s.Type[i]) > s.Types:
			return fmt.Errorf("atom %d has type %d; it must be from 1 to %d", id, s.Type[i], s.Types)
		case !Finite(s.Position[i][:]...):
			return fmt.Errorf("the position of atom %d is not finite", id)
		case s.Flat && s.Position[i][2] != 0:
			return fmt.Errorf("atom %d has z = %g in a flat system", id, s.Position[i][2])
		case len(s.Velocity) > 0 && !Finite(s.Velocity[i][:]...):
			return fmt.Errorf("the velocity of atom %d is not finite", id)
		case len(s.Force) > 0 && !Finite(s.Force[i][:]...):
			return fmt.Errorf("the force on atom %d is not finite", id)
		}
		last = id
	}
	return nil
}

// Finite reports whether no value is NaN or infinite.
func Finite(values ...float64) bool {
	for _, v := range values {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return false
		}
	}
	return true
}
