package datafile

import (
	"bytes"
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
	if p.StartsWithNumber() {
		return ""
	}
	phrase := p.Phrase()
	if i := slices.IndexFunc(headings, func(h string) bool { return strings.EqualFold(h, phrase) }); i >= 0 {
		return headings[i]
	}
	return ""
}

// readSections starts on a heading, and each section ends on the next one.
func (p *parser) readSections() {
	for p.Err == nil && len(p.Words) > 0 {
		section := p.heading()
		if line := p.sections[section]; line != 0 {
			p.Fail("there is already a section %s on line %d; keep one", section, line)
		}
		p.sections[section] = p.Line

		switch section {
		case "":
			p.Fail("%.60q is not a section of a LAMMPS data file; start a remark with #", p.Phrase())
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
			if p.NextContent() && p.heading() == "" {
				p.FailAt(p.sections[section], "the file has a section %s, but only atom style atomic is supported, which has none", section)
			}
		}
	}
	if p.sections[atomsSection] == 0 {
		p.Fail("the file ends without an Atoms section")
	}
}

// readRows calls row on each of the count rows that the header keyword implies
// for a section, and moves to the line after them.
func (p *parser) readRows(section, keyword string, count int64, row func()) {
	for i := range count {
		if !p.NextContent() || p.heading() != "" {
			p.Fail("%s ends after %d of the %d rows that %q on line %d calls for; correct the count or restore the rows",
				section, i, count, keyword, p.keywords[keyword])
			return
		}
		row()
	}
	if !p.NextContent() || !p.StartsWithNumber() {
		return
	}
	if p.keyword() != "" {
		p.Fail("%.60q belongs in the header; move it before the first section", p.Phrase())
	}
	p.Fail("%s has more than the %d rows that %q on line %d calls for; correct the count or remove the rows",
		section, count, keyword, p.keywords[keyword])
}

// hasColumns reports whether the row has from lo to hi words, and fails if not.
func (p *parser) hasColumns(section, layout string, lo, hi int) bool {
	if n := len(p.Words); n < lo || n > hi {
		p.Fail("a row of %s must be %q, not %.60q", section, layout, p.Phrase())
		return false
	}
	return true
}

// style returns the first word of the comment in lower case.
func (p *parser) style() string {
	if words := bytes.Fields(p.Comment); len(words) > 0 {
		return strings.ToLower(string(words[0]))
	}
	return ""
}
