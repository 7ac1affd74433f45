package xyz

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft-hpc/weft/md/internal/scan"
)

const maxColumns = 1 << 20

// foreign holds the names of columns and keys that a snapshot has no place for.
var foreign = map[string]string{
	"charge": "charges", "charges": "charges", "initial_charges": "charges", "q": "charges",
	"total_charge": "charges", "partial_charges": "charges",
	"bonds": "bonds", "bond": "bonds", "connectivity": "bonds",
	"angles": "bond angles", "dihedrals": "dihedrals", "impropers": "impropers",
}

// nothing reports whether a word stands for no charge or no bond.
func nothing(word []byte) bool {
	x, err := scan.Float(word)
	return err == nil && x == 0 || string(word) == "_"
}

// A property is a run of columns.
type property struct {
	name         string
	kind         byte // s, i, r or l
	first, width int
}

// A layout tells where each quantity is in a row. Each field has the places of the
// quantity's words, or is nil.
type layout struct {
	width int
	named bool // by a Properties key

	id, atomType, species, atomicNumber, mass  []int
	position, velocity, momentum, force, image []int

	typeIsName bool
	foreign    []property
}

func (p *parser) readProperties() {
	l := &p.layout
	text, named := p.value("properties")
	if l.named = named; !named {
		text = "species:S:1:pos:R:3"
	}
	fields := strings.Split(strings.TrimSuffix(strings.ToLower(text), ":"), ":")
	properties := map[string]property{}
	for triple := range slices.Chunk(fields, 3) {
		width, err := strconv.Atoi(strings.TrimSpace(triple[len(triple)-1]))
		if len(triple) < 3 || err != nil || width < 1 || len(triple[1]) != 1 || !strings.Contains("sirl", triple[1]) {
			p.Fail("%.60q in Properties is not a name, one of S, I, R and L, and a count; write it like pos:R:3", strings.Join(triple, ":"))
			return
		}
		if width > maxColumns-l.width {
			p.Fail("Properties has more than %d columns", maxColumns)
			return
		}
		c := property{strings.TrimSpace(triple[0]), triple[1][0], l.width, width}
		l.width += width
		if foreign[c.name] != "" {
			l.foreign = append(l.foreign, c)
		}
		// Z is the atomic number, and z a coordinate.
		if c.name == "z" && c.kind == 'i' {
			c.name = "numbers"
		}
		if _, twice := properties[c.name]; twice {
			p.Fail("Properties has %.40s twice; keep one", c.name)
		}
		properties[c.name] = c
	}

	// find takes the first of the names that is there. The parts of a vector may be
	// properties of their own, as in "vx vy vz".
	find := func(width int, names ...string) []int {
		for _, name := range names {
			var places []int
			found := 0
			for part := range strings.FieldsSeq(name) {
				found += properties[part].width
				for i := range min(properties[part].width, width) {
					places = append(places, properties[part].first+i)
				}
			}
			if found == width {
				return places
			}
			if found > 0 {
				p.Fail("%s has %d columns in Properties; it must have %d", name, found, width)
			}
		}
		return nil
	}
	l.id = find(1, "id")
	l.atomType = find(1, "type")
	l.typeIsName = properties["type"].kind == 's'
	l.species = find(1, "species", "element", "symbols", "atom_types")
	l.atomicNumber = find(1, "numbers")
	l.mass = find(1, "masses", "mass")
	l.position = find(3, "pos", "positions", "position", "x y z")
	l.momentum = find(3, "momenta", "momentum")
	l.force = find(3, "forces", "force", "fx fy fz")
	l.image = find(3, "image", "images", "ix iy iz", "travel", "map_shift")
	if l.position == nil {
		p.Fail("Properties has no positions; add pos:R:3")
	}

	// Two sets of velocities may disagree, as when ASE has moved on from a file's velo.
	given := ""
	if l.momentum != nil {
		given = "momenta"
	}
	for _, name := range []string{"velo", "vel", "velocities", "velocity", "vx vy vz"} {
		if places := find(3, name); places != nil {
			if given != "" {
				p.Fail("Properties has both %s and %s; keep the one that is current, and rename the other", given, name)
			}
			l.velocity, given = places, name
		}
	}
}
