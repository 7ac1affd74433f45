package xyz

import "github.com/weft-hpc/weft/md/internal/ids"

// readAtoms reads the rows of a frame, and moves to the line after them.
func (p *parser) readAtoms(count, countLine int) {
	s, l := &p.frame, &p.layout
	// An empty share has empty slices where the others have full ones.
	p.rows.IDs, s.Type, s.Position = []int64{}, []int32{}, [][3]float64{}
	velocity := l.velocity
	if l.momentum != nil {
		velocity = l.momentum
	}
	if velocity != nil {
		s.Velocity = [][3]float64{}
	}
	if l.force != nil {
		s.Force = [][3]float64{}
	}
	if l.image != nil {
		s.Image = [][3]int32{}
	}

	room := p.keep.Room(count)
	for row := range count {
		if !p.NextContent() {
			p.Fail("the frame ends after %d of the %d atoms that line %d calls for; correct the count, or choose an earlier frame", row, count, countLine)
		}
		if p.Err != nil || !p.checkRow(row, count, countLine) {
			return
		}
		id := int64(row + 1)
		if l.id != nil {
			id = p.ID(l.id[0])
		}
		kind, x, v, f := p.kind(), p.vector(l.position, "coordinate"), p.vector(velocity, "velocity"), p.vector(l.force, "force")
		var image [3]int32
		for axis, word := range l.image {
			image[axis] = p.ImageFlag(word)
		}
		if s.Flat && (x[2] != 0 || v[2] != 0) {
			p.Fail("the atom leaves the plane z = 0, but the frame has dimension=2; set z and vz to 0, or remove the key")
		}
		if p.sample != nil {
			p.sample.Add(id, count)
		}
		if !p.keep.Has(id) {
			continue
		}
		p.rows.Add(id, p.Line, room)
		s.Type, s.Position = ids.Push(s.Type, kind, room), ids.Push(s.Position, x, room)
		if s.Velocity != nil {
			s.Velocity = ids.Push(s.Velocity, v, room)
		}
		if s.Force != nil {
			s.Force = ids.Push(s.Force, f, room)
		}
		if s.Image != nil {
			s.Image = ids.Push(s.Image, image, room)
		}
	}
	if p.NextContent() && !p.isCount() {
		p.failAfterFrame(count, countLine)
	}
}

// checkRow reports whether the row has all its columns, and refuses charges and bonds.
func (p *parser) checkRow(row, count, countLine int) bool {
	l := &p.layout
	if n := len(p.Words); n < l.width || n > l.width && p.Words[l.width][0] != '#' {
		switch {
		case p.isCount():
			p.Fail("another frame starts after %d of the %d atoms that line %d calls for; correct the count or restore the rows", row, count, countLine)
		case l.named:
			p.Fail("the row has %d columns, but Properties on line %d calls for %d", n, p.headerLine, l.width)
		default:
			p.Fail("the row has %d columns, not species, x, y and z; name them on line %d, like Properties=species:S:1:pos:R:3:velo:R:3", n, p.headerLine)
		}
		return false
	}
	for _, c := range l.foreign {
		for _, word := range p.Words[c.first : c.first+c.width] {
			if !nothing(word) {
				p.Fail("the file has %s (%.40s in the column %s), which are not supported; remove the column to run without them", foreign[c.name], word, c.name)
			}
		}
	}
	return true
}

// vector parses the words at these places, if there are any.
func (p *parser) vector(places []int, what string) (v [3]float64) {
	for axis, word := range places {
		v[axis] = p.Number(word, what)
	}
	return v
}
