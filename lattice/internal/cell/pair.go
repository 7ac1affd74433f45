package cell

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/internal/clock"
	"github.com/weft-hpc/weft/simd"
)

var errTooMany = errors.New("a rank has more particles or pairs than 32 bits can address: use more ranks")

// Pair is a pair stencil on one rank.
type Pair struct {
	*Stencil
	// Totals has the sums over all ranks, after an Apply that finds them.
	Totals [pairSums]float64
	// Lost is the same on all ranks, after an Apply that has stopped for it.
	Lost *LostError
	// Builds counts the lists built.
	Builds int

	store *Store
	calls struct {
		track, pack, unpack, search, prune, fold *asm.Call
		force                                    [levels]*asm.Call
	}
	planned int // the stencil's plan that the routes are for
	// coords has the store's slots and then the ghosts, measured from the centre
	// of the domain. seen has the store's slots when the list was last pruned, to the
	// pairs within pruning.
	coords, seen simd.Array[byte]
	pruning      float64
	// meanPitch is the size of a cluster, over all ranks' particles.
	meanPitch float64
	crowding  [2]float64
	sums      simd.Array[byte] // the lanes of force; all zero between calls
	rankTable []byte
	results   []float64 // vectors that kernels return
	moved     [2]float64
	limits    limits // of the last evaluation, if exact
	largest   [2]float64
	exactSums [pairSums]wide
	limbs     [pairSums * len(wide{})]float64
	classes   simd.Array[byte] // laid out like coords

	halo
	neighbours
	histogram
}

// On returns the stencil's state for a store.
func (st *Stencil) On(s *Store) *Pair {
	p := &Pair{Stencil: st, store: s, rankTable: st.ranks(), results: make([]float64, forceResults*s.kernels.Target.Lanes(simd.F64))}
	p.calls.track, p.calls.pack, p.calls.unpack = st.track.NewCall(), st.pack.NewCall(), st.unpack.NewCall()
	p.calls.search, p.calls.prune, p.calls.fold, p.limits = st.search.NewCall(), st.prune.NewCall(), st.fold.NewCall(), st.limits
	return p
}

// Apply sets a field to the force on each particle. It is collective.
func (p *Pair) Apply(field *Field, level Level, arguments []float64) error {
	if err := p.refresh(field); err != nil || p.Lost != nil {
		return err
	}
	if p.calls.force[level] == nil {
		p.calls.force[level] = p.forceKernels[level].NewCall()
	}
	p.calls.force[level].Floats(arguments...)
	for again := true; again; {
		p.evaluate(field, level)
		again = p.exact() && p.refit(level)
	}
	p.store.words = int(p.interior.end[0] + p.border.end[0])
	if level == ForcesOnly {
		return nil
	}
	if p.store.comm.AllReduce(p.Totals[:], comms.Sum); p.exact() {
		p.exactTotals()
	}
	for i := Virial; i < pairSums; i++ {
		p.Totals[i] *= p.Scale.Value
	}
	return nil
}

// refresh starts the present positions on their way to the ghosts. It first builds
// a new list if the old one could miss a pair, and then leaves a field, which may
// be nil, undefined. It is collective.
func (p *Pair) refresh(field *Field) error {
	s := p.store
	s.Clock.Begin()
	if p.Lost = nil; s.follower != p {
		return p.rebuild(field)
	}
	if !s.followed {
		p.follow(p.seen.Data)
	}
	closed := p.closing()
	if limit := p.prunedSkin() + p.MaxMove/p.Scale.Value; !(p.moved[0] <= limit*limit) {
		p.Lost = p.lost()
		return nil
	}
	if p.planned != p.plans {
		return p.rebuild(field)
	}
	if closed > p.pruning-p.cutoff {
		p.follow(p.listed())
		covered := p.covered - p.closing()
		if covered-p.cutoff < p.prunedSkin()/2 {
			return p.rebuild(field)
		}
		p.beginPruning(covered)
	}
	p.sendCoords()
	s.Clock.End(clock.Halo)
	return nil
}

// listed returns the coordinates of the store's slots when the list was built. They lie
// in scratch memory of the sort, which ends a list's life anyway.
func (p *Pair) listed() []byte { return p.store.spare[3].Bytes()[:p.bytes(p.store.Slots)] }

// closing returns the most by which two particles can have closed in, which is the
// sum of the two longest moves. It is collective.
func (p *Pair) closing() float64 {
	s := p.store
	s.followed = false // moved will no longer be this rank's alone
	s.comm.AllReduce(p.moved[:], twoLargest)
	s.Clock.End(clock.Track)
	return math.Sqrt(p.moved[0]) + math.Sqrt(p.moved[1])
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
func (p *Pair) evaluate(field *Field, level Level) {
	c := p.store.Clock
	p.Totals, p.largest, p.exactSums = [pairSums]float64{}, [2]float64{}, [pairSums]wide{}
	early := 0
	if len(p.border.words.Data) > 0 {
		early = min(len(p.interior.chunks)/2, earlyChunks)
	}
	for i := range early {
		p.push(&p.interior, i, level)
		p.store.comm.Progress()
	}
	c.End(clock.Force)
	p.receiveCoords()
	c.End(clock.Halo)
	for i := range p.border.chunks {
		p.push(&p.border, i, level)
	}
	c.End(clock.Force)
	p.foldGhosts(true)
	c.End(clock.Halo)
	fold, folded := p.calls.fold.Buffers(field.Bytes(), p.sums.Data), 0
	for i, chunk := range p.interior.chunks {
		if i >= early {
			p.push(&p.interior, i, level)
			p.store.comm.Progress()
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
func (p *Pair) push(l *list, i int, level Level) {
	c, quanta := &l.chunks[i], [2][2]float64{}
	start, end := p.chunk(l, i)
	if p.exact() {
		quanta, p.results[0] = p.quanta(), Rounder(p.t, math.Ldexp(p.limits[0], -forceBits(p.t)))
		for k := range 4 {
			p.results[1+k] = Rounder(simd.F64, quanta[k/2][k%2])
		}
	}
	p.calls.force[level].Buffers(p.coords.Data, p.sums.Data, p.rankTable, l.kept.Bytes(), simd.Bytes(p.results), p.classes.Data, p.table.data).
		Ints(start, end, c.ahead[0], c.ahead[1], c.ahead[2]).Run()
	for k := range p.Totals {
		if sum := p.vectors(2*k, 2); level.has(k) {
			if p.Totals[k] += floats.Sum(sum); p.exact() {
				p.exactSums[k].addLanes(sum, quanta[min(k, Virial)])
			}
		}
	}
	for k := 0; p.exact() && k < 2; k++ {
		p.largest[k] = max(p.largest[k], slices.Max(p.vectors(largestResult+k, 1)))
	}
}

// rebuild sorts the particles into cells and lists their neighbours.
func (p *Pair) rebuild(field *Field) error {
	s := p.store
	if s.follower = nil; p.planned != p.plans {
		p.planned, s.narrowest = p.plans, max(s.narrowest, narrowest(p.reach))
		p.initHalo()
	}
	s.balance()
	if err := s.migrate(); err != nil {
		return err
	}
	s.Clock.End(clock.Migrate)
	if err := s.sort(field, p.radius/16); err != nil {
		return err
	}
	if err := p.readTypes(); err != nil {
		return err
	}
	p.crowding = [2]float64{float64(s.count), float64(s.count) / (s.pitch * s.pitch * s.pitch)}
	if s.comm.AllReduce(p.crowding[:], comms.Sum); p.crowding[1] > 0 {
		p.meanPitch = math.Cbrt(p.crowding[0] / p.crowding[1])
	}
	s.Clock.End(clock.Sort)
	if err := p.planHalo(); err != nil {
		return err
	}
	all := p.bytes(s.Slots + p.ghosts)
	if all > math.MaxUint32 {
		return errTooMany
	}
	if err := cmp.Or(p.coords.Resize(all), s.spare[3].Resize(3*s.Slots), p.seen.Resize(p.bytes(s.Slots)), p.sums.Resize(all*p.rows)); err != nil {
		return err
	}
	if p.table.used() {
		if err := p.spell(&p.classes, p.table.marks); err != nil {
			return err
		}
	}
	s.Clock.End(clock.Halo)
	p.follow(p.listed())
	copy(p.listed(), p.coords.Data)
	s.Clock.End(clock.Track)
	p.sendCoords()
	p.receiveCoords()
	s.Clock.End(clock.Halo)
	if err := p.search(); err != nil {
		return err
	}
	p.beginPruning(p.covered)
	s.Clock.End(clock.Search)
	s.follower, s.followed = p, false
	p.Builds++
	return nil
}

// Free gives back the stencil's memory on this rank.
func (p *Pair) Free() {
	for _, a := range []*simd.Array[byte]{&p.coords, &p.seen, &p.sums, &p.outgoing, &p.classes, &p.numbers} {
		a.Free()
	}
	p.ghostForces.Free()
	for _, l := range [...]*list{&p.interior, &p.border} {
		l.words.Free()
		l.kept.Free()
	}
}
