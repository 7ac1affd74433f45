package datafile

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/weft-hpc/weft/md/internal/cell"
	"github.com/weft-hpc/weft/md/internal/scan"
	"github.com/weft-hpc/weft/md/internal/valid"
)

const (
	tiltKeyword   = "xy xz yz"
	originKeyword = "abc origin"

	// A data file has no place for the boundaries, so Weft keeps them in its title.
	ownTitle   = "LAMMPS data file written by Weft"
	flatRemark = ", dimension = 2"
)

var (
	boundsKeywords   = []string{"xlo xhi", "ylo yhi", "zlo zhi"}
	countKeywords    = []string{"atoms", "atom types"}
	edgeKeywords     = []string{"avec", "bvec", "cvec"}
	generalKeywords  = append(slices.Clip(edgeKeywords), originKeyword)
	requiredKeywords = slices.Concat(countKeywords, boundsKeywords, edgeKeywords)
	// foreignKeywords count things that atom style atomic does not have.
	foreignKeywords = []string{
		"bonds", "angles", "dihedrals", "impropers",
		"bond types", "angle types", "dihedral types", "improper types",
		"extra bond per atom", "extra angle per atom", "extra dihedral per atom",
		"extra improper per atom", "extra special per atom",
		"ellipsoids", "lines", "triangles", "bodies", "crossterms",
	}
	headerKeywords = slices.Concat(requiredKeywords, []string{tiltKeyword, originKeyword}, foreignKeywords)

	unitsInTitle    = regexp.MustCompile(`(?i)\bunits[\s\pZ]*=[\s\pZ]*(\w+)`)
	boundaryInTitle = regexp.MustCompile(`, boundary = ([pf]) ([pf]) ([pf])\b`)
)

// readHeader reads up to the heading of the first section, which it leaves as
// the current line.
func (p *parser) readHeader() {
	if !p.Next() {
		p.Fail("the file is empty")
		return
	}
	p.readTitle()
	first := bytes.Clone(p.Text)
	// A blank line or a comment may have pushed the title down.
	titleDue := len(p.Words) == 0
	for p.NextContent() && p.heading() == "" {
		switch keyword := p.keyword(); {
		case keyword != "":
			p.readKeyword(keyword)
		case titleDue && !p.StartsWithNumber() && !strings.Contains(strings.ToLower(p.Phrase()), tiltKeyword):
			p.readTitle()
		default:
			p.Fail("%.60q is neither a header line nor a section of a LAMMPS data file; start a remark with #", p.Phrase())
		}
		titleDue = false
	}
	p.readUntitled(first)
	box := boundsKeywords
	if general := p.firstOf(generalKeywords); general != "" {
		box = edgeKeywords
		if other := p.firstOf(append([]string{tiltKeyword}, boundsKeywords...)); other != "" {
			p.FailAt(p.keywords[general], "%q and %q on line %d give the box in two ways; keep one", general, other, p.keywords[other])
		}
	}
	for _, keyword := range slices.Concat(countKeywords, box) {
		if p.keywords[keyword] == 0 {
			p.Fail("the header has no %q line; add one before the first section", keyword)
		}
	}
}

// firstOf returns the first of the keywords that the header has, or "".
func (p *parser) firstOf(keywords []string) string {
	if i := slices.IndexFunc(keywords, func(k string) bool { return p.keywords[k] != 0 }); i >= 0 {
		return keywords[i]
	}
	return ""
}

// placeGeneralBox rotates a general triclinic box and its atoms.
func (p *parser) placeGeneralBox() {
	if line := p.keywords[edgeKeywords[0]]; line != 0 {
		if err := cmp.Or(cell.Place(&p.file, p.general[3], [3][3]float64(p.general[:3])), valid.Box(&p.file)); err != nil {
			p.FailAt(line, "%w", err)
		}
	}
}

func (p *parser) readTitle() {
	if m := unitsInTitle.FindSubmatch(p.Text); m != nil {
		p.file.Units = strings.ToLower(string(m[1]))
	}
	title := strings.ToLower(strings.Join(strings.Fields(string(p.Text)), " "))
	if m := boundaryInTitle.FindStringSubmatch(title); m != nil && strings.Contains(title, strings.ToLower(ownTitle)) {
		p.file.Open = [3]bool{m[1] == "f", m[2] == "f", m[3] == "f"}
		p.file.Flat = p.file.Open[2] && strings.Contains(title, flatRemark)
	}
}

// readUntitled handles a first line that looks like a header line. LAMMPS
// always skips that line. It counts here if the file makes no sense without
// it, and is refused if the file makes sense both ways.
func (p *parser) readUntitled(first []byte) {
	line, words := p.Line, p.Words
	defer func() { p.Line, p.Words = line, words }()
	content, _, _ := bytes.Cut(first, []byte{'#'})
	p.Line, p.Words = 1, scan.AppendWords(nil, content)

	switch keyword := p.keyword(); {
	case keyword == "" || p.keywords[keyword] != 0:
	case slices.Contains(requiredKeywords, keyword):
		p.readKeyword(keyword)
	case slices.ContainsFunc(p.Words[:valueCount(keyword)], func(w []byte) bool { return len(bytes.Trim(w, "+-0.")) > 0 }):
		p.Fail("%.60q may be the title, which LAMMPS skips, or a header line; put a title above it, or # before it", p.Phrase())
	}
}

// keyword returns the header keyword of the current line, or "".
func (p *parser) keyword() string {
	if len(p.Words) == 0 {
		return ""
	}
	phrase := strings.ToLower(p.Phrase())
	for _, keyword := range headerKeywords {
		values, ok := strings.CutSuffix(phrase, " "+keyword)
		// A title such as "Argon atoms" is not a count.
		if n := valueCount(keyword); ok && strings.Count(values, " ")+1 == n && (n > 1 || p.StartsWithNumber()) {
			return keyword
		}
	}
	return ""
}

// valueCount returns how many numbers stand before a header keyword.
func valueCount(keyword string) int {
	switch {
	case slices.Contains(boundsKeywords, keyword):
		return 2
	case keyword == tiltKeyword || slices.Contains(generalKeywords, keyword):
		return 3
	}
	return 1
}

func (p *parser) readKeyword(keyword string) {
	if line := p.keywords[keyword]; line != 0 {
		p.Fail("%q is already on line %d; keep one", keyword, line)
	}
	p.keywords[keyword] = p.Line

	f := &p.file
	switch axis := slices.Index(boundsKeywords, keyword); {
	case keyword == "atoms":
		p.atoms = int(p.Integer(0, "the atom count", 1, valid.MaxAtoms))
	case keyword == "atom types":
		f.Types = int(p.Integer(0, "the type count", 1, valid.MaxTypes))
	case axis >= 0:
		f.Lo[axis], f.Hi[axis] = p.Number(0, "box bound"), p.Number(1, "box bound")
		p.FailIf(valid.Bounds(axis, f.Lo[axis], f.Hi[axis]))
	case keyword == tiltKeyword:
		f.Tilt = p.Vector(0, "tilt factor")
	case slices.Contains(generalKeywords, keyword):
		p.general[slices.Index(generalKeywords, keyword)] = p.Vector(0, "box component")
	case p.Number(0, "the count") != 0:
		p.Fail("the file has %.60s, but only atom style atomic is supported, which has none", p.Phrase())
	}
}
