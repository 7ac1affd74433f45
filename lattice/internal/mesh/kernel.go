package mesh

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/simd"
)

// kernel writes the program of a pass. Its buffers are the segments, their
// patterns, the noises' keys and the pass's bindings; its integers are a range of the segments. An
// iteration does one vector: an outer site in float32, or half of one in float64.
type kernel struct {
	*pass
	lines   []Line
	noises  []*Noise
	operand func(*expr.Symbol) Operand
	t       simd.Type

	fields map[read]place
	tables map[table]place
	stores map[*Field]place
	sums   map[*Reduction]place

	b                  *simd.Builder
	lowerer            *expr.Lowerer
	keyList            simd.Buffer
	memory             []simd.Buffer // by binding
	segments, patterns simd.Buffer
	at                 simd.Int // the segment or the entry
	starts             map[start]simd.Buffer
	i                  simd.Int // the iteration in a segment
	// In the loop of a rolled line, copy counts up to copies. Otherwise copies is 0.
	copy   simd.Int
	copies int
	orders map[expr.Offset]simd.Vec // the patterns of an entry

	loaded   map[word]load
	loads    int
	touched  []word // since the last prefetches were written
	assigned map[*Field]bool
	drawn    map[draw][2]simd.Vec
	// running has the totals that stay in registers until the kernel ends.
	running map[word]simd.Var[simd.Vec]
}

// word is one component of a place.
type word struct {
	place
	component int
}

// start names where a place begins, in this segment or so many entries ahead.
type start struct {
	place
	ahead int
}

// load is a word in a register, with the count of loads when it got there.
type load struct {
	value simd.Vec
	when  int
}

// draw is one block of a noise's generator, which gives two components.
type draw struct {
	read
	block int
}

// pinned marks a load that cannot be repeated.
const pinned = 1 << 60

func (k *kernel) write() *simd.Program {
	b := simd.NewBuilder("sites", k.mesh.target)
	k.b, k.lowerer = b, expr.NewLowerer(b, k.t)
	k.segments, k.patterns, k.keyList = b.Buffer(), b.Buffer(), b.Buffer()
	for range k.bindings {
		k.memory = append(k.memory, b.Buffer())
	}
	k.starts, k.loaded, k.assigned, k.drawn = map[start]simd.Buffer{}, map[word]load{}, map[*Field]bool{}, map[draw][2]simd.Vec{}
	k.orders = map[expr.Offset]simd.Vec{}

	var held []word
	k.running = map[word]simd.Var[simd.Vec]{}
	for _, l := range k.lines {
		// With no slices to tell apart, an iteration's lanes may go to either half.
		if p := k.sums[l.Reduction]; p.column < 0 && len(held)+2*p.components <= b.Target().Registers()/2 {
			for c := range p.components * 8 / k.t.Size() {
				held = append(held, word{p, c})
				k.running[word{p, c}] = simd.NewVar(k.fixed(word{p, c}).Load(simd.F64))
			}
		}
	}
	if k.request.listed > 0 {
		k.lowerer.Displaced, k.lowerer.Align = k.displaced, k.align
		b.For(b.IntParam(), b.IntParam(), k.request.entryWords(), func(at simd.Int) {
			k.at = at
			k.writeLines()
		})
	} else {
		b.For(b.IntParam(), b.IntParam(), 1+len(k.request.columns), k.writeSegment)
	}
	for _, w := range held {
		k.fixed(w).Store(k.running[w].Get())
	}
	return b.Finish()
}

// word returns one of the segment or of the entry.
func (k *kernel) word(i int) simd.Int { return k.segments.At(k.at, 4).Plus(4 * i).LoadUint32() }

func (k *kernel) writeSegment(at simd.Int) {
	k.at = at
	places := slices.Concat(slices.Collect(maps.Values(k.fields)), slices.Collect(maps.Values(k.tables)),
		slices.Collect(maps.Values(k.stores)), slices.Collect(maps.Values(k.sums)))
	slices.SortFunc(places, func(p, q place) int { return cmp.Or(p.buffer-q.buffer, p.column-q.column) })
	for _, p := range slices.Compact(places) {
		if p.column >= 0 {
			k.starts[start{p, 0}] = k.memory[p.buffer].From(k.word(1 + p.column).Times(k.siteBytes(p)))
		}
	}
	k.b.For(k.b.Int(0), k.word(0).Times(k.t.Size()/4), 1, func(i simd.Int) {
		k.i = i
		k.writeLines()
	})
}

// writeLines writes the lines a step at a time. A step that treats the copies of a
// batch alike becomes a loop over them.
func (k *kernel) writeLines() {
	var straight [][]Line
	flush := func() {
		k.prefetching(func() {
			for _, step := range straight {
				k.writeStep(step)
			}
		})
		straight = nil
	}
	for lines := k.lines; len(lines) > 0; {
		n := 1
		for n < len(lines) && lines[n].Simultaneous {
			n++
		}
		l := lines[0]
		if first, ok := expr.Roll(l.Value); ok && n == 1 && l.Into != nil && !slices.ContainsFunc(l.reads, func(r read) bool { _, random := r.operand.(*Noise); return random }) {
			flush()
			l.Value = first
			k.roll(l)
		} else {
			straight = append(straight, lines[:n])
		}
		lines = lines[n:]
	}
	flush()
}

func (k *kernel) displaced(r expr.Read) bool {
	_, ok := k.operand(r.Symbol).(*Field)
	return ok && r.Offset != expr.Offset{}
}

func (k *kernel) align(x simd.Vec, from expr.Offset) simd.Vec {
	if !k.mesh.crossesLanes(from) {
		return x
	}
	if _, ok := k.orders[from]; !ok {
		k.orders[from] = k.patterns.At(k.word(len(k.request.columns)+slices.Index(k.request.frames, from)), 1).Load(k.t)
	}
	return x.Shuffle(k.orders[from])
}

func (k *kernel) siteBytes(p place) int { return p.components * p.t.Size() * len(k.mesh.lanes) }

// step returns the bytes by which a place moves from one site to the next.
func (k *kernel) step(p place) int {
	if p.column < 0 {
		return 0
	}
	return k.mesh.advance(&k.request.columns[p.column], k.request.sites) * k.siteBytes(p)
}

// fixed returns the address of a word at the start of its buffer.
func (k *kernel) fixed(w word) simd.Address {
	return k.memory[w.buffer].Start().Plus(w.component * k.b.Target().Bytes())
}

// address returns where this iteration finds a word, or that of so many entries of a
// list ahead.
func (k *kernel) address(w word, ahead int) simd.Address {
	size, step := k.b.Target().Bytes(), k.step(w.place)
	half := size / 2 // from the first half of the lanes to the second
	if w.t == simd.F64 {
		half = w.components * size
	}
	var terms []simd.Int
	base := k.memory[w.buffer]
	if at := (start{w.place, ahead}); w.column >= 0 {
		if _, ok := k.starts[at]; !ok {
			k.starts[at] = base.From(k.word(ahead*k.request.entryWords() + w.column).Times(k.siteBytes(w.place) / k.request.listed))
		}
		base = k.starts[at]
	}
	add := func(i simd.Int, times int) {
		if times != 0 {
			terms = append(terms, i.Times(times))
		}
	}
	switch {
	case k.request.listed > 0:
	case k.t == simd.F32:
		add(k.i, step)
	case step == 2*half:
		add(k.i, half)
	default:
		add(k.i.ShiftRight(1), step)
		add(k.i.And(k.b.Int(1)), half)
	}
	if k.copies > 0 && ahead > 0 { // each turn of the loop takes its share of the site
		add(k.copy, (w.components+k.copies-1)/k.copies*size)
	} else {
		add(k.copy, k.copyBytes(w.place))
	}
	if len(terms) == 0 {
		return base.Start().Plus(w.component * size)
	}
	index := terms[0]
	for _, term := range terms[1:] {
		index = index.Add(term)
	}
	return base.At(index, 1).Plus(w.component * size)
}

// copyBytes returns how far a place moves in each turn of a rolled line's loop.
func (k *kernel) copyBytes(p place) int {
	if f := k.bindings[p.buffer].field; k.copies == 0 || f == nil || f.Copies == 1 {
		return 0
	}
	return p.components / k.copies * k.b.Target().Bytes()
}

// load returns a word. One that was loaded long ago is loaded again, which is
// cheaper than spilling it.
func (k *kernel) load(w word) simd.Vec {
	l, ok := k.loaded[w]
	if !ok {
		k.touched = append(k.touched, w)
	}
	if !ok || k.loads-l.when > k.b.Target().Registers()*3/4 {
		k.loads++
		l = load{k.address(w, 0).LoadRepeat(w.t, k.b.Target().Lanes(k.t)).Convert(k.t), k.loads}
		k.loaded[w] = l
	}
	return l.value
}

func (k *kernel) leaf(r expr.Read, component int) simd.Vec {
	switch o := k.operand(r.Symbol).(type) {
	case *Field:
		if k.assigned[o] {
			return k.load(word{k.stores[o], component})
		}
		return k.load(word{k.fields[read{o, r.Offset}], component})
	case Coordinate:
		return k.load(word{place: k.tables[table{coordinates, int(o), r.Offset[o], k.t}]})
	default:
		return k.uniform(read{o, r.Offset}, component)
	}
}

// uniform returns a noise's component. The generator's key is the seed, and its
// counter is the site's number and the draw's, so no layout changes it.
func (k *kernel) uniform(r read, component int) simd.Vec {
	d := draw{r, component / 2}
	bits, ok := k.drawn[d]
	if !ok {
		integer := func(n int) simd.Vec { return k.b.Bits(simd.F64, binary.LittleEndian.AppendUint64(nil, uint64(n))) }
		site := integer(0)
		for axis := range k.mesh.Extents {
			site = site.AddBits(k.load(word{place: k.tables[table{siteNumbers, axis, r.offset[axis], k.t}]}))
		}
		keys := k.keyList.Start().Plus(16 * slices.Index(k.noises, r.operand.(*Noise)))
		seed, number := keys.LoadRepeat(simd.F64, 1), keys.Plus(8).LoadRepeat(simd.F64, 1)
		bits = simd.Threefry([2]simd.Vec{seed, integer(0)}, [2]simd.Vec{site, number.AddBits(integer(d.block))})
		k.drawn[d] = bits
	}
	return bits[component%2].Unit()
}

// writeStep writes lines that all see the fields as they were before the first.
func (k *kernel) writeStep(lines []Line) {
	for i, l := range lines {
		if l.Into != nil {
			k.assign(&l, lines[i:])
		} else {
			k.reduce(&l)
		}
	}
	k.commit(lines)
}

// commit makes later lines see what these have assigned.
func (k *kernel) commit(lines []Line) {
	for _, l := range lines {
		to := k.stores[l.Into]
		for c := range to.components {
			delete(k.loaded, word{to, c})
		}
		k.assigned[l.Into] = true
	}
}

// roll writes a line, whose value is that of the first copy, as a loop over all.
func (k *kernel) roll(l Line) {
	// What the loop loads is not to be had after it.
	loaded, starts, orders := k.loaded, maps.Clone(k.starts), maps.Clone(k.orders)
	k.copies, k.loaded = l.Into.Copies, map[word]load{}
	k.b.For(k.b.Int(0), k.b.Int(k.copies), 1, func(copy simd.Int) {
		k.copy = copy
		k.prefetching(func() { k.assign(&l, []Line{l}) })
	})
	k.copies, k.loaded, k.starts, k.orders = 0, loaded, starts, orders
	k.commit([]Line{l})
}

// assign writes a line. The pending ones, itself included, may yet read what it
// overwrites.
func (k *kernel) assign(l *Line, pending []Line) {
	to := k.stores[l.Into]
	reads := func(line Line) bool {
		return slices.ContainsFunc(line.reads, func(r read) bool { return r.operand == Operand(l.Into) })
	}
	detoured := k.bindings[to.buffer].field != l.Into
	inPlace := slices.ContainsFunc(pending, reads) && (k.assigned[l.Into] || !detoured)
	// Streaming pays if the lines that it writes would not be in the cache anyway.
	stream := k.footprint() > sharedCache && to.t == k.t && (!slices.ContainsFunc(k.lines, reads) || detoured && !slices.ContainsFunc(k.lines[1:], func(l Line) bool { return !l.Simultaneous }))
	for c, x := range k.lowerer.Lower(l.Value, k.leaf) {
		w := word{to, c}
		if inPlace { // later components may need the old value
			k.loaded[w] = load{k.load(w), pinned}
		}
		if stream {
			k.address(w, 0).Stream(x)
		} else {
			k.address(w, 0).StoreFirst(x.Convert(to.t), k.b.Target().Lanes(k.t))
		}
	}
}

func (k *kernel) reduce(l *Line) {
	b, to, combiner := k.b, k.sums[l.Reduction], l.Reduction.Combiner
	var present []simd.Mask
	for axis := range k.mesh.Extents {
		if p, ok := k.tables[table{presence, axis, 0, k.t}]; ok {
			present = append(present, k.load(word{place: p}).NotEqual(b.Const(k.t, 0)))
		}
	}
	for c, x := range k.lowerer.Lower(l.Value, k.leaf) {
		for _, m := range present {
			x = m.Select(x, b.Const(k.t, combiner.identity()))
		}
		halves := []simd.Vec{x}
		if k.t == simd.F32 {
			halves = append(halves, x.Permute(func(lane int) int { return lane ^ len(k.mesh.lanes)/2 }))
		}
		for half, x := range halves {
			w, x := word{to, half*to.components + c}, x.Convert(simd.F64)
			if total, ok := k.running[w]; ok {
				total.Set(combiner.mergeVectors(total.Get(), x))
			} else {
				k.address(w, 0).Store(combiner.mergeVectors(k.address(w, 0).Load(simd.F64), x))
			}
		}
	}
}
