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
	p.atomRows.ids, f.Type, f.Position = []int64{}, []int32{}, [][3]float64{}
	columns, room := 0, p.keep.room(p.atoms)
	p.readRows(atomsSection, "atoms", int64(p.atoms), func() {
		switch n := len(p.words); {
		case columns == 0 && (n == 5 || n == 8):
			columns = n
			if n == 8 {
				f.Image = [][3]int32{}
			}
		case columns == 0:
			p.fail("the row has %d columns%s; %s", n, likelyStyle(n), atomicLayout)
			return
		case n != columns:
			p.fail("the row has %d columns, but the first row of Atoms has %d; give every row the same", n, columns)
			return
		}
		id, atomType, position := p.id(), p.atomType(1), p.vector(2, "coordinate")
		var image [3]int32
		if columns == 8 {
			image = [3]int32{p.imageFlag(5), p.imageFlag(6), p.imageFlag(7)}
		}
		if p.sample != nil {
			p.sample.add(id, p.atoms)
		}
		if !p.keep.has(id) {
			return
		}
		p.atomRows.add(id, p.line, room)
		f.Type = push(f.Type, int32(atomType), room)
		f.Position = push(f.Position, position, room)
		if columns == 8 {
			f.Image = push(f.Image, image, room)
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
	room := p.keep.room(p.atoms)
	p.readRows(velocitiesSection, "atoms", int64(p.atoms), func() {
		if !p.hasColumns(velocitiesSection, "id vx vy vz", 4, 4) {
			return
		}
		if id, velocity := p.id(), p.vector(1, "velocity"); p.keep.has(id) {
			p.velocityRows.add(id, p.line, room)
			f.Velocity = push(f.Velocity, velocity, room)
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
// and a fifteenth of the result as garbage. Past total, which for a share is an
// estimate, the slice grows as append has it.
func push[T any](s []T, v T, total int) []T {
	if len(s) == cap(s) && len(s) < total {
		for total/16 > len(s) {
			total /= 16
		}
		s = append(make([]T, 0, total), s...)
	}
	return append(s, v)
}
