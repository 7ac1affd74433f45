package cell

import (
	"cmp"
	"errors"
	"math"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/simd"
)

var errTooMany = errors.New("a rank has more particles or pairs than 32 bits can address: use more ranks")

// Pair is a pair stencil on one rank.
type Pair struct {
	*Stencil
	// Totals has the energy and the virial over all ranks, after an Apply that
	// measures them.
	Totals [2]float64
	// Builds counts the lists built.
	Builds int

	store *Store
	sorts int // the store's count when the list was built
	calls struct {
		track, pack, unpack, search, fold *asm.Call
		force                             [2]*asm.Call
	}
	// coords has the store's slots and then the ghosts, measured from the centre
	// of the domain. listed has the store's slots when the list was built.
	coords, listed simd.Array[byte]
	sums           simd.Array[byte] // the lanes of force; all zero between calls
	rankTable      []byte
	results        []float64 // vectors that kernels return
	moved          [2]float64

	halo
	neighbours
}

// On returns the stencil's state for a store.
func (st *Stencil) On(s *Store) *Pair {
	p := &Pair{Stencil: st, store: s, sorts: -1, rankTable: st.ranks(), results: make([]float64, 3*s.kernels.Target.Lanes(simd.F64))}
	p.calls.track, p.calls.pack, p.calls.unpack = st.track.NewCall(), st.pack.NewCall(), st.unpack.NewCall()
	p.calls.search, p.calls.fold = st.search.NewCall().Floats(st.radius*st.radius), st.fold.NewCall()
	p.calls.force = [2]*asm.Call{st.force[0].NewCall(), st.force[1].NewCall()}
	p.initHalo()
	return p
}

// Apply sets a field to the force on each particle. It first builds a new list
// if the old one could miss a pair. It is collective.
func (p *Pair) Apply(field *Field, measure bool, floats []float64) error {
	s := p.store
	stale := p.sorts != s.sorts
	if !stale {
		p.follow()
		if limit := p.Skin + p.MaxMove; !(p.moved[0] <= limit*limit) {
			return p.lost()
		}
		// Two particles have closed in by no more than the two longest moves.
		s.comm.AllReduce(p.moved[:], twoLargest)
		stale = math.Sqrt(p.moved[0])+math.Sqrt(p.moved[1]) > p.Skin
	}
	if !stale {
		p.forward()
	} else if err := p.rebuild(field); err != nil {
		return err
	}

	sums := p.results[:2*len(p.results)/3]
	force := p.calls.force[index(measure)].Floats(floats...).
		Buffers(p.coords.Data, p.sums.Data, p.rankTable, p.list.Bytes(), simd.Bytes(sums))
	fold := p.calls.fold.Buffers(field.Bytes(), p.sums.Data)
	p.Totals = [2]float64{}
	var done chunk
	for _, c := range p.chunks {
		force.Ints(done.end, c.end, c.ahead[0], c.ahead[1], c.ahead[2]).Run()
		fold.Ints(done.slots, c.slots).Run()
		if done = c; measure {
			addLanes(p.Totals[:], sums)
		}
	}
	p.reverse(field)
	if measure {
		s.comm.AllReduce(p.Totals[:], comms.Sum)
	}
	return nil
}

// rebuild sorts the particles into cells and lists their neighbours.
func (p *Pair) rebuild(field *Field) error {
	s := p.store
	p.sorts = -1
	if err := s.migrate(); err != nil {
		return err
	}
	if err := s.sort(field, p.radius/16); err != nil {
		return err
	}
	if err := p.planHalo(); err != nil {
		return err
	}
	all := p.bytes(s.Slots + p.ghosts)
	if all > math.MaxUint32 {
		return errTooMany
	}
	if err := cmp.Or(p.coords.Resize(all), p.listed.Resize(p.bytes(s.Slots)), p.sums.Resize(all*p.rows)); err != nil {
		return err
	}
	p.follow()
	copy(p.listed.Data, p.coords.Data)
	p.forward()
	if err := p.search(p.calls.search); err != nil {
		return err
	}
	p.sorts = s.sorts
	p.Builds++
	return nil
}

// follow brings coords up to date, and sets moved to the squares of the two
// longest moves since the list was built. A position that is NaN makes them NaN.
func (p *Pair) follow() {
	s := p.store
	call := p.calls.track.Floats(s.centre(0), s.centre(1), s.centre(2)).
		Buffers(p.coords.Data, s.Fields[Position].Bytes(), p.listed.Data, simd.Bytes(p.results))
	p.moved = [2]float64{}
	lanes := len(p.results) / 3
	for start := 0; start < s.Slots; start += stretch {
		call.Ints(start, min(start+stretch, s.Slots)).Run()
		for i, sum := range p.results[2*lanes:] {
			twoLargest(p.moved[:], []float64{p.results[i] + 0*sum, p.results[lanes+i]})
		}
	}
}

// twoLargest merges two descending pairs.
func twoLargest(into, from []float64) {
	into[0], into[1] = max(into[0], from[0]), max(min(into[0], from[0]), into[1], from[1])
}

// track copies positions to coords. It returns three vectors: each lane's
// largest and second largest squared move, and the sum of all.
func (g *tile) track(b *simd.Builder) {
	coords, position, listed, results := b.Buffer(), b.Buffer(), b.Buffer(), b.Buffer()
	start, end, centre := b.IntParam(), b.IntParam(), params(b, simd.F64)
	zero, lanes := b.Const(simd.F64, 0), b.Target().Lanes(simd.F64)
	first, second, sum := simd.NewVar(zero), simd.NewVar(zero), simd.NewVar(zero)
	eachVector(b, start, end, func(block simd.Int, lane int) {
		var d [3]simd.Vec
		for c := range d {
			x := component(position, simd.F64, 3, block, c, lane).Load(simd.F64).Sub(centre[c]).Convert(g.t)
			d[c] = x.Sub(component(listed, g.t, 3, block, c, lane).LoadRepeat(g.t, lanes))
			component(coords, g.t, 3, block, c, lane).StoreFirst(x, lanes)
		}
		moved := norm2(d).Convert(simd.F64)
		second.Set(moved.Min(first.Get()).Max(second.Get()))
		first.Set(moved.Max(first.Get()))
		sum.Set(sum.Get().Add(moved))
	})
	for i, v := range []simd.Var[simd.Vec]{first, second, sum} {
		results.Start().Plus(i * b.Target().Bytes()).Store(v.Get())
	}
}

// lost returns the error for this rank's particle that has moved furthest.
func (p *Pair) lost() error {
	s := p.store
	worst := &LostError{Distance: -1}
	for slot := range s.Slots {
		var x [3]float64
		s.Fields[Position].Get(slot, x[:])
		distance := 0.0
		for c := range x {
			var was float64
			if at := offset(slot, 3) + c*Block; p.t == simd.F32 {
				was = float64(simd.View[float32](p.listed.Data)[at])
			} else {
				was = simd.View[float64](p.listed.Data)[at]
			}
			distance = math.Hypot(distance, x[c]-s.centre(c)-was)
		}
		particle, live := s.Particle(slot)
		if (live || math.Abs(distance) > far/2) && !math.IsNaN(worst.Distance) && !(distance <= worst.Distance) {
			worst.Particle, worst.Distance = particle, distance
		}
	}
	return worst
}

// Words returns the length of the list.
func (p *Pair) Words() int { return len(p.list.Data) }

// Free gives back the stencil's memory on this rank.
func (p *Pair) Free() {
	for _, a := range []*simd.Array[byte]{&p.coords, &p.listed, &p.sums, &p.outgoing} {
		a.Free()
	}
	p.ghostForces.Free()
	p.list.Free()
}
