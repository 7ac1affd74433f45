package cell

import (
	"math"

	"github.com/weft-hpc/weft/comms"
)

// Layout is a periodic box cut into the domains of a grid of ranks.
type Layout struct {
	Lo, Hi [3]float64
	Grid   comms.Cartesian
}

// cut returns the lower edge of domain k on an axis. Outside the grid, k names
// a periodic image.
func (l *Layout) cut(axis, k int) float64 {
	n := l.Grid[axis]
	if k == n {
		return l.Hi[axis]
	}
	return l.Lo[axis] + (l.Hi[axis]-l.Lo[axis])*float64(k)/float64(n)
}

// Wrap moves x into the box and adds the box lengths that it took off to image.
// It reports false if x is not finite or the count would not fit 32 bits.
func (l *Layout) Wrap(x, image []float64) bool {
	for axis, lo := range l.Lo {
		hi := l.Hi[axis]
		if lo <= x[axis] && x[axis] < hi {
			continue
		}
		turns := math.Floor((x[axis] - lo) / (hi - lo))
		inside := x[axis] - turns*(hi-lo)
		if inside >= hi { // by rounding
			inside, turns = lo, turns+1
		}
		x[axis], image[axis] = max(lo, inside), image[axis]+turns
		if !(math.Abs(image[axis]) <= math.MaxInt32) {
			return false
		}
	}
	return true
}

// slab returns the domain on an axis that holds x, which lies in the box.
func (l *Layout) slab(axis int, x float64) int {
	n := l.Grid[axis]
	if n == 1 {
		return 0
	}
	k := min(n-1, int((x-l.Lo[axis])/(l.Hi[axis]-l.Lo[axis])*float64(n)))
	for x < l.cut(axis, k) {
		k--
	}
	for x >= l.cut(axis, k+1) {
		k++
	}
	return k
}

// Owner returns the rank that holds x, which lies in the box.
func (l *Layout) Owner(x []float64) int {
	return l.Grid.Rank([]int{l.slab(0, x[0]), l.slab(1, x[1]), l.slab(2, x[2])})
}

// Domain is the part of the box that a rank holds, or a periodic image of it.
type Domain struct {
	layout *Layout
	coords [3]int
	lo, hi [3]float64
}

// Domain returns a rank's domain.
func (l *Layout) Domain(rank int) Domain { return l.domainAt([3]int(l.Grid.Coords(rank))) }

func (l *Layout) domainAt(coords [3]int) Domain {
	d := Domain{layout: l, coords: coords}
	for axis, k := range coords {
		d.lo[axis], d.hi[axis] = l.cut(axis, k), l.cut(axis, k+1)
	}
	return d
}

// beside returns the domain at sign*step from d.
func (d *Domain) beside(step [3]int, sign int) Domain {
	for axis := range step {
		step[axis] = d.coords[axis] + sign*step[axis]
	}
	return d.layout.domainAt(step)
}

func (d *Domain) rank() int { return d.layout.Grid.Rank(d.coords[:]) }

func (d *Domain) centre(axis int) float64 { return (d.lo[axis] + d.hi[axis]) / 2 }

func (d *Domain) edge(axis int) float64 { return d.hi[axis] - d.lo[axis] }

// gap returns the distance between two intervals.
func gap(lo1, hi1, lo2, hi2 float64) float64 {
	switch {
	case lo2 > hi1:
		return lo2 - hi1
	case lo1 > hi2:
		return lo1 - hi2
	}
	return 0
}
