package h5md

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/weft-hpc/weft/internal/hdf5"
	"github.com/weft-hpc/weft/md/snapshot"
)

// maxTypes bounds the numbers of species.
const maxTypes = 1 << 16

// readTypes reads the share's types, and what holds for each type. It looks at
// every atom, so that all shares agree.
func (r *reader) readTypes(part selection) error {
	species, err := r.find("species", lasting, []int{r.atoms})
	if err != nil {
		return err
	}
	mass, err := r.find("mass", lasting, []int{r.atoms})
	if err != nil {
		return err
	}
	s := &r.out
	s.Type = make([]int32, part.size())
	c := census{species: species, mass: mass}
	for first := 0; first < r.atoms; first += maxPieceAtoms {
		if err := c.count(first, min(maxPieceAtoms, r.atoms-first)); err != nil {
			return err
		}
		for i, kind := range c.kinds {
			if place, inside := part.place(first + i); inside {
				s.Type[place] = int32(kind)
			}
		}
	}
	// Types count from 1.
	masses := c.masses[1:]
	if c.masses[0] != 0 {
		masses = c.masses
		for i := range s.Type {
			s.Type[i]++
		}
	}
	if s.Types = len(masses); mass != nil {
		scale, err := r.scale(mass.path, unitSystems[Real].mass, unitSystems[Real].mass)
		if err != nil {
			return err
		}
		for _, m := range masses {
			s.Mass = append(s.Mass, cmp.Or(scale*m, 1))
		}
	}
	if r.label != nil {
		return r.readOwnTypes()
	}
	return nil
}

// census sorts atoms into kinds: by species, or else by mass, in the order of
// first appearance.
type census struct {
	species, mass *element  // either may be nil
	masses        []float64 // by kind; 0 for a kind that no atom has

	kinds, weights []float64 // of the last piece's atoms
}

func (c *census) count(first, n int) error {
	c.kinds, c.weights = slices.Grow(c.kinds[:0], n)[:n], slices.Grow(c.weights[:0], n)[:n]
	if c.species != nil {
		if err := readRange(c.kinds, c.species, first); err != nil {
			return err
		}
	}
	if c.mass != nil {
		if err := readRange(c.weights, c.mass, first); err != nil {
			return err
		}
	}
	for i, m := range c.weights {
		if c.mass == nil {
			m = 1
		} else if m <= 0 {
			return fmt.Errorf("%s holds the mass %v", c.mass.path, m)
		}
		if c.species == nil {
			kind := slices.Index(c.masses, m)
			if kind < 0 {
				kind = len(c.masses)
			}
			if c.kinds[i] = float64(kind); kind == maxTypes {
				return fmt.Errorf("%s holds over %d different masses", c.mass.path, maxTypes)
			}
		}
		x := c.kinds[i]
		if x != math.Trunc(x) || x < 0 || x > maxTypes {
			return fmt.Errorf("%s holds %v, not a whole number from 0 to %d", c.species.path, x, maxTypes)
		}
		kind := int(x)
		for len(c.masses) <= kind {
			c.masses = append(c.masses, 0)
		}
		if known := c.masses[kind]; known != 0 && known != m {
			return fmt.Errorf("atoms of species %d have the masses %v and %v, and Weft has one mass for each type", kind, known, m)
		}
		c.masses[kind] = m
	}
	return nil
}

// readOwnTypes takes Weft's lists, which are in full precision and include types
// that no atom has.
func (r *reader) readOwnTypes() error {
	s := &r.out
	if found, err := r.file.Has(typesGroup); !found || err != nil {
		return err
	}
	var err error
	if s.Names, err = r.file.Strings(typesGroup, "names"); err != nil && !errors.Is(err, hdf5.ErrNoAttribute) {
		return err
	}
	found, err := r.file.Has(typesGroup + "/mass")
	if err != nil {
		return err
	}
	if found {
		set, err := r.numeric(typesGroup + "/mass")
		if err != nil {
			return err
		}
		s.Mass = make([]float64, min(product(set.Shape()), maxTypes))
		if err := hdf5.Read(s.Mass, set, 0); err != nil {
			return err
		}
	} else {
		s.Mass = slices.Repeat([]float64{1}, max(s.Types, len(s.Names)))
	}
	if len(s.Mass) < s.Types || s.Names != nil && len(s.Names) != len(s.Mass) {
		return fmt.Errorf("%s has %d names and %d masses for %d types", typesGroup, len(s.Names), len(s.Mass), s.Types)
	}
	s.Types = len(s.Mass)
	return nil
}

// readPotential reads Weft's parameters "potential" and "pair".
func (r *reader) readPotential() error {
	s := &r.out
	potential, err := one(r.file.Strings(parametersGroup, "potential"))
	switch {
	case errors.Is(err, hdf5.ErrNoAttribute):
		return nil
	case err != nil:
		return err
	case potential != "lennard-jones":
		s.PairStyle = "formula"
		return nil
	}
	s.PairStyle = "lj/cut"
	entries, err := r.file.Strings(parametersGroup, "pair")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		var p snapshot.Pair
		if _, err := fmt.Sscanln(entry, &p.I, &p.J, &p.Epsilon, &p.Sigma, &p.Cutoff); err != nil || min(p.I, p.J) < 1 || max(p.I, p.J) > s.Types {
			return fmt.Errorf("its parameter pair has the entry %q, not I J EPSILON SIGMA CUTOFF for two of its %d types", entry, s.Types)
		}
		p.I, p.J = min(p.I, p.J), max(p.I, p.J)
		s.Pairs = append(s.Pairs, p)
	}
	slices.SortFunc(s.Pairs, func(a, b snapshot.Pair) int { return cmp.Or(a.I-b.I, a.J-b.J) })
	s.Pairs = slices.CompactFunc(s.Pairs, func(a, b snapshot.Pair) bool { return a.I == b.I && a.J == b.J })
	if all := s.Types * (s.Types + 1) / 2; len(entries) != all || len(s.Pairs) != all {
		return fmt.Errorf("its parameter pair does not list each of the %d pairs of types once", all)
	}
	return nil
}
