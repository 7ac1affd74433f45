package cell

import (
	"cmp"
	"math"
	"slices"
)

// A rank imports whole clusters, as ghosts, from the domains and periodic images
// in reach on one side of it: the half shell. Each pair of particles then meets
// on exactly one rank, and the force on a ghost is sent home. A domain may be
// any number of steps away, so boxes and domains may be thinner than the reach.

// MaxImages bounds the number of domains and periodic images in reach, both of one
// rank and of all ranks' half shells together. Each costs memory and time in every
// exchange, even if it is empty.
const MaxImages = 1 << 20

// narrowest returns the width down to which balancing may shrink a domain. The
// next domain but one is then out of reach.
func narrowest(reach float64) float64 { return 1.001 * reach }

// width returns what no domain on an axis is narrower than.
func (l *Layout) width(axis int, reach float64) float64 {
	return min(narrowest(reach), l.period(axis)/float64(l.Grid[axis])) * (1 - 1e-6)
}

// links returns about how many steps a half shell has, or false if too many.
func (l *Layout) links(reach float64) (int, bool) {
	total := 1.0
	for axis, n := range l.Grid {
		steps := 2*math.Floor(reach/l.width(axis, reach)) + 3
		if l.Open[axis] {
			steps = min(steps, float64(2*n-1))
		}
		total *= steps
	}
	if !(total <= MaxImages) {
		return 0, false
	}
	d := l.Domain(0)
	links := len(d.shell(reach)) / 2
	return links, links <= MaxImages/l.Grid.Size()
}

// shell returns the steps to the other domains that can be within reach, wherever
// the cuts move. If a domain has a step, the one at its end has the opposite.
func (d *Domain) shell(reach float64) (steps [][3]int) {
	l := d.layout
	var extend func(axis int, step [3]int, offset [3]float64, distance float64)
	extend = func(axis int, step [3]int, offset [3]float64, distance float64) {
		if axis < 0 {
			if step != [3]int{} {
				steps = append(steps, step)
			}
			return
		}
		n, period, width := l.Grid[axis], l.period(axis), l.width(axis, reach)
		// The conversions keep products from being fused, which could break the symmetry.
		least := func(domains int) float64 {
			rest, turns := l.image(axis, domains)
			return float64(turns*period) + float64(float64(rest)*width)
		}
		first, last := -d.coords[axis], n-1-d.coords[axis]
		if !l.Open[axis] {
			first, last = n*int(math.Floor((-offset[axis]-reach)/period)-1), n*int(math.Ceil((reach-offset[axis])/period)+1)
		}
		for step[axis] = first; step[axis] <= last; step[axis]++ {
			further := math.Hypot(distance, max(0, least(step[axis]-1)+offset[axis], least(-step[axis]-1)-offset[axis]))
			if further >= reach {
				continue
			}
			_, turns := l.image(axis, d.coords[axis]+step[axis])
			moved := offset
			for c, length := range l.Edge(axis) {
				moved[c] += float64(turns * length)
			}
			extend(axis-1, step, moved, further)
		}
	}
	extend(2, [3]int{}, [3]float64{}, 0)
	return steps
}

// route is all that passes between two ranks in one direction, as one message.
type route struct {
	peer  int
	steps [][3]int // from the importer to the exporter
	// start and end are the route's slots among the exports or the ghosts.
	start, end int
}

// routes groups by rank the steps of a shell by which the domain imports, if sign
// is 1, or exports, if it is -1.
func (d *Domain) routes(shell [][3]int, sign int) []route {
	type link struct {
		step [3]int
		peer int
	}
	var links []link
	for _, step := range shell {
		if slices.Compare(step[:], []int{0, 0, 0}) == sign {
			other := d.beside(step, 1)
			links = append(links, link{[3]int{sign * step[0], sign * step[1], sign * step[2]}, other.rank()})
		}
	}
	slices.SortFunc(links, func(a, b link) int { return cmp.Or(a.peer-b.peer, slices.Compare(a.step[:], b.step[:])) })
	var routes []route
	for i, l := range links {
		if i == 0 || l.peer != links[i-1].peer {
			routes = append(routes, route{peer: l.peer})
		}
		last := &routes[len(routes)-1]
		last.steps = append(last.steps, l.step)
	}
	return routes
}
