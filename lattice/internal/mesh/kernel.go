package mesh

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/simd"
)

// kernel writes the program of a pass. Its buffers are the segments, the noises'
// keys and the pass's bindings; its integers are a range of the segments. An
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

	b       *simd.Builder
	lowerer *expr.Lowerer
	keyList simd.Buffer
	memory  []simd.Buffer      // by binding
	starts  map[place]simd.Int // in bytes, in this segment
	i       simd.Int           // the iteration

	loaded   map[word]load
	loads    int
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
	segments := b.Buffer()
	k.keyList = b.Buffer()
	for range k.bindings {
		k.memory = append(k.memory, b.Buffer())
	}
	places := slices.Concat(slices.Collect(maps.Values(k.fields)), slices.Collect(maps.Values(k.tables)),
		slices.Collect(maps.Values(k.stores)), slices.Collect(maps.Values(k.sums)))
	slices.SortFunc(places, func(p, q place) int { return cmp.Or(p.buffer-q.buffer, p.column-q.column) })
	k.starts, k.loaded, k.assigned, k.drawn = map[place]simd.Int{}, map[word]load{}, map[*Field]bool{}, map[draw][2]simd.Vec{}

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
	b.For(b.IntParam(), b.IntParam(), 1+len(k.request.columns), func(at simd.Int) {
		var words []simd.Int
		for i := range 1 + len(k.request.columns) {
			words = append(words, segments.At(at, 4).Plus(4*i).LoadUint32())
		}
		for _, p := range places {
			if p.column >= 0 {
				k.starts[p] = words[1+p.column].Times(k.siteBytes(p))
			}
		}
		b.For(b.Int(0), words[0].Times(k.t.Size()/4), 1, func(i simd.Int) {
			k.i = i
			for lines := k.lines; len(lines) > 0; {
				n := 1
				for n < len(lines) && lines[n].Simultaneous {
					n++
				}
				k.writeStep(lines[:n])
				lines = lines[n:]
			}
		})
	})
	for _, w := range held {
		k.fixed(w).Store(k.running[w].Get())
	}
	return b.Finish()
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

// address returns where this iteration finds a word.
func (k *kernel) address(w word) simd.Address {
	size, step := k.b.Target().Bytes(), k.step(w.place)
	half := size / 2 // from the first half of the lanes to the second
	if w.t == simd.F64 {
		half = w.components * size
	}
	var terms []simd.Int
	if w.column >= 0 {
		terms = append(terms, k.starts[w.place])
	}
	add := func(i simd.Int, times int) {
		if times != 0 {
			terms = append(terms, i.Times(times))
		}
	}
	switch {
	case k.t == simd.F32:
		add(k.i, step)
	case step == 2*half:
		add(k.i, half)
	default:
		add(k.i.ShiftRight(1), step)
		add(k.i.And(k.b.Int(1)), half)
	}
	if len(terms) == 0 {
		return k.fixed(w)
	}
	index := terms[0]
	for _, term := range terms[1:] {
		index = index.Add(term)
	}
	return k.memory[w.buffer].At(index, 1).Plus(w.component * size)
}

// load returns a word. One that was loaded long ago is loaded again, which is
// cheaper than spilling it.
func (k *kernel) load(w word) simd.Vec {
	l, ok := k.loaded[w]
	if !ok {
		k.prefetch(w)
	}
	if !ok || k.loads-l.when > k.b.Target().Registers()*3/4 {
		k.loads++
		l = load{k.address(w).LoadRepeat(w.t, k.b.Target().Lanes(k.t)).Convert(k.t), k.loads}
		k.loaded[w] = l
	}
	return l.value
}

// prefetch asks for a word of a later site, where the processor's own prefetcher
// loses track: in large sites, whose words are read out of order, and among the
// many streams of a stencil. Only the leading one of those misses the cache.
func (k *kernel) prefetch(w word) {
	const distance, line = 4096, 64
	step, field := k.step(w.place), k.bindings[w.buffer].field
	if field == nil || w.component*k.b.Target().Bytes()%line != 0 || k.footprint() < 4*privateCache {
		return
	}
	streams, own := 0, k.request.columns[w.column].offset
	for r := range k.fields {
		if r.operand == Operand(field) {
			if streams++; slices.Compare(r.offset[:], own[:]) > 0 {
				return
			}
		}
	}
	if streams < 2 && step < 8*line {
		return
	}
	if w.t == simd.F64 && step == k.siteBytes(w.place) {
		step /= 2
	}
	k.address(w).Plus((distance + step - 1) / step * step).Prefetch()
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
	for _, l := range lines {
		to := k.stores[l.Into]
		for c := range to.components {
			delete(k.loaded, word{to, c})
		}
		k.assigned[l.Into] = true
	}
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
			k.address(w).Stream(x)
		} else {
			k.address(w).StoreFirst(x.Convert(to.t), k.b.Target().Lanes(k.t))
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
				k.address(w).Store(combiner.mergeVectors(k.address(w).Load(simd.F64), x))
			}
		}
	}
}
