package datafile

import (
	"cmp"
	"math"
	"slices"
	"unicode"

	"github.com/weft-hpc/weft/md/internal/valid"
	"github.com/weft-hpc/weft/md/snapshot"
)

// atomType parses word i as a type number or a type label.
func (p *parser) atomType(i int) int {
	word := p.Words[i]
	if t, ok := p.labels[string(word)]; ok {
		return t
	}
	if unicode.IsLetter(rune(word[0])) {
		p.Fail("atom type %.40q is not defined; use a number, or put an Atom Type Labels section with it before this one", word)
	}
	return int(p.Integer(i, "atom type", 1, int64(p.file.Types)))
}

// readTypeRows reads a section with one row for each type, in any order.
func (p *parser) readTypeRows(section, layout string, row func(atomType int)) {
	lines := map[int]int{}
	p.readRows(section, "atom types", int64(p.file.Types), func() {
		if !p.hasColumns(section, layout, 2, 2) {
			return
		}
		t := p.atomType(0)
		if line := lines[t]; line != 0 {
			p.Fail("type %d is already on line %d; give each type one row", t, line)
		}
		lines[t] = p.Line
		row(t)
	})
}

func (p *parser) readLabels() {
	p.readTypeRows(labelsSection, "type label", func(t int) {
		label := string(p.Words[1])
		if !labelWord.MatchString(label) {
			p.Fail("type label %.40q starts with a digit or *; start it with a letter", label)
		}
		if other, ok := p.labels[label]; ok {
			p.Fail("type label %.40q already names type %d; give each type its own", label, other)
		}
		p.labels[label] = t
	})
	if p.Err == nil {
		p.file.Names = make([]string, p.file.Types)
		for label, t := range p.labels {
			p.file.Names[t-1] = label
		}
	}
}

func (p *parser) readMasses() {
	masses := map[int]float64{}
	p.readTypeRows(massesSection, "type mass", func(t int) {
		masses[t] = p.Number(1, "mass")
		p.FailIf(valid.Mass(masses[t]))
	})
	for t := range len(masses) {
		p.file.Mass = append(p.file.Mass, masses[t+1])
	}
}

func (p *parser) readPairs(section string) {
	f := &p.file
	if p.sections[pairSection] != 0 && p.sections[pairIJSection] != 0 {
		p.Fail("the file has both %s and %s; keep one", pairSection, pairIJSection)
	}
	count, typeColumns, layout := int64(f.Types), 1, "type"
	if section == pairIJSection {
		count, typeColumns, layout = count*(count+1)/2, 2, "type type"
	}
	f.PairStyle = p.style()
	lennardJones := lennardJonesStyle.MatchString(f.PairStyle)
	lo, hi := typeColumns, math.MaxInt
	if lennardJones {
		lo, hi, layout = typeColumns+2, typeColumns+3, layout+" epsilon sigma [cutoff]"
	}

	lines := map[[2]int]int{}
	p.readRows(section, "atom types", count, func() {
		if !p.hasColumns(section, layout, lo, hi) {
			return
		}
		i, j := p.atomType(0), p.atomType(typeColumns-1)
		i, j = min(i, j), max(i, j)
		if line := lines[[2]int{i, j}]; line != 0 {
			p.Fail("the pair of types %d and %d is already on line %d; give each pair one row", i, j, line)
		}
		lines[[2]int{i, j}] = p.Line
		if lennardJones {
			f.Pairs = append(f.Pairs, p.pair(i, j, typeColumns))
		}
	})
	slices.SortFunc(f.Pairs, func(a, b snapshot.Pair) int { return cmp.Or(a.I-b.I, a.J-b.J) })
}

// pair parses the Lennard-Jones coefficients that start at the given word.
func (p *parser) pair(i, j, word int) snapshot.Pair {
	pair := snapshot.Pair{I: i, J: j, Epsilon: p.Number(word, "epsilon"), Sigma: p.Number(word+1, "sigma")}
	if len(p.Words) > word+2 {
		// To LAMMPS a cutoff of 0 is no interaction; in a snapshot it is the default.
		if pair.Cutoff = p.Number(word+2, "cutoff"); pair.Cutoff == 0 {
			p.Fail("the cutoff is 0; to switch a pair off, leave the cutoff out and set epsilon to 0")
		}
	}
	p.FailIf(checkPair(pair))
	return pair
}
