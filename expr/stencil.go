package expr

import "math"

// Shift returns the expression whose value at site x is that of e at x plus
// distance steps along an axis. It costs no pass of its own: each field in e is
// read at an offset, and beyond the grid's edge it follows its own boundary.
func Shift(e Expr, axis, distance int) Tensor {
	if axis < 0 || axis >= MaxDimensions {
		fail("cannot shift along axis %d", axis)
	}
	var by Offset
	by[axis] = distance
	return shift(e, by)
}

// At is a [Shift] along several axes at once: At(u, 1, -1) is u(x+1, y-1).
func At(e Expr, offset ...int) Tensor {
	if len(offset) > MaxDimensions {
		fail("an offset has up to %d directions, not %d", MaxDimensions, len(offset))
	}
	var by Offset
	copy(by[:], offset)
	return shift(e, by)
}

// maxOffset keeps sums of offsets and coordinates far from overflow.
const maxOffset = 1 << 40

func shift(e Expr, by Offset) Tensor {
	moved := map[*Read]*Read{}
	return rewrite(e, func(n *node) *node {
		if moved[n.read] == nil {
			read := *n.read
			for axis, distance := range by {
				if distance != 0 && axis >= read.Symbol.dimensions() {
					fail("cannot shift %v along axis %d: it has %d directions", read.Symbol, axis, read.Symbol.dimensions())
				}
				if read.Offset[axis] += distance; read.Offset[axis] < -maxOffset || read.Offset[axis] > maxOffset {
					fail("a shift by %d is out of range", distance)
				}
			}
			moved[n.read] = &read
		}
		return &node{op: opSymbol, read: moved[n.read], n: n.n, varies: true}
	})
}

// Tap is one term of a stencil.
type Tap struct {
	Offset Offset
	Weight float64
}

// Stencil returns the sum of e at the taps' offsets, times their weights.
func Stencil(e Expr, taps ...Tap) Tensor {
	// Taps of one weight are added first, so they share a multiplication.
	var weights []float64
	groups := map[float64]Expr{}
	for _, tap := range taps {
		if math.IsNaN(tap.Weight) {
			fail("a tap's weight is NaN")
		}
		if groups[tap.Weight] == nil {
			weights, groups[tap.Weight] = append(weights, tap.Weight), Const(0)
		}
		groups[tap.Weight] = Add(groups[tap.Weight], shift(e, tap.Offset))
	}
	sum := Scale(0, e)
	for _, weight := range weights {
		sum = Add(sum, Scale(weight, groups[weight]))
	}
	return sum
}

// Neighbours returns the sum of e over the nearest sites in every direction.
func Neighbours(e Expr) Tensor { return nearest(e, 0) }

// Laplacian returns the sum over directions of e(x+1) - 2e(x) + e(x-1).
func Laplacian(e Expr) Tensor { return nearest(e, -2) }

func nearest(e Expr, centre float64) Tensor {
	reads := Reads(e)
	if len(reads) == 0 || reads[0].Symbol.dimensions() == 0 {
		fail("only an expression in the fields of a grid has neighbours")
	}
	dimensions := reads[0].Symbol.dimensions()
	var taps []Tap
	for i := range 2 * dimensions {
		taps = append(taps, Tap{Weight: 1})
		taps[i].Offset[i/2] = 2*(i%2) - 1
	}
	return Stencil(e, append(taps, Tap{Weight: centre * float64(dimensions)})...)
}
