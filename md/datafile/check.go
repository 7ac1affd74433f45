package datafile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"

	"github.com/weft-hpc/weft/md/snapshot"
)

var unitsWord = regexp.MustCompile(`^[a-z0-9_]*$`)

// check returns an error unless f is a value that Read can return.
func check(f *snapshot.Snapshot) error {
	return cmp.Or(checkHeader(f), checkMasses(f), checkPairs(f), checkAtoms(f))
}

func checkHeader(f *snapshot.Snapshot) error {
	switch {
	case !unitsWord.MatchString(f.Units):
		return fmt.Errorf("units %q must be one word in lower case", f.Units)
	case len(f.ID) < 1 || len(f.ID) > maxAtoms:
		return fmt.Errorf("there are %d atoms; there must be from 1 to %d", len(f.ID), maxAtoms)
	case f.Types < 1 || f.Types > maxTypes:
		return fmt.Errorf("there are %d atom types; there must be from 1 to %d", f.Types, maxTypes)
	case !finite(f.Tilt[:]...):
		return errors.New("a tilt factor is not finite")
	}
	for axis := range 3 {
		if err := checkBounds(axis, f.Lo[axis], f.Hi[axis]); err != nil {
			return err
		}
	}
	return nil
}

func checkMasses(f *snapshot.Snapshot) error {
	if len(f.Mass) != 0 && len(f.Mass) != f.Types {
		return fmt.Errorf("there are %d masses for %d atom types", len(f.Mass), f.Types)
	}
	for _, mass := range f.Mass {
		if err := checkMass(mass); err != nil {
			return err
		}
	}
	return nil
}

func checkPairs(f *snapshot.Snapshot) error {
	switch {
	case len(f.Pairs) == 0 && f.PairStyle == "":
		return nil
	case len(f.Pairs) == 0:
		return fmt.Errorf("pair style %q has no coefficients; clear PairStyle", f.PairStyle)
	case !lennardJonesStyle.MatchString(f.PairStyle):
		return fmt.Errorf("pair style %q does not take Lennard-Jones coefficients; use lj/cut", f.PairStyle)
	}
	incomplete := fmt.Errorf("the %d pairs must be every like pair or every pair of the %d types, sorted by I and then J",
		len(f.Pairs), f.Types)
	i, j := 1, 1
	for _, p := range f.Pairs {
		if p.I != i || p.J != j {
			return incomplete
		}
		if err := checkPair(p); err != nil {
			return err
		}
		if j++; j > f.Types || len(f.Pairs) == f.Types {
			i, j = i+1, i+1
		}
	}
	if i != f.Types+1 {
		return incomplete
	}
	return nil
}

func checkAtoms(f *snapshot.Snapshot) error {
	n := len(f.ID)
	if len(f.Type) != n || len(f.Position) != n ||
		len(f.Image) != 0 && len(f.Image) != n || len(f.Velocity) != 0 && len(f.Velocity) != n {
		return fmt.Errorf("there are %d ids, but %d types, %d positions, %d images and %d velocities",
			n, len(f.Type), len(f.Position), len(f.Image), len(f.Velocity))
	}
	var last int64
	for i, id := range f.ID {
		switch {
		case id <= last:
			return fmt.Errorf("ids must be positive and increase, but ID[%d] is %d", i, id)
		case f.Type[i] < 1 || int(f.Type[i]) > f.Types:
			return fmt.Errorf("atom %d has type %d; it must be from 1 to %d", id, f.Type[i], f.Types)
		case !finite(f.Position[i][:]...):
			return fmt.Errorf("the position of atom %d is not finite", id)
		case len(f.Velocity) > 0 && !finite(f.Velocity[i][:]...):
			return fmt.Errorf("the velocity of atom %d is not finite", id)
		}
		last = id
	}
	return nil
}
