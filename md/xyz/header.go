package xyz

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft-hpc/weft/md/internal/cell"
	"github.com/weft-hpc/weft/md/internal/scan"
	"github.com/weft-hpc/weft/md/internal/valid"
	"github.com/weft-hpc/weft/md/snapshot"
)

// The keys that only Weft writes.
const (
	hiKey     = "weft_hi"
	typesKey  = "weft_types"
	namesKey  = "weft_names"
	massesKey = "weft_masses"
)

var lammpsUnits = []string{"lj", "real", "metal", "si", "cgs", "electron", "micro", "nano"}

const noLattice = `the frame has no Lattice, so its box is unknown; ` +
	`put the three edges on the line after the atom count, like Lattice="10 0 0 0 10 0 0 0 10"`

// readHeader reads the comment line, which is the current one.
func (p *parser) readHeader() {
	p.headerLine = p.Line
	pairs, err := splitPairs(string(p.Text))
	p.FailIf(err)
	p.pairs = pairs

	s := &p.frame
	p.readBox()
	// These keys have other meanings in other programs, so other values are ignored.
	if units, _ := p.value("units"); slices.Contains(lammpsUnits, strings.ToLower(units)) {
		s.Units = strings.ToLower(units)
	}
	step, _ := p.value("step", "timestep")
	if n, err := strconv.ParseInt(step, 10, 64); err == nil {
		s.Step = n
	}
	time, _ := p.value("time")
	if t, err := scan.Float([]byte(time)); err == nil && valid.Finite(t) {
		s.Time = t
	}
	for _, pair := range pairs {
		if what := foreign[pair.key]; what != "" && slices.ContainsFunc(items(pair.value), func(item string) bool { return !nothing([]byte(item)) }) {
			p.Fail("the frame has %s (%s=%.40s), which are not supported; remove the key to run without them", what, pair.key, pair.value)
		}
	}
	p.readProperties()
}

// value returns the value of the first of the keys that the comment line has.
func (p *parser) value(keys ...string) (value string, found bool) {
	for _, key := range keys {
		for _, pair := range p.pairs {
			if pair.key != key {
				continue
			}
			if found && pair.value != value {
				p.FailAt(p.headerLine, "the key %s is there twice; keep one", key)
			}
			value, found = pair.value, true
		}
		if found {
			break
		}
	}
	return strings.TrimSpace(value), found
}

// numbers returns the value of the first of the keys, which must have one of the
// lengths, or nil.
func (p *parser) numbers(keys []string, lengths ...int) []float64 {
	value, found := p.value(keys...)
	if !found {
		return nil
	}
	var numbers []float64
	for _, item := range items(value) {
		x, err := scan.Float([]byte(item))
		if err != nil || !valid.Finite(x) {
			p.FailAt(p.headerLine, "%.40q in %s is not a finite number; write it like -1.5 or 2e-3, in straight quotes", item, keys[0])
		}
		numbers = append(numbers, x)
	}
	if !slices.Contains(lengths, len(numbers)) {
		p.FailAt(p.headerLine, "%s has %d numbers; give it %d, in quotes", keys[0], len(numbers), lengths[0])
		return nil
	}
	return numbers
}

func (p *parser) readBox() {
	s := &p.frame
	switch lattice := p.numbers([]string{"lattice"}, 9, 3); len(lattice) {
	case 0:
		p.Fail(noLattice)
	case 3:
		p.edges = [3][3]float64{{0: lattice[0]}, {1: lattice[1]}, {2: lattice[2]}}
	default:
		p.edges = [3][3]float64{[3]float64(lattice), [3]float64(lattice[3:]), [3]float64(lattice[6:])}
	}
	copy(p.origin[:], p.numbers([]string{"origin", "cell_origin"}, 3))

	if pbc, found := p.value("pbc"); found {
		flags := items(pbc)
		if len(flags) == 1 {
			flags = slices.Repeat(flags, 3)
		}
		ok := len(flags) == 3
		for axis := 0; ok && axis < 3; axis++ {
			var periodic bool
			periodic, ok = parseFlag(flags[axis])
			s.Open[axis] = !periodic
		}
		if !ok {
			p.Fail(`pbc %.40q is not three flags; write it like pbc="T T F"`, pbc)
		}
	}
	if dimension, _ := p.value("dimension"); dimension == "2" {
		s.Flat, s.Open[2] = true, true
		if p.edges[0][2] != 0 || p.edges[1][2] != 0 {
			p.Fail("with dimension=2 the first two edges of Lattice must have z = 0")
		}
	}
	// With no atoms yet this only checks the box, before the long read.
	p.placeBox()
}

// placeBox sets the box, and rotates it with the atoms read so far.
func (p *parser) placeBox() {
	s := &p.frame
	if err := cmp.Or(cell.Place(s, p.origin, p.edges), valid.Box(s)); err != nil {
		p.FailAt(p.headerLine, "Lattice: %w", err)
	}
	// Another program may have changed the lattice and kept this key.
	if hi := p.numbers([]string{hiKey}, 3); hi != nil {
		if exact := (snapshot.Snapshot{Lo: s.Lo, Hi: [3]float64(hi), Tilt: s.Tilt}); cell.Edges(&exact) == p.edges {
			s.Hi = exact.Hi
		}
	}
}
