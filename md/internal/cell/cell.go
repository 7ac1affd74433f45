package cell

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/weft-hpc/weft/md/snapshot"
)

// leastSine is how far an edge must stand out of the line or plane of those
// before it, so that rounding does not pass for a volume.
const leastSine = 1e-12

// Edges returns the three edges of the box from s.Lo.
func Edges(s *snapshot.Snapshot) [3][3]float64 {
	return [3][3]float64{
		{s.Hi[0] - s.Lo[0], 0, 0},
		{s.Tilt[0], s.Hi[1] - s.Lo[1], 0},
		{s.Tilt[1], s.Tilt[2], s.Hi[2] - s.Lo[2]},
	}
}

// Place gives s the box with these edges from origin, and rotates the box and the
// atoms about origin until the first edge is along x and the second in the xy
// plane. A box that is already so changes no bit of the atoms.
//
// No rotation makes left-handed edges right-handed, and a reflection would give
// the mirror image. So such a box is described from the far end of its third edge.
func Place(s *snapshot.Snapshot, origin [3]float64, edges [3][3]float64) error {
	a, b, c := vec(edges[0]), vec(edges[1]), vec(edges[2])
	corner := vec(origin)
	if triangular := a.X > 0 && a.Y == 0 && a.Z == 0 && b.Y > 0 && b.Z == 0 && c.Z != 0; !triangular {
		x := unit(a)
		normal := r3.Cross(x, unit(b))
		z := unit(normal)
		if !(r3.Norm(normal) > leastSine && math.Abs(r3.Dot(z, unit(c))) > leastSine) {
			return errors.New("the edges of the box enclose no volume; give three that do not lie in one plane")
		}
		y := r3.Cross(z, x)
		turn := func(v r3.Vec) r3.Vec { return r3.Vec{X: r3.Dot(x, v), Y: r3.Dot(y, v), Z: r3.Dot(z, v)} }
		a, b, c = turn(a), turn(b), turn(c)
		b.X, c.X, c.Y = tilt(b.X, b), tilt(c.X, c), tilt(c.Y, c)
		pivot := corner
		if s.Flat {
			pivot.Z = 0 // so that turning the plane over leaves it at z = 0
		}
		move := func(p r3.Vec) r3.Vec { return r3.Add(pivot, turn(r3.Sub(p, pivot))) }
		corner = move(corner)
		for i, p := range s.Position {
			s.Position[i] = array(move(vec(p)))
		}
		for _, vectors := range [][][3]float64{s.Velocity, s.Force} {
			for i, v := range vectors {
				vectors[i] = array(turn(vec(v)))
			}
		}
	}
	if c.Z < 0 {
		corner, c = r3.Add(corner, c), r3.Sub(r3.Vec{}, c)
		for i := range s.Image {
			s.Image[i][2] = -s.Image[i][2]
		}
	}
	s.Lo, s.Hi = array(corner), array(r3.Add(corner, r3.Vec{X: a.X, Y: b.Y, Z: c.Z}))
	s.Tilt = [3]float64{b.X, c.X, c.Y}
	return nil
}

// tilt drops a component of an edge that is only the rounding of the rotation, so
// that a turned cuboid stays one.
func tilt(component float64, edge r3.Vec) float64 {
	if math.Abs(component) < 0x1p-49*r3.Norm(edge) {
		return 0
	}
	return component
}

// unit divides where [r3.Unit] multiplies, so that it is exact along an axis.
func unit(v r3.Vec) r3.Vec {
	n := r3.Norm(v)
	return r3.Vec{X: v.X / n, Y: v.Y / n, Z: v.Z / n}
}

func vec(v [3]float64) r3.Vec { return r3.Vec{X: v[0], Y: v[1], Z: v[2]} }

func array(v r3.Vec) [3]float64 { return [3]float64{v.X, v.Y, v.Z} }
