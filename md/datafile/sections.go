package datafile

import (
	"slices"
	"strings"
)

const (
	atomsSection      = "Atoms"
	velocitiesSection = "Velocities"
	massesSection     = "Masses"
	labelsSection     = "Atom Type Labels"
	pairSection       = "Pair Coeffs"
	pairIJSection     = "PairIJ Coeffs"
)

// headings includes the sections of other atom styles, to refuse them by name.
var headings = []string{
	atomsSection, velocitiesSection, massesSection, labelsSection, pairSection, pairIJSection,
	"Bonds", "Angles", "Dihedrals", "Impropers", "Ellipsoids", "Lines", "Triangles", "Bodies",
	"Bond Type Labels", "Angle Type Labels", "Dihedral Type Labels", "Improper Type Labels",
	"Bond Coeffs", "Angle Coeffs", "Dihedral Coeffs", "Improper Coeffs",
	"BondBond Coeffs", "BondAngle Coeffs", "MiddleBondTorsion Coeffs", "EndBondTorsion Coeffs",
	"AngleTorsion Coeffs", "AngleAngleTorsion Coeffs", "BondBond13 Coeffs", "AngleAngle Coeffs",
	"Charges", "Molecules", "CMAP",
}

// heading returns the section that the current line opens, or "".
func (p *parser) heading() string {
	if p.startsWithNumber() {
		return ""
	}
	phrase := p.phrase()
	if i := slices.IndexFunc(headings, func(h string) bool { return strings.EqualFold(h, phrase) }); i >= 0 {
		return headings[i]
	}
	return ""
}

// readSections starts on a heading, and each section ends on the next one.
func (p *parser) readSections() {
	for p.err == nil && len(p.words) > 0 {
		section := p.heading()
		if line := p.sections[section]; line != 0 {
			p.fail("there is already a section %s on line %d; keep one", section, line)
		}
		p.sections[section] = p.line

		switch section {
		case "":
			p.fail("%.60q is not a section of a LAMMPS data file; start a remark with #", p.phrase())
		case atomsSection:
			p.readAtoms()
			if p.sample != nil {
				return
			}
		case velocitiesSection:
			p.readVelocities()
		case massesSection:
			p.readMasses()
		case labelsSection:
			p.readLabels()
		case pairSection, pairIJSection:
			p.readPairs(section)
		default:
			if p.nextContent() && p.heading() == "" {
				p.failAt(p.sections[section], "the file has a section %s, but only atom style atomic is supported, which has none", section)
			}
		}
	}
	if p.sections[atomsSection] == 0 {
		p.fail("the file ends without an Atoms section")
	}
}

// readRows calls row on each of the count rows that the header keyword implies
// for a section, and moves to the line after them.
func (p *parser) readRows(section, keyword string, count int64, row func()) {
	for i := range count {
		if !p.nextContent() || p.heading() != "" {
			p.fail("%s ends after %d of the %d rows that %q on line %d calls for; correct the count or restore the rows",
				section, i, count, keyword, p.keywords[keyword])
			return
		}
		row()
	}
	if !p.nextContent() || !p.startsWithNumber() {
		return
	}
	if p.keyword() != "" {
		p.fail("%.60q belongs in the header; move it before the first section", p.phrase())
	}
	p.fail("%s has more than the %d rows that %q on line %d calls for; correct the count or remove the rows",
		section, count, keyword, p.keywords[keyword])
}

// hasColumns reports whether the row has from lo to hi words, and fails if not.
func (p *parser) hasColumns(section, layout string, lo, hi int) bool {
	if n := len(p.words); n < lo || n > hi {
		p.fail("a row of %s must be %q, not %.60q", section, layout, p.phrase())
		return false
	}
	return true
}
