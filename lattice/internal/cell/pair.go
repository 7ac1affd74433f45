package cell

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/internal/clock"
	"github.com/weft-hpc/weft/simd"
)

var errTooMany = errors.New("a rank has more particles or pairs than 32 bits can address: use more ranks")

// Pair is a pair stencil on one rank.
type Pair struct {
	*Stencil
	// Totals has the energy and the virial over all ranks, after an Apply that
	// measures them.
	Totals [2]float64
	// Lost is the same on all ranks, after an Apply that has stopped for it.
	Lost *LostError
	// Builds counts the lists built.
	Builds int

	store *Store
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
	limits         limits // of the last evaluation, if exact
	largest        [2]float64
	exactSums      [2]exactSum

	halo
	neighbours
}

// On returns the stencil's state for a store.
func (st *Stencil) On(s *Store) *Pair {
	p := &Pair{Stencil: st, store: s, rankTable: st.ranks(), results: make([]float64, forceResults*s.kernels.Target.Lanes(simd.F64))}
	p.calls.track, p.calls.pack, p.calls.unpack = st.track.NewCall(), st.pack.NewCall(), st.unpack.NewCall()
	p.calls.search, p.calls.fold = st.search.NewCall().Floats(st.radius*st.radius), st.fold.NewCall()
	p.calls.force = [2]*asm.Call{st.force[0].NewCall(), st.force[1].NewCall()}
	p.initHalo()
	p.limits, s.narrowest = st.limits, max(s.narrowest, narrowest(st.reach))
	return p
}

// Apply sets a field to the force on each particle. It first builds a new list
// if the old one could miss a pair. It is collective.
func (p *Pair) Apply(field *Field, measure bool, floats []float64) error {
	s := p.store
	s.Clock.Begin()
	p.Lost = nil
	stale := s.follower != p
	if !stale {
		if !s.followed {
			p.follow()
		}
		s.followed = false // moved will no longer be this rank's alone
		s.comm.AllReduce(p.moved[:], twoLargest)
		s.Clock.End(clock.Track)
		if limit := p.Skin + p.MaxMove; !(p.moved[0] <= limit*limit) {
			p.Lost = p.lost()
			return nil
		}
		// Two particles have closed in by no more than the two longest moves.
		stale = math.Sqrt(p.moved[0])+math.Sqrt(p.moved[1]) > p.Skin
	}
	if !stale {
		p.forward()
		s.Clock.End(clock.Halo)
	} else if err := p.rebuild(field); err != nil {
		return err
	}

	p.calls.force[index(measure)].Floats(floats...)
	for again := true; again; {
		p.evaluate(field, measure)
		again = p.exact() && p.refit(measure)
	}
	if measure {
		p.total()
	}
	return nil
}

// vectors returns some of the vectors that a kernel has returned.
func (p *Pair) vectors(first, count int) []float64 {
	lanes := len(p.results) / forceResults
	return p.results[first*lanes:][:count*lanes]
}

// evaluate computes the forces from the list. It is collective.
func (p *Pair) evaluate(field *Field, measure bool) {
	force := p.calls.force[index(measure)].Buffers(p.coords.Data, p.sums.Data, p.rankTable, p.list.Bytes(), simd.Bytes(p.results))
	fold := p.calls.fold.Buffers(field.Bytes(), p.sums.Data)
	p.Totals, p.largest, p.exactSums = [2]float64{}, [2]float64{}, [2]exactSum{}
	quanta := p.limits.quanta(p.t)
	var done chunk
	for _, c := range p.chunks {
		p.results[0], p.results[1], p.results[2] = Rounder(p.t, quanta[0]), Rounder(simd.F64, quanta[1]), Rounder(simd.F64, quanta[2])
		force.Ints(done.end, c.end, c.ahead[0], c.ahead[1], c.ahead[2]).Run()
		fold.Ints(done.slots, c.slots).Run()
		if done = c; measure {
			addLanes(p.Totals[:], p.vectors(energyResult, 4))
		}
		for i := 0; p.exact() && i < 1+index(measure); i++ {
			p.largest[i] = max(p.largest[i], slices.Max(p.vectors(largestResult+i, 1)))
		}
		for i := 0; p.exact() && measure && i < 2; i++ {
			p.exactSums[i].addLanes(p.vectors(energyResult+2*i, 2), quanta)
		}
	}
	p.store.Clock.End(clock.Force)
	p.reverse(field)
	p.store.Clock.End(clock.Halo)
}

// refit reports whether the terms just found call for other limits. It is
// collective.
func (p *Pair) refit(measure bool) bool {
	p.store.comm.AllReduce(p.largest[:], comms.Max)
	old := p.limits
	if p.limits = p.Stencil.limits.fit([2]float64{math.Sqrt(p.largest[0]) * p.Cutoff, math.Sqrt(p.largest[1])}); !measure {
		p.limits[1] = old[1]
	}
	return p.limits != old
}

// total sums the energy and the virial over all ranks.
func (p *Pair) total() {
	c := p.store.comm
	c.AllReduce(p.Totals[:], comms.Sum)
	for i := range p.Totals {
		// Terms beyond the last limit, and NaN, leave the plain sum to tell of them.
		if p.exact() && math.Sqrt(p.largest[1]) < p.limits[1] && !math.IsNaN(p.Totals[i]) {
			p.Totals[i] = p.exactSums[i].total(c, p.limits.quanta(p.t))
		}
	}
}

// particleWords is about how many words of the list cost what moving a particle does.
const particleWords = 1

// rebuild sorts the particles into cells and lists their neighbours.
func (p *Pair) rebuild(field *Field) error {
	s := p.store
	s.follower = nil
	s.balance(float64(p.Words() + particleWords*s.count))
	if err := s.migrate(); err != nil {
		return err
	}
	s.Clock.End(clock.Migrate)
	if err := s.sort(field, p.radius/16); err != nil {
		return err
	}
	s.Clock.End(clock.Sort)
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
	s.Clock.End(clock.Halo)
	p.follow()
	copy(p.listed.Data, p.coords.Data)
	s.Clock.End(clock.Track)
	p.forward()
	s.Clock.End(clock.Halo)
	if err := p.search(p.calls.search); err != nil {
		return err
	}
	s.Clock.End(clock.Search)
	s.follower, s.followed = p, false
	p.Builds++
	return nil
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

// addLanes adds to each sum the lanes of its vector.
func addLanes(sums, vectors []float64) {
	for i, x := range vectors {
		sums[i*len(sums)/len(vectors)] += x
	}
}
