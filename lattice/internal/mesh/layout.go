// Package mesh is the engine under grids and fields: the interleaved layout, the
// plans that say where each shifted read finds its value, the halos, and the
// kernels.
//
// A rank's volume is cut into as many sub-volumes as a vector of float32 has
// lanes. An outer site is the same place in each of them. A float32 field holds
// one vector for each component of an outer site. A float64 field has the same
// sub-volumes and holds two such runs of vectors, one for each half of the
// lanes, so fields of both precisions can meet in one kernel.
package mesh

import (
	"math"
	"slices"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
)

// coords has a number for each axis.
type coords = [expr.MaxDimensions]int

// layout is how a grid is cut into ranks and lanes. The last axis runs fastest
// in memory; a row is the outer sites along it.
type layout struct {
	Extents []int
	Ranks   comms.Cartesian
	// Split is the number of sub-volumes on each axis.
	Split []int

	inner  int                       // the last axis
	lanes  []coords                  // the sub-volume of each lane
	weight [expr.MaxDimensions][]int // what each sub-volume of an axis adds to the lane
	slabs  [][]slab                  // by axis and rank coordinate
	parts  []part                    // by rank
}

// slab is a rank's share of one axis. Sub-volume q holds its sites from q*sub
// on, and is padded past the last one.
type slab struct{ origin, size, sub int }

// part is one rank's share of the grid.
type part struct {
	coords coords
	slabs  []slab
	rows   int
}

// subExtent returns the size of a sub-volume. It is even where there are
// several, so that all lanes of an outer site have one parity.
func subExtent(size, split int) int {
	if split == 1 {
		return size
	}
	return (size + 2*split - 1) / (2 * split) * 2
}

func newLayout(extents []int, ranks comms.Cartesian, lanes int) layout {
	l := layout{Extents: slices.Clone(extents), Ranks: slices.Clone(ranks), inner: len(extents) - 1, lanes: make([]coords, lanes)}
	l.Split, _ = l.bestSplit(nil, lanes)
	weight := 1
	for axis, n := range slices.Backward(extents) {
		for q := range l.Split[axis] {
			// On the axis that tells a float64's two runs apart, they take turns. A
			// shift then never mixes them.
			if l.weight[axis] = append(l.weight[axis], q*weight); weight*l.Split[axis] == lanes {
				l.weight[axis][q] = q%2*lanes/2 + q/2*weight
			}
		}
		for lane := range l.lanes {
			l.lanes[lane][axis] = slices.Index(l.weight[axis], lane/weight%l.Split[axis]*weight)
		}
		weight *= l.Split[axis]
		var slabs []slab
		for k := range ranks[axis] {
			origin := n * k / ranks[axis]
			size := n*(k+1)/ranks[axis] - origin
			slabs = append(slabs, slab{origin, size, subExtent(size, l.Split[axis])})
		}
		l.slabs = slices.Insert(l.slabs, 0, slabs)
	}
	for rank := range ranks.Size() {
		p := part{rows: 1}
		for axis, k := range ranks.Coords(rank) {
			if p.coords[axis], p.slabs = k, append(p.slabs, l.slabs[axis][k]); axis < l.inner {
				p.rows *= p.slabs[axis].sub
			}
		}
		l.parts = append(l.parts, p)
	}
	return l
}

// bestSplit deals the remaining lanes to the axes after those in split, for the
// least estimated time of a nearest-neighbour stencil.
func (l *layout) bestSplit(split []int, lanes int) (best []int, least float64) {
	if len(split) == l.inner {
		split = append(slices.Clone(split), lanes)
		return split, l.cost(split)
	}
	least = math.Inf(1)
	for k := lanes; k >= 1; k /= 2 {
		if s, cost := l.bestSplit(append(slices.Clip(split), k), lanes/k); cost < least {
			best, least = s, cost
		}
	}
	return best, least
}

func (l *layout) cost(split []int) float64 {
	sites, overhead := 1.0, 1.0
	for axis, k := range split {
		sub := float64(subExtent((l.Extents[axis]+l.Ranks[axis]-1)/l.Ranks[axis], k))
		faces := 0.0 // in sites, for each line along the axis
		if k > 1 {
			faces = 2 * float64(min(2, l.Ranks[axis])) // other ranks' lanes take moves of their own
		}
		switch {
		case len(split) >= 4 && l.Ranks[axis] > 1:
			faces = 6 // they are copied where others are shuffled, and swept apart from their neighbours
		case len(split) >= 4:
			// Such grids mostly hold large sites, which are listed. There, short inner axes
			// keep most neighbours close in time.
			faces *= 1 - float64(axis)/4
		case axis == l.inner:
			faces = 2*faces + 4 // rows are cut into short pieces
		}
		sites, overhead = sites*sub, overhead+faces/sub
	}
	return sites * overhead
}

// locate returns the rank coordinate, sub-volume and outer coordinate of x.
func (l *layout) locate(axis, x int) (k, q, outer int) {
	k = ((x+1)*l.Ranks[axis] - 1) / l.Extents[axis]
	s := l.slabs[axis][k]
	return k, (x - s.origin) / s.sub, (x - s.origin) % s.sub
}

// crossesLanes reports whether an offset can lead into another sub-volume.
func (l *layout) crossesLanes(offset expr.Offset) bool {
	for axis, n := range l.Split {
		if n > 1 && offset[axis] != 0 {
			return true
		}
	}
	return false
}

// padded reports whether some lanes hold no site on an axis.
func (l *layout) padded(axis int) bool {
	return slices.ContainsFunc(l.slabs[axis], func(s slab) bool { return s.sub*l.Split[axis] != s.size })
}

// stride returns what a step on an axis adds to a site's row-major number.
func (l *layout) stride(axis int) int {
	stride := 1
	for _, n := range l.Extents[axis+1:] {
		stride *= n
	}
	return stride
}

// Volume returns the number of sites.
func (l *layout) Volume() int { return l.stride(-1) }

// Lanes returns the number of sub-volumes.
func (l *layout) Lanes() int { return len(l.lanes) }

// rowLength returns the outer sites that a row takes in a whole or a half field.
func (p *part) rowLength(half bool) int {
	n := p.slabs[len(p.slabs)-1].sub
	if half {
		return (n + 1) / 2
	}
	return n
}

func (p *part) sites(half bool) int { return p.rows * p.rowLength(half) }

// index returns where a field keeps an outer site.
func (p *part) index(outer *coords, half bool) int {
	inner, row := len(p.slabs)-1, 0
	for axis := range inner {
		row = row*p.slabs[axis].sub + outer[axis]
	}
	if half {
		return row*p.rowLength(half) + outer[inner]/2
	}
	return row*p.rowLength(half) + outer[inner]
}

// row returns the outer coordinates at which a row starts.
func (p *part) row(number int) (outer coords) {
	for axis := len(p.slabs) - 2; axis >= 0; axis-- {
		outer[axis], number = number%p.slabs[axis].sub, number/p.slabs[axis].sub
	}
	return outer
}

// Sites is all sites of a grid, or those whose coordinates have an even or an
// odd sum.
type Sites uint8

// The sets of sites.
const (
	All Sites = iota
	Even
	Odd
)

func (s Sites) String() string { return [...]string{"all", "even", "odd"}[s] }

// step returns the distance between the set's sites in a row.
func (s Sites) step() int { return 1 + min(1, int(s)) }

// Shifted returns the set that an offset takes s to.
func (s Sites) Shifted(offset expr.Offset) Sites {
	for _, distance := range offset {
		if s != All && distance%2 != 0 {
			s = Even + Odd - s
		}
	}
	return s
}

// first returns the first inner coordinate from x on that is in the set, in the
// row of outer.
func (p *part) first(set Sites, outer *coords, x int) int {
	if set == All {
		return x
	}
	sum := x + int(set-Even)
	for axis, s := range p.slabs {
		if sum += s.origin; axis < len(p.slabs)-1 {
			sum += outer[axis]
		}
	}
	return x + sum&1
}
