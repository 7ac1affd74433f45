package datafile

import (
	"math"
	"slices"
	"strings"
)

// foreignStyles tells an atom style in the comment on Atoms from a remark.
var foreignStyles = []string{
	"amoeba", "angle", "apip", "body", "bond", "bpm", "charge", "dielectric", "dipole", "dpd", "edpd",
	"electron", "ellipsoid", "full", "hybrid", "line", "mdpd", "meso", "molecular", "oxdna", "peri", "rheo",
	"smd", "sph", "sphere", "spin", "tdpd", "template", "tri", "wavepacket",
}

const atomicLayout = `only atom style atomic is supported, with rows "id type x y z" and optionally three image flags`

func (p *parser) readAtoms() {
	if style, _, _ := strings.Cut(p.style(), "/"); slices.Contains(foreignStyles, style) {
		p.fail("the atom style is %.40s; %s", p.style(), atomicLayout)
	}
	f := &p.file
	columns := 0
	p.readRows(atomsSection, "atoms", int64(p.atoms), func() {
		switch n := len(p.words); {
		case columns == 0 && (n == 5 || n == 8):
			columns = n
		case columns == 0:
			p.fail("the row has %d columns%s; %s", n, likelyStyle(n), atomicLayout)
			return
		case n != columns:
			p.fail("the row has %d columns, but the first row of Atoms has %d; give every row the same", n, columns)
			return
		}
		p.atomRows.add(p.id(), p.line, p.atoms)
		f.Type = push(f.Type, int32(p.atomType(1)), p.atoms)
		f.Position = push(f.Position, p.vector(2, "coordinate"), p.atoms)
		if columns == 8 {
			f.Image = push(f.Image, [3]int32{p.imageFlag(5), p.imageFlag(6), p.imageFlag(7)}, p.atoms)
		}
	})
}

func likelyStyle(columns int) string {
	switch columns {
	case 6, 9:
		return ", as with charges or molecule ids (atom style charge or molecular)"
	case 7, 10:
		return ", as with charges and molecule ids (atom style full)"
	}
	return ""
}

func (p *parser) readVelocities() {
	// Programs list velocities in the order of the atoms, so share those ids
	// until a row differs.
	p.velocityRows.expected = p.atomRows.ids
	f := &p.file
	f.Velocity = make([][3]float64, 0, len(p.atomRows.ids))
	p.readRows(velocitiesSection, "atoms", int64(p.atoms), func() {
		if p.hasColumns(velocitiesSection, "id vx vy vz", 4, 4) {
			p.velocityRows.add(p.id(), p.line, p.atoms)
			f.Velocity = push(f.Velocity, p.vector(1, "velocity"), p.atoms)
		}
	})
}

func (p *parser) id() int64 { return p.integer(0, "atom id", 1, math.MaxInt64) }

func (p *parser) imageFlag(i int) int32 {
	return int32(p.integer(i, "image flag", math.MinInt32, math.MaxInt32))
}

// push appends to a slice that the header says will reach the length total.
// The capacities are ..., total/256, total/16, total. So a false total reserves
// at most 16 times what has been read, and a true one leaves no spare capacity
// and a fifteenth of the result as garbage.
func push[T any](s []T, v T, total int) []T {
	if len(s) == cap(s) {
		for total/16 > len(s) {
			total /= 16
		}
		s = append(make([]T, 0, total), s...)
	}
	return append(s, v)
}
