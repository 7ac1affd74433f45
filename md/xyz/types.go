package xyz

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft-hpc/weft/md/internal/valid"
)

// A kind is an atom type before its number is known.
type kind struct {
	// label tells it from the others: the word in the type column, or else the species.
	label   string
	species string
	mass    float64 // 0 without the column
	line    int     // where it first appears
}

// kind returns the index of the current row's kind, in the order of first appearance.
func (p *parser) kind() int32 {
	l := &p.layout
	var species []byte
	switch {
	case l.species != nil:
		species = p.Words[l.species[0]]
	case l.atomicNumber != nil:
		if z := p.Integer(l.atomicNumber[0], "atomic number", 0, int64(len(elements)-1)); p.Err == nil {
			species = []byte(elements[z].symbol)
		}
	}
	label := species
	var digits [20]byte
	switch {
	case l.typeIsName:
		label = p.Words[l.atomType[0]]
	case l.atomType != nil:
		label = strconv.AppendInt(digits[:0], p.Integer(l.atomType[0], "atom type", 1, valid.MaxTypes), 10)
	}
	var mass float64
	if l.mass != nil {
		mass = p.Number(l.mass[0], "mass")
		p.FailIf(valid.Mass(mass))
	}

	index, known := p.kindOf[string(label)]
	if !known {
		if len(p.kinds) == valid.MaxTypes {
			p.Fail("there are more than %d species; give atoms of one type the same name", valid.MaxTypes)
		}
		index = int32(len(p.kinds))
		p.kinds = append(p.kinds, kind{string(label), string(species), mass, p.Line})
		p.kindOf[string(label)] = index
	}
	switch k := &p.kinds[index]; {
	case k.species != string(species):
		p.Fail("type %.40s is %.40s here and %.40s on line %d; give each species its own type, or remove the type column", k.label, string(species), k.species, k.line)
	case k.mass != mass:
		p.Fail("the mass is %g here and %g on line %d, for one type; give each mass its own species or type", mass, k.mass, k.line)
	}
	return index
}

// typeNumber returns the number that a label spells, as 2 and OVITO's Type_2 do, or 0.
func typeNumber(label string) int {
	digits := strings.TrimPrefix(label, "Type_")
	if n, err := strconv.Atoi(digits); err == nil && n >= 1 && n <= valid.MaxTypes && strconv.Itoa(n) == digits {
		return n
	}
	return 0
}

// numberTypes turns the kinds into types, with their names and masses.
func (p *parser) numberTypes() {
	s := &p.frame
	numbers := make([]int, len(p.kinds))
	for i, k := range p.kinds {
		numbers[i] = typeNumber(k.label)
	}
	spelled := !slices.Contains(numbers, 0) && len(slices.Compact(slices.Sorted(slices.Values(numbers)))) == len(numbers)
	if !spelled {
		for i := range numbers {
			numbers[i] = i + 1
		}
	}
	for i, index := range s.Type {
		s.Type[i] = int32(numbers[index])
	}
	s.Types = slices.Max(numbers)

	// Weft's keys count only while the type column that they describe is there.
	var names []string
	var masses []float64
	text, _ := p.value(typesKey)
	own := spelled && p.layout.atomType != nil && typeNumber(text) >= s.Types
	if own {
		s.Types = typeNumber(text)
		masses = p.numbers([]string{massesKey}, s.Types)
		if masses != nil && slices.Min(masses) <= 0 {
			p.FailAt(p.headerLine, "%s: %w", massesKey, valid.Mass(slices.Min(masses)))
		}
		if text, found := p.value(namesKey); found {
			if names = strings.Fields(text); len(names) != s.Types {
				p.FailAt(p.headerLine, "%s has %d names for %d types; give one for each", namesKey, len(names), s.Types)
				return
			}
		}
	}

	named := names != nil
	if !named {
		for t := range s.Types {
			names = append(names, fmt.Sprint("Type_", t+1))
		}
	}
	if masses == nil {
		masses = slices.Repeat([]float64{1}, s.Types)
	}
	for i, k := range p.kinds {
		t, name := numbers[i], k.species
		if name == "" || p.layout.typeIsName && !spelled {
			name = k.label
		}
		if name != "" && typeNumber(name) != t && (!own || name != standIn(t)) {
			names[t-1], named = name, true
		}
		masses[t-1] = cmp.Or(k.mass, p.impliedMass(k))
	}
	if named {
		s.Names = names
	}
	if p.layout.mass != nil || p.layout.momentum != nil {
		s.Mass = masses
	}
}
