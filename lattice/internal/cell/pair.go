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
		p.sendCoords()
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

// earlyChunks is the work, about 100 µs, that is done while ghosts are on their
// way. It cannot be folded at once, so more would fall out of the cache.
const earlyChunks = 4

// evaluate computes the forces from the lists. Part of the interior hides the
// ghosts' way here, and the rest their forces' way back. It is collective.
func (p *Pair) evaluate(field *Field, measure bool) {
	c := p.store.Clock
	p.Totals, p.largest, p.exactSums = [2]float64{}, [2]float64{}, [2]exactSum{}
	early := 0
	if len(p.border.words.Data) > 0 {
		early = min(len(p.interior.chunks)/2, earlyChunks)
	}
	for i := range early {
		p.push(&p.interior, i, measure)
	}
	c.End(clock.Force)
	p.receiveCoords()
	c.End(clock.Halo)
	for i := range p.border.chunks {
		p.push(&p.border, i, measure)
	}
	c.End(clock.Force)
	p.foldGhosts(true)
	c.End(clock.Halo)
	fold, folded := p.calls.fold.Buffers(field.Bytes(), p.sums.Data), 0
	for i, chunk := range p.interior.chunks {
		if i >= early {
			p.push(&p.interior, i, measure)
		}
		for ; folded < chunk.slots; folded = min(folded+stretch, chunk.slots) {
			fold.Ints(folded, min(folded+stretch, chunk.slots)).Run()
		}
	}
	c.End(clock.Force)
	p.foldGhosts(false)
	p.receiveForces(field)
	c.End(clock.Halo)
}

// push adds the forces of chunk i of a list to their lanes.
func (p *Pair) push(l *list, i int, measure bool) {
	start, c, quanta := 0, &l.chunks[i], [3]float64{}
	if i > 0 {
		start = l.chunks[i-1].end
	}
	if p.exact() {
		quanta = p.limits.quanta(p.t)
		p.results[0], p.results[1], p.results[2] = Rounder(p.t, quanta[0]), Rounder(simd.F64, quanta[1]), Rounder(simd.F64, quanta[2])
	}
	p.calls.force[index(measure)].Buffers(p.coords.Data, p.sums.Data, p.rankTable, l.words.Bytes(), simd.Bytes(p.results)).
		Ints(start, c.end, c.ahead[0], c.ahead[1], c.ahead[2]).Run()
	if measure {
		addLanes(p.Totals[:], p.vectors(energyResult, 4))
	}
	for k := 0; p.exact() && k < 1+index(measure); k++ {
		p.largest[k] = max(p.largest[k], slices.Max(p.vectors(largestResult+k, 1)))
	}
	for k := 0; p.exact() && measure && k < 2; k++ {
		p.exactSums[k].addLanes(p.vectors(energyResult+2*k, 2), quanta)
	}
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
	s.balance(float64(len(p.interior.words.Data) + len(p.border.words.Data) + particleWords*s.count))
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
	p.sendCoords()
	p.receiveCoords()
	s.Clock.End(clock.Halo)
	if err := p.search(); err != nil {
		return err
	}
	s.Clock.End(clock.Search)
	s.follower, s.followed = p, false
	p.Builds++
	return nil
}

// Free gives back the stencil's memory on this rank.
func (p *Pair) Free() {
	for _, a := range []*simd.Array[byte]{&p.coords, &p.listed, &p.sums, &p.outgoing} {
		a.Free()
	}
	p.ghostForces.Free()
	p.interior.words.Free()
	p.border.words.Free()
}

// addLanes adds to each sum the lanes of its vector.
func addLanes(sums, vectors []float64) {
	for i, x := range vectors {
		sums[i*len(sums)/len(vectors)] += x
	}
}
