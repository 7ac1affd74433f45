package figure

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/weft-hpc/weft/md/internal/cell"
	"github.com/weft-hpc/weft/md/internal/valid"
	"github.com/weft-hpc/weft/md/snapshot"
)

// long is how many times the other two an edge must be, to be seen from the side.
const long = 1.7

// A view is an orthographic projection, which depends only on the box. In what it
// gives, X is to the right, Y is up, and Z is towards the viewer.
type view struct {
	s                  *snapshot.Snapshot
	edges              [3][3]float64
	right, up, towards r3.Vec
	// bounds holds the projected box.
	bounds r3.Box
}

func newView(s *snapshot.Snapshot) view {
	v := view{s: s, edges: cell.Edges(s)}
	x, y, z := v.edges[0][0], v.edges[1][1], v.edges[2][2]
	switch {
	case s.Flat:
		v.right, v.up = r3.Vec{X: 1}, r3.Vec{Y: 1}
	case z > long*max(x, y):
		v.right, v.up = r3.Vec{Z: 1}, r3.Vec{X: 1}
	case y > long*max(x, z):
		v.right, v.up = r3.Vec{Y: 1}, r3.Vec{Z: 1}
	case x > long*max(y, z):
		v.right, v.up = r3.Vec{X: 1}, r3.Vec{Z: 1}
	default:
		const turn, rise = 0.42, 0.33 // radians
		v.right = r3.Vec{X: math.Cos(turn), Y: math.Sin(turn)}
		v.up = r3.Rotate(r3.Vec{Z: 1}, -rise, v.right)
	}
	v.towards = r3.Cross(v.right, v.up)
	for corner := range 8 {
		v.bounds = include(v.bounds, v.corner(corner))
	}
	return v
}

func include(b r3.Box, p r3.Vec) r3.Box {
	return r3.Box{
		Min: r3.Vec{X: min(b.Min.X, p.X), Y: min(b.Min.Y, p.Y), Z: min(b.Min.Z, p.Z)},
		Max: r3.Vec{X: max(b.Max.X, p.X), Y: max(b.Max.Y, p.Y), Z: max(b.Max.Z, p.Z)},
	}
}

func (v view) wide() bool { return v.bounds.Size().X > long*v.bounds.Size().Y }

// project takes a point relative to the box's origin, or a direction.
func (v view) project(p [3]float64) r3.Vec {
	q := r3.Vec{X: p[0], Y: p[1], Z: p[2]}
	return r3.Vec{X: r3.Dot(q, v.right), Y: r3.Dot(q, v.up), Z: r3.Dot(q, v.towards)}
}

// corner returns the sum of the edges whose bits are set.
func (v view) corner(bits int) (p r3.Vec) {
	for axis, edge := range v.edges {
		if bits>>axis&1 == 1 && (axis < 2 || !v.s.Flat) {
			p = r3.Add(p, v.project(edge))
		}
	}
	return p
}

// faces reports whether the viewer sees the outside of a face: the one across an axis,
// at its near or its far end.
func (v view) faces(axis int, far bool) bool {
	normal := r3.Cross(v.project(v.edges[(axis+1)%3]), v.project(v.edges[(axis+2)%3]))
	return normal.Z == 0 || normal.Z > 0 == far
}

// atom returns where an atom is seen, after wrapping it into the box. It reports false
// for one that is nowhere.
func (v view) atom(i int) (r3.Vec, bool) {
	s := v.s
	var p [3]float64
	for axis := range p {
		p[axis] = s.Position[i][axis] - s.Lo[axis]
	}
	// rest is p without the edges that have been accounted for.
	rest := p
	for axis := 2; axis >= 0; axis-- {
		share := rest[axis] / v.edges[axis][axis]
		for c, component := range v.edges[axis] {
			if rest[c] -= share * component; !s.Open[axis] {
				// Rounding must not send a crystal's first plane to the far side.
				p[c] -= math.Floor(share+1e-9) * component
			}
		}
	}
	if s.Flat {
		p[2] = 0
	}
	seen := v.project(p)
	return seen, valid.Finite(r3.Norm2(seen))
}
