package cell

import (
	"math"
	"slices"

	"github.com/weft-hpc/weft/simd"
)

// A run is the clusters of a column near the one being searched, in three
// words: the first that may still be in reach, the end, and as a float32 how far
// apart in z two clusters of those columns can be and still meet.
const runWords = 3

// window is how many clusters of a run are compared at once.
const window = 8

// chunk is a part of the list that one call of the force kernel takes.
type chunk struct {
	end int // in the list
	// slots is how many slots then have all the force that this rank gives them.
	slots int
	// ahead is how far from a row lie the clusters that the next column will be
	// the first to need, in the last few slices of the domain that it reaches.
	ahead [streams]int
}

// streams is how many slices the force kernel prefetches from.
const streams = 3

// chunkWords keeps a chunk's forces in the cache until they are folded.
const chunkWords = 1 << 13

// list is rows of tiles that have a pair within the radius.
type list struct {
	words  simd.Array[uint32]
	length [1]int64 // of the words in use, where the kernel can write it
	chunks []chunk
	pruned
}

// flush ends a chunk if it is full, or if it is the last.
func (l *list) flush(slots int, ahead [streams]int, last bool) {
	var previous chunk
	if len(l.chunks) > 0 {
		previous = l.chunks[len(l.chunks)-1]
	}
	if end := int(l.length[0]); last || end-previous.end > chunkWords || slots-previous.slots > chunkWords {
		l.chunks = append(l.chunks, chunk{end, slots, ahead})
	}
}

// neighbours is the lists, and the scratch space of search.
type neighbours struct {
	// border has the rows that may need ghosts from other ranks, and interior the rest.
	interior, border list

	bottom, top []float32 // of this rank's clusters and then of the ghosts
	types       []uint32  // of the same clusters, a byte for each particle
	names       []uint32  // the offset of each cluster
	runs        []uint32
	candidates  []uint32
	ahead       [streams]int
}

// search lists the tiles, a column at a time.
func (p *Pair) search() error {
	s, call, ceiling := p.store, p.calls.search.Floats(p.radius*p.radius), p.store.size()[2]/2
	for len(p.names) < len(p.bottom) {
		p.names = append(p.names, p.name(len(p.names)))
	}
	lists := [...]*list{&p.interior, &p.border}
	for _, l := range lists {
		l.chunks, l.length[0] = l.chunks[:0], 0
	}
	for i, c := range s.columns[:len(s.columns)-1] {
		first, end := int(c.first), int(s.columns[i+1].first)
		own, above, remote := p.findRuns(i)
		// Only the clusters near the floor or the ceiling can reach past it.
		low, high := first, end
		for low < end && float64(s.bottom[low])-p.reach < -ceiling {
			low++
		}
		for high > first && float64(s.top[high-1])+p.reach > ceiling {
			high--
		}
		most := window
		for r := 0; r < len(p.runs); r += runWords {
			most += int(p.runs[r+1] - p.runs[r])
		}
		p.candidates = slices.Grow(p.candidates[:0], most)[:most]
		room := cluster / p.rows * (rowHeader + most + p.unroll)
		for first < end {
			last := min(end, first+max(1, min(256, 1<<20/room)))
			l := &p.interior
			switch {
			case remote[1], remote[2] && first >= high:
				l = &p.border
			case remote[0] && first < low:
				l, last = &p.border, min(last, low)
			case remote[2]:
				last = min(last, high)
			}
			if need := int(l.length[0]) + (last-first)*room; need > math.MaxUint32 {
				return errTooMany
			} else if err := l.words.Resize(need); err != nil {
				return err
			}
			call.Buffers(l.words.Bytes(), simd.Bytes(l.length[:]), p.coords.Data, p.rankTable, simd.Bytes(p.names),
				simd.Bytes(p.bottom), simd.Bytes(p.top), simd.Bytes(p.runs), simd.Bytes(p.candidates)).
				Ints(first, last, low, high, own, above, len(p.runs), int(p.padding())).Run()
			first = last
			l.flush(first*cluster&^(Block-1), p.ahead, false)
		}
	}
	for _, l := range lists {
		l.flush(s.Slots, p.ahead, true)
		l.words.Data = l.words.Data[:l.length[0]]
		l.kept.Data = l.kept.Data[:0] // so that growing copies nothing
		if err := l.kept.Resize(len(l.words.Data) + p.unroll); err != nil {
			return err
		}
	}
	return nil
}

// findRuns lists the runs of column i: those below the domain, the column's
// own, those beside it, and those above. It returns where the second and the
// last of these start, and whether those below, beside and above include another
// rank's.
func (p *Pair) findRuns(i int) (own, above int, remote [3]bool) {
	s := p.store
	var lo, hi [2]float64
	lo[0], hi[0] = s.span(0, s.columns[i].x)
	lo[1], hi[1] = s.span(1, s.columns[i].y)
	p.runs = p.runs[:0]
	for side := -1; side <= 1; side++ {
		if above = len(p.runs); side == 0 {
			own = len(p.runs)
			p.runs = p.zones[0].appendRuns(p.runs, i, lo, hi, p.reach)
			for r := own; r < len(p.runs); r += runWords {
				if end := p.runs[r+1]; r+runWords == len(p.runs) || p.runs[r+runWords] != end {
					p.ahead = [streams]int{p.ahead[1], p.ahead[2], p.bytes(int(end-p.runs[own]) * cluster &^ (Block - 1))}
				}
			}
		}
		for z := 1; z < len(p.zones); z++ {
			if before := len(p.runs); p.zones[z].side == side {
				p.runs = p.zones[z].appendRuns(p.runs, 0, lo, hi, p.reach)
				remote[side+1] = remote[side+1] || p.zones[z].remote && len(p.runs) > before
			}
		}
	}
	return own, above, remote
}

// searchKernel appends the rows of a range of one column's clusters to the list.
// For each cluster it takes from each run the clusters that are near in z, and
// then keeps those that have a pair within the radius. Neither step branches on
// what it finds.
type searchKernel struct {
	tile
	b                                          *simd.Builder
	list, coords, ranks                        simd.Buffer
	names, bottoms, tops, runs, candidateTable simd.Buffer
	padding                                    simd.Int
	radius2                                    simd.Vec
}

func (g *tile) search(b *simd.Builder) {
	k := searchKernel{tile: *g, b: b, list: b.Buffer(), radius2: b.Param(g.t)}
	result := b.Buffer()
	k.coords, k.ranks, k.names = b.Buffer(), b.Buffer(), b.Buffer()
	k.bottoms, k.tops, k.runs, k.candidateTable = b.Buffer(), b.Buffer(), b.Buffer(), b.Buffer()
	first, end, low, high := b.IntParam(), b.IntParam(), b.IntParam(), b.IntParam()
	own, above, all := b.IntParam(), b.IntParam(), b.IntParam()
	k.padding = b.IntParam()

	length := simd.NewVar(result.Start().LoadInt64())
	b.For(first, end, 1, func(i simd.Int) {
		before := func(limit simd.Int) simd.Int { return i.Sub(limit).ShiftRight(63) }
		k.runs.At(own, 4).StoreUint32(i.Plus(1))
		count := k.candidates(i, own.Sub(own.Mul(before(low))), all.Sub(all.Sub(above).Mul(before(high))))
		name := k.names.At(i, 4).LoadUint32()
		b.For(name, name.Plus(cluster*k.size), k.rows*k.size, func(row simd.Int) {
			length.Set(k.appendRow(length.Get(), name, row, b.Int(0), count))
		})
	})
	result.Start().StoreInt64(length.Get())
}

// leading counts how many of the window's bounds, from the given one on, pass a
// test before the first fails.
func (k *searchKernel) leading(bounds simd.Buffer, from simd.Int, passes func(simd.Vec) simd.Mask) simd.Int {
	lanes := min(window, k.b.Target().Lanes(simd.F32))
	set := passes(bounds.At(from, 4).LoadRepeat(simd.F32, lanes)).Bits()
	for at := lanes; at < window; at += lanes {
		set = set.Or(passes(bounds.At(from, 4).Plus(4*at).LoadRepeat(simd.F32, lanes)).Bits().ShiftLeft(at))
	}
	return set.And(k.b.Int(1<<window - 1)).Plus(1).TrailingZeros()
}

// candidates collects the clusters near cluster i in z, and returns how many.
func (k *searchKernel) candidates(i, firstRun, endRun simd.Int) simd.Int {
	b := k.b
	bottom, top := k.bottoms.At(i, 4).LoadRepeat(simd.F32, 1), k.tops.At(i, 4).LoadRepeat(simd.F32, 1)
	count := simd.NewVar(b.Int(0))
	b.For(firstRun, endRun, runWords, func(r simd.Int) {
		run := k.runs.At(r, 4)
		start, end, rise := run.LoadUint32(), run.Plus(4).LoadUint32(), run.Plus(8).LoadRepeat(simd.F32, 1)
		floor, ceiling := bottom.Sub(rise), top.Add(rise)
		// Skipping at most a window at a time can only leave extra candidates.
		start = start.Add(k.leading(k.tops, start, func(z simd.Vec) simd.Mask { return z.Less(floor) })).Min(end)
		run.StoreUint32(start)
		at, taken := simd.NewVar(start), simd.NewVar(b.Int(window))
		b.While(simd.NewVar(b.Int(window-1)), taken, func() {
			taken.Set(k.leading(k.bottoms, at.Get(), func(z simd.Vec) simd.Mask { return z.LessEqual(ceiling) }).Min(end.Sub(at.Get())))
			lanes := min(window, b.Target().Lanes(simd.F32))
			for j := 0; j < window; j += lanes {
				names := k.names.At(at.Get(), 4).Plus(4*j).LoadRepeat(simd.F32, lanes)
				k.candidateTable.At(count.Get(), 4).Plus(4*j).StoreFirst(names, lanes)
			}
			at.Set(at.Get().Add(taken.Get()))
			count.Set(count.Get().Add(taken.Get()))
		})
	})
	return count.Get()
}

// appendRow writes a row at start, from a range of the candidates, and returns where
// the next one goes. A row with no pair is taken back.
func (k *searchKernel) appendRow(start, own, row, first, last simd.Int) simd.Int {
	b := k.b
	x := k.row(b, k.coords, row)
	near := func(other simd.Int, among func(part int, near simd.Mask) simd.Mask) simd.Int {
		var some simd.Mask
		for part := range k.parts {
			if m := among(part, norm2(k.separation(k.coords, x, other, part)).Less(k.radius2)); part == 0 {
				some = m
			} else {
				some = some.Or(m)
			}
		}
		return some.Any()
	}
	header := k.list.At(start, 4)
	header.StoreUint32(row)
	header.Plus(4 * rowHeader).StoreUint32(own)
	end := simd.NewVar(start.Plus(rowHeader + 1))
	b.For(first, last, 1, func(j simd.Int) {
		other := k.candidateTable.At(j, 4).LoadUint32()
		k.list.At(end.Get(), 4).StoreUint32(other)
		end.Set(end.Get().Add(near(other, func(_ int, m simd.Mask) simd.Mask { return m })))
	})
	for j := range k.unroll - 1 {
		k.list.At(end.Get(), 4).Plus(4 * j).StoreUint32(k.padding)
	}
	others := end.Get().Sub(start).Plus(-rowHeader - 1)
	words := others.Plus(k.unroll).And(b.Int(-k.unroll)).Plus(rowHeader)
	header.Plus(4).StoreUint32(start.Add(words))
	within := near(own, func(part int, m simd.Mask) simd.Mask {
		later, _ := k.own(b, k.ranks, row, part)
		return m.And(later)
	})
	return start.Add(words.Mul(others.Add(within).Min(b.Int(1))))
}
