package cell

import "math"

// Box is lattice.Box.
//
// The particles of a tilted box are kept in the upright brick from Lo to Hi, which
// tiles space just as well. So domains, columns and clusters are never tilted: only
// a periodic image is offset along the axes before its own.
type Box struct {
	Lo, Hi, Tilt [3]float64
	Open         [3]bool
	Flat         bool
}

func (b *Box) period(axis int) float64 { return b.Hi[axis] - b.Lo[axis] }

// Edge returns the vector from the box to its next image on an axis.
func (b *Box) Edge(axis int) [3]float64 {
	return [3][3]float64{{b.period(0)}, {b.Tilt[0], b.period(1)}, {b.Tilt[1], b.Tilt[2], b.period(2)}}[axis]
}

// turn moves x back by so many edges of an axis, and counts them in image.
func (b *Box) turn(x, image []float64, axis int, turns float64) {
	for c, length := range b.Edge(axis) {
		x[c] -= turns * length
	}
	image[axis] += turns
}

// Wrap moves x into the brick and adds the edges that it took off to image. It
// reports false if x is not finite or lies beyond an open face, or if the count
// would not fit 32 bits.
func (b *Box) Wrap(x, image []float64) bool {
	for axis := 2; axis >= 0; axis-- {
		lo, hi := b.Lo[axis], b.Hi[axis]
		if lo <= x[axis] && x[axis] < hi || b.Open[axis] && x[axis] == hi {
			continue
		}
		if b.Open[axis] {
			return false
		}
		if b.turn(x, image, axis, math.Floor((x[axis]-lo)/(hi-lo))); x[axis] >= hi { // by rounding
			b.turn(x, image, axis, 1)
			x[axis] = lo
		}
		if x[axis] = max(lo, x[axis]); !(math.Abs(image[axis]) <= math.MaxInt32) {
			return false
		}
	}
	return true
}

// Lean moves x from the brick into the tilted box.
func (b *Box) Lean(x, image []float64) {
	var fraction [3]float64
	for axis := 2; axis >= 0 && b.Tilt != [3]float64{}; axis-- {
		start := b.Lo[axis]
		for later := axis + 1; later < 3; later++ {
			start += fraction[later] * b.Edge(later)[axis]
		}
		if fraction[axis] = (x[axis] - start) / b.period(axis); !b.Open[axis] {
			turns := math.Floor(fraction[axis])
			b.turn(x, image, axis, turns)
			fraction[axis] -= turns
		}
	}
}

// Escaped returns an open axis on which x lies outside the box, or -1.
func (b *Box) Escaped(x []float64) int {
	for axis, open := range b.Open {
		if open && (x[axis] < b.Lo[axis] || x[axis] > b.Hi[axis]) {
			return axis
		}
	}
	return -1
}

// axes returns the two axes of the plane of columns, and the one along them.
func (b *Box) axes() [3]int {
	if b.Flat {
		return [3]int{0, 2, 1}
	}
	return [3]int{0, 1, 2}
}

// upright returns a vector's components in the order of axes.
func upright[T int | float64](b *Box, v [3]T) [3]T {
	a := b.axes()
	return [3]T{v[a[0]], v[a[1]], v[a[2]]}
}
