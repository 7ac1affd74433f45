package cell

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/simd"
)

// A rank imports whole clusters, as ghosts, from the domains and periodic images
// in reach on one side of it: the half shell. Each pair of particles then meets
// on exactly one rank, and the force on a ghost is sent home. A domain may be
// any number of steps away, so boxes and domains may be thinner than the reach.

// MaxImages bounds the number of domains and periodic images in reach, both of one
// rank and of all ranks' half shells together. Each costs memory and time in every
// exchange, even if it is empty.
const MaxImages = 1 << 20

// link is a domain in the half shell of another.
type link struct {
	step [3]int
	peer int
}

// narrowest returns the width down to which balancing may shrink a domain. The
// next domain but one is then out of reach.
func narrowest(reach float64) float64 { return 1.001 * reach }

// halfShell returns the steps to the domains within reach, one of each opposite
// pair, or false if there are too many.
func halfShell(l *Layout, reach float64) ([][3]int, bool) {
	var most [3]int
	var edge [3]float64
	total := 1.0
	for axis := range most {
		edge[axis] = min(narrowest(reach), l.period(axis)/float64(l.Grid[axis])) * (1 - 1e-6)
		steps := math.Floor(reach/edge[axis]) + 1
		if total *= 2*steps + 1; total > MaxImages {
			return nil, false
		}
		most[axis] = int(steps)
	}
	var steps [][3]int
	for x := 0; x <= most[0]; x++ {
		for y := -most[1]; y <= most[1]; y++ {
			for z := -most[2]; z <= most[2]; z++ {
				step, distance := [3]int{x, y, z}, 0.0
				for axis, n := range step {
					distance = math.Hypot(distance, float64(max(0, n-1, -n-1))*edge[axis])
				}
				if slices.Compare(step[:], []int{0, 0, 0}) > 0 && distance < reach {
					steps = append(steps, step)
				}
			}
		}
	}
	return steps, len(steps) <= MaxImages/l.Grid.Size()
}

// route is all that passes between two ranks in one direction, as one message.
type route struct {
	peer  int
	steps [][3]int
	// start and end are the route's slots among the exports or the ghosts.
	start, end int
}

// routes groups the steps by the rank that lies at sign*step.
func (d *Domain) routes(steps [][3]int, sign int) []route {
	links := make([]link, len(steps))
	for i, step := range steps {
		other := d.beside(step, sign)
		links[i] = link{step, other.rank()}
	}
	slices.SortStableFunc(links, func(a, b link) int { return cmp.Compare(a.peer, b.peer) })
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

// halo is the plan of the exchange, which holds until the next sort.
type halo struct {
	exports, imports []route
	// exported has two words for each cluster sent: its offset, and that of its
	// shift. Routes are padded to whole blocks.
	exported []uint32
	shifts   []byte // for each step, what takes a coordinate to the peer's frame
	ghosts   int    // slots, which follow the store's in coords
	zones    []zone // this rank's own, then one for each step imported

	awaiting    bool // coordinates are on their way
	plan        []float64
	outgoing    simd.Array[byte]
	ghostForces simd.Array[float64]
}

func (p *Pair) initHalo() {
	s := p.store
	p.exports, p.imports = s.routes(p.steps, -1), s.routes(p.steps, 1)
	p.zones = make([]zone, 1+len(p.steps))
	p.shifts = make([]byte, 3*p.size*len(p.steps))
}

// shift returns where this domain's anchor lies for the one that imports it by
// the given step.
func (d *Domain) shift(step [3]int, quantum float64) (shift [3]float64) {
	importer := d.beside(step, -1)
	for axis := range shift {
		shift[axis] = d.anchor(axis, quantum) - importer.anchor(axis, quantum)
	}
	return shift
}

// planHalo picks the clusters to export and learns of the ghosts. It is
// collective.
func (p *Pair) planHalo() error {
	s := p.store
	p.exported = p.exported[:0]
	shift, most := 0, 0
	for i := range p.exports {
		r := &p.exports[i]
		r.start, p.plan = len(p.exported)/2*cluster, p.plan[:0]
		for _, step := range r.steps {
			p.export(step, uint32(shift))
			shift += 3 * p.size
		}
		if len(p.exported)/2*cluster%Block != 0 {
			p.exported = append(p.exported, p.padding(), 0)
		}
		r.end = len(p.exported) / 2 * cluster
		most = max(most, r.end-r.start)
		comms.Send(s.comm, r.peer, haloPlan, p.plan)
	}

	p.zones[0].plane = s.plane
	p.zones[0].measure()
	p.bottom, p.top = append(p.bottom[:0], s.bottom...), append(p.top[:0], s.top...)
	p.padBounds(s.Slots)
	zones := p.zones[1:]
	for i := range p.imports {
		r := &p.imports[i]
		r.start = len(p.bottom)*cluster - s.Slots
		plan := comms.Receive[float64](s.comm, r.peer, haloPlan)
		for _, step := range r.steps {
			zones[0].side, zones[0].remote = cmp.Compare(step[2], 0), r.peer != s.comm.Rank()
			plan, zones = p.learn(&zones[0], plan), zones[1:]
		}
		p.padBounds((len(p.bottom)*cluster + Block - 1) &^ (Block - 1))
		r.end = len(p.bottom)*cluster - s.Slots
	}
	p.ghosts = len(p.bottom)*cluster - s.Slots
	p.padBounds(s.Slots + p.ghosts + window*cluster)
	return cmp.Or(p.outgoing.Resize(p.bytes(most)), p.ghostForces.Resize(3*p.ghosts))
}

// padding returns the offset of a cluster with no particles.
func (p *Pair) padding() uint32 { return p.name(p.store.Slots/cluster - 1) }

func (p *Pair) padBounds(slots int) {
	for len(p.bottom) < slots/cluster {
		p.bottom, p.top = append(p.bottom, 0), append(p.top, 0)
	}
}

// export adds the clusters in reach of the domain that imports by step, and
// describes them in the plan: the plane's origin and width and the count of
// columns; for each column x, y and the count of clusters; and for each cluster
// its bottom and top.
func (p *Pair) export(step [3]int, shiftOffset uint32) {
	s := p.store
	importer, shift := s.beside(step, -1), s.shift(step, p.quantum)
	simd.Fill(p.shifts[shiftOffset:][:3*p.size], p.t, shift[:]...)
	var lo, hi [3]float64
	for axis := range lo {
		lo[axis], hi[axis] = importer.lo[axis]-s.centre(axis), importer.hi[axis]-s.centre(axis)
	}
	p.plan = append(p.plan, s.origin[0]+shift[0], s.origin[1]+shift[1], s.width[0], s.width[1], 0)
	count := len(p.plan) - 1
	x0, x1 := s.cells(0, lo[0]-p.reach, hi[0]+p.reach)
	y0, y1 := s.cells(1, lo[1]-p.reach, hi[1]+p.reach)
	for i, c := range s.columns[:len(s.columns)-1] {
		if c.x < x0 || c.x > x1 || c.y < y0 || c.y > y1 {
			continue
		}
		dx, dy := s.gap(0, c.x, lo[0], hi[0]), s.gap(1, c.y, lo[1], hi[1])
		rise := math.Sqrt(p.reach*p.reach - dx*dx - dy*dy) // NaN beyond reach, which selects nothing
		first, end := int(c.first), int(s.columns[i+1].first)
		first += sort.Search(end-first, func(k int) bool { return float64(s.top[first+k]) > lo[2]-rise })
		end = first + sort.Search(end-first, func(k int) bool { return float64(s.bottom[first+k]) > hi[2]+rise })
		if first == end {
			continue
		}
		p.plan[count]++
		p.plan = append(p.plan, float64(c.x), float64(c.y), float64(end-first))
		for k := first; k < end; k++ {
			p.plan = append(p.plan, float64(s.bottom[k])+shift[2], float64(s.top[k])+shift[2])
			p.exported = append(p.exported, p.name(k), shiftOffset)
		}
	}
}

// learn reads what export wrote for one step and returns the rest of the plan.
func (p *Pair) learn(z *zone, plan []float64) []float64 {
	z.origin, z.width, z.columns = [2]float64(plan), [2]float64(plan[2:]), z.columns[:0]
	count, plan := int(plan[4]), plan[5:]
	for range count {
		z.columns = append(z.columns, column{int32(plan[0]), int32(plan[1]), int32(len(p.bottom))})
		bounds := plan[3:][:2*int(plan[2])]
		for plan = plan[3+len(bounds):]; len(bounds) > 0; bounds = bounds[2:] {
			p.bottom, p.top = append(p.bottom, float32(bounds[0])), append(p.top, float32(bounds[1]))
		}
	}
	z.columns = append(z.columns, column{math.MaxInt32, 0, int32(len(p.bottom))})
	z.measure()
	return plan
}
