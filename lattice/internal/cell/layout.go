package cell

import (
	"math"
	"slices"
	"sort"

	"github.com/weft-hpc/weft/comms"
)

// Layout is a box cut into the domains of a grid of ranks, by planes. Each rank has
// its own copy, and all move the cuts alike.
type Layout struct {
	Box
	Grid comms.Cartesian
	// Quantum, if not zero, is what the bounds, the tilts and all positions are
	// multiples of.
	Quantum float64
	cuts    [3][]float64 // from Lo to Hi
}

// NewLayout returns a box cut into equal domains. If exact, it lies on a grid so
// coarse that taking off an edge never rounds.
func NewLayout(box Box, grid comms.Cartesian, exact bool) *Layout {
	l := &Layout{Box: box, Grid: slices.Clone(grid)}
	if l.Open[2] = l.Open[2] || l.Flat; exact {
		l.Quantum = 0x1p-50 * powerAbove(l.extent())
	}
	for axis, n := range grid {
		l.Lo[axis], l.Hi[axis], l.Tilt[axis] = Round(box.Lo[axis], l.Quantum), Round(box.Hi[axis], l.Quantum), Round(box.Tilt[axis], l.Quantum)
		for k := range n {
			l.cuts[axis] = append(l.cuts[axis], l.Lo[axis]+l.period(axis)*float64(k)/float64(n))
		}
		l.cuts[axis] = append(l.cuts[axis], l.Hi[axis])
	}
	return l
}

// extent bounds the size of a coordinate in the box.
func (l *Layout) extent() float64 {
	return max(-slices.Min(l.Lo[:]), slices.Max(l.Hi[:])) + math.Abs(l.Tilt[0]) + math.Abs(l.Tilt[1]) + math.Abs(l.Tilt[2])
}

func (l *Layout) clone() *Layout {
	c := *l
	for axis := range c.cuts {
		c.cuts[axis] = slices.Clone(c.cuts[axis])
	}
	return &c
}

// image returns the domain in the grid that k stands for on an axis, and in which
// periodic image k lies.
func (l *Layout) image(axis, k int) (base int, turns float64) {
	n := l.Grid[axis]
	base = (k%n + n) % n
	return base, float64((k - base) / n)
}

// slab returns the domain on an axis that holds x, which lies in the box.
func (l *Layout) slab(axis int, x float64) int {
	cuts := l.cuts[axis][1:]
	return sort.Search(len(cuts)-1, func(k int) bool { return x < cuts[k] })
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
		base, _ := l.image(axis, k)
		offset := d.offset(axis, 0)
		d.lo[axis], d.hi[axis] = l.cuts[axis][base]+offset, l.cuts[axis][base+1]+offset
	}
	return d
}

// offset returns how far along an axis the domain's periodic image lies from the
// box, with each edge a multiple of quantum if that is not zero.
func (d *Domain) offset(axis int, quantum float64) (offset float64) {
	for along := axis; along < 3; along++ {
		_, turns := d.layout.image(along, d.coords[along])
		offset += turns * Round(d.layout.Edge(along)[axis], quantum)
	}
	return offset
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

// anchor returns the point from which a stencil measures coordinates: the centre,
// as a multiple of quantum if that is not zero.
func (d *Domain) anchor(axis int, quantum float64) float64 {
	l := d.layout
	base, _ := l.image(axis, d.coords[axis])
	return Round((l.cuts[axis][base]+l.cuts[axis][base+1])/2, quantum) + d.offset(axis, quantum)
}

func (d *Domain) edge(axis int) float64 { return d.hi[axis] - d.lo[axis] }

// size returns the edges in the order of [Box.axes].
func (d *Domain) size() [3]float64 {
	return upright(&d.layout.Box, [3]float64{d.edge(0), d.edge(1), d.edge(2)})
}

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
