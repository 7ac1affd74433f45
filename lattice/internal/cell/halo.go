package cell

import (
	"cmp"
	"math"
	"sort"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/simd"
)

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

// initHalo finds the routes for the stencil's reach.
func (p *Pair) initHalo() {
	s := p.store
	shell := s.shell(p.reach)
	p.exports, p.imports = s.routes(shell, -1), s.routes(shell, 1)
	count := func(routes []route) (steps int) {
		for _, r := range routes {
			steps += len(r.steps)
		}
		return steps
	}
	p.zones, p.shifts = make([]zone, 1+count(p.imports)), make([]byte, 3*p.size*count(p.exports))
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
	p.types = p.types[:len(p.bottom)]
	p.padBounds(s.Slots)
	zones := p.zones[1:]
	for i := range p.imports {
		r := &p.imports[i]
		r.start = len(p.bottom)*cluster - s.Slots
		plan := comms.Receive[float64](s.comm, r.peer, haloPlan)
		for _, step := range r.steps {
			zones[0].side, zones[0].remote = cmp.Compare(step[s.layout.axes()[2]], 0), r.peer != s.comm.Rank()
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
		p.bottom, p.top, p.types = append(p.bottom, 0), append(p.top, 0), append(p.types, 0)
	}
}

// export adds the clusters in reach of the domain that imports by step, and
// describes them in the plan: the plane's origin and width and the count of
// columns; for each column x, y and the count of clusters; and for each cluster
// its bottom, its top and its types.
func (p *Pair) export(step [3]int, shiftOffset uint32) {
	s := p.store
	importer, shift := s.beside(step, -1), s.shift(step, p.quantum)
	simd.Fill(p.shifts[shiftOffset:][:3*p.size], p.t, shift[:]...)
	var lo, hi [3]float64
	for axis := range lo {
		lo[axis], hi[axis] = importer.lo[axis]-s.centre(axis), importer.hi[axis]-s.centre(axis)
	}
	box := &s.layout.Box
	lo, hi, shift = upright(box, lo), upright(box, hi), upright(box, shift)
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
			p.plan = append(p.plan, float64(s.bottom[k])+shift[2], float64(s.top[k])+shift[2], float64(p.types[k]))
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
		bounds := plan[3:][:3*int(plan[2])]
		for plan = plan[3+len(bounds):]; len(bounds) > 0; bounds = bounds[3:] {
			p.bottom, p.top, p.types = append(p.bottom, float32(bounds[0])), append(p.top, float32(bounds[1])), append(p.types, uint32(bounds[2]))
		}
	}
	z.columns = append(z.columns, column{math.MaxInt32, 0, int32(len(p.bottom))})
	z.measure()
	return plan
}
