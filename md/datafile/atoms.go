package datafile

import (
	"slices"
	"strings"

	"github.com/weft-hpc/weft/md/internal/ids"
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
		p.Fail("the atom style is %.40s; %s", p.style(), atomicLayout)
	}
	f := &p.file
	p.atomRows.IDs, f.Type, f.Position = []int64{}, []int32{}, [][3]float64{}
	columns, room := 0, p.keep.Room(p.atoms)
	p.readRows(atomsSection, "atoms", int64(p.atoms), func() {
		switch n := len(p.Words); {
		case columns == 0 && (n == 5 || n == 8):
			columns = n
			if n == 8 {
				f.Image = [][3]int32{}
			}
		case columns == 0:
			p.Fail("the row has %d columns%s; %s", n, likelyStyle(n), atomicLayout)
			return
		case n != columns:
			p.Fail("the row has %d columns, but the first row of Atoms has %d; give every row the same", n, columns)
			return
		}
		id, atomType, position := p.ID(0), p.atomType(1), p.Vector(2, "coordinate")
		if f.Flat && position[2] != 0 {
			p.Fail("z is %g, but the title says that the system is flat; set z to 0, or change the title", position[2])
		}
		var image [3]int32
		if columns == 8 {
			image = [3]int32{p.ImageFlag(5), p.ImageFlag(6), p.ImageFlag(7)}
		}
		if p.sample != nil {
			p.sample.Add(id, p.atoms)
		}
		if !p.keep.Has(id) {
			return
		}
		p.atomRows.Add(id, p.Line, room)
		f.Type = ids.Push(f.Type, int32(atomType), room)
		f.Position = ids.Push(f.Position, position, room)
		if columns == 8 {
			f.Image = ids.Push(f.Image, image, room)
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
	p.velocityRows.Expected = p.atomRows.IDs
	f := &p.file
	f.Velocity = make([][3]float64, 0, len(p.atomRows.IDs))
	room := p.keep.Room(p.atoms)
	p.readRows(velocitiesSection, "atoms", int64(p.atoms), func() {
		if !p.hasColumns(velocitiesSection, "id vx vy vz", 4, 4) {
			return
		}
		if id, velocity := p.ID(0), p.Vector(1, "velocity"); p.keep.Has(id) {
			p.velocityRows.Add(id, p.Line, room)
			f.Velocity = ids.Push(f.Velocity, velocity, room)
		}
	})
}
