package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
)

// sign is which numbers a flag takes.
type sign uint8

const (
	aboveZero sign = iota
	notNegative
	anySign
)

func (s sign) parse(text string) (float64, error) {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err == nil && math.Abs(x) <= math.MaxFloat64 && (x > 0 || x == 0 && s == notNegative || s == anySign) {
		return x, nil
	}
	return 0, errors.New([...]string{"give a positive number", "give a number that is not negative", "give a number"}[s])
}

func number(set *pflag.FlagSet, value *float64, name, usage string, s sign) {
	set.Func(name, usage, func(text string) (err error) {
		*value, err = s.parse(text)
		return err
	})
}

// count reads decimal only: pflag's own integers would take 010 for eight.
func count(set *pflag.FlagSet, value *int64, name, usage string, least int64) {
	set.Func(name, usage, func(text string) (err error) {
		if *value, err = strconv.ParseInt(text, 10, 62); err != nil || *value < least {
			return fmt.Errorf("give a whole number of at least %d, in plain digits", least)
		}
		return nil
	})
}

// dimension is 2, 3, or 0 if not given.
type dimension int

func (d dimension) String() string { return strconv.Itoa(int(d)) }

const cellsUsage = "give one positive whole number, or one for each dimension, as in 20 or 20x20x40"

func (f *flags) parseCells(text string) (err error) {
	if f.cells, err = lattice.ParseExtents(text); err != nil {
		return errors.New(cellsUsage)
	}
	return nil
}

func (f *flags) parseFractions(text string) error {
	f.fractions = nil
	for word := range strings.SplitSeq(text, ",") {
		x, err := aboveZero.parse(word)
		if err != nil || len(f.fractions) == lattice.MaxTypes {
			return fmt.Errorf("list up to %d positive numbers with commas, as in 80,20", lattice.MaxTypes)
		}
		f.fractions = append(f.fractions, x)
	}
	return nil
}

// parseType returns 0 for any type.
func parseType(word string) (int, error) {
	if word == "*" {
		return 0, nil
	}
	t, err := strconv.Atoi(word)
	if err != nil || t < 1 {
		return 0, errors.New("an atom type is a positive whole number, or *")
	}
	return t, nil
}

// parseCoefficients reads epsilon, sigma and a cutoff, as far as there are words.
func parseCoefficients(words []string, values ...*float64) (err error) {
	for i, word := range words {
		if *values[i], err = [...]sign{notNegative, aboveZero, aboveZero}[i].parse(word); err != nil {
			return fmt.Errorf("for %s, %w", [...]string{"epsilon", "sigma", "the cutoff"}[i], err)
		}
	}
	return nil
}

func (f *flags) parsePair(text string) (err error) {
	words := strings.Fields(text)
	if len(words) != 4 && len(words) != 5 {
		return errors.New(`write "I J EPSILON SIGMA" or "I J EPSILON SIGMA CUTOFF", in quotes`)
	}
	var p md.Pair
	for i, t := range []*int{&p.I, &p.J} {
		if *t, err = parseType(words[i]); err != nil {
			return err
		}
	}
	err = parseCoefficients(words[2:], &p.Epsilon, &p.Sigma, &p.Cutoff)
	f.potential.Pairs = append(f.potential.Pairs, p)
	return err
}

// mass is that of a type, or of all if that is 0.
type mass struct {
	atomType int
	value    float64
}

func (f *flags) parseMass(text string) (err error) {
	words := strings.Fields(text)
	if len(words) == 1 {
		words = []string{"*", words[0]}
	}
	if len(words) != 2 {
		return errors.New(`give a mass for all types, or "TYPE MASS" in quotes`)
	}
	var m mass
	if m.atomType, err = parseType(words[0]); err == nil {
		m.value, err = aboveZero.parse(words[1])
	}
	f.masses = append(f.masses, m)
	return err
}

func parseAxes(word string) (axes [3]bool, ok bool) {
	for _, letter := range strings.ToLower(word) {
		axis := strings.IndexRune("xyz", letter)
		if axis < 0 {
			return axes, false
		}
		axes[axis] = true
	}
	return axes, true
}

// pad is empty space to add at both ends of some axes.
type pad struct {
	axes [3]bool
	gap  float64
}

func (f *flags) parsePad(text string) error {
	if words := strings.Fields(text); len(words) == 2 {
		axes, ok := parseAxes(words[0])
		if gap, err := aboveZero.parse(words[1]); ok && err == nil {
			f.pads = append(f.pads, pad{axes, gap})
			return nil
		}
	}
	return errors.New(`write some of x, y and z and a positive length, in quotes, as in "z 20"`)
}

func (f *flags) parseWall(text string) error {
	usage := errors.New(`write some of x, y and z, as in z or xy, or "AXES lj93|lj126 EPSILON SIGMA CUTOFF" in quotes`)
	words := strings.Fields(text)
	if len(words) == 1 {
		words = append(words, md.Reflecting.String())
	}
	if len(words) < 2 {
		return usage
	}
	axes, ok := parseAxes(words[0])
	kinds := []md.WallKind{md.Reflecting, md.LJ93, md.LJ126}
	i := slices.IndexFunc(kinds, func(k md.WallKind) bool { return k.String() == words[1] })
	if !ok || i < 0 || len(words) != 2+3*min(i, 1) {
		return usage
	}
	wall := md.Wall{Kind: kinds[i]}
	if err := parseCoefficients(words[2:], &wall.Epsilon, &wall.Sigma, &wall.Cutoff); err != nil {
		return err
	}
	if f.walled != [3]bool{} && wall != f.wall {
		return errors.New("all walls must be alike")
	}
	for axis := range axes {
		f.walled[axis] = f.walled[axis] || axes[axis]
	}
	f.wall = wall
	return nil
}

func (f *flags) parseWrite(text string) error {
	f.write = elements{}
	wanted := map[string]*bool{"position": &f.write.position, "velocity": &f.write.velocity, "force": &f.write.force}
	for word := range strings.SplitSeq(text, ",") {
		element := wanted[strings.TrimSpace(word)]
		if element == nil {
			return errors.New("list some of position, velocity and force, with commas")
		}
		*element = true
	}
	return nil
}

func (e elements) String() string {
	var names []string
	for i, has := range []bool{e.position, e.velocity, e.force} {
		if has {
			names = append(names, [...]string{"position", "velocity", "force"}[i])
		}
	}
	return strings.Join(names, ",")
}
