package cell

import "github.com/weft-hpc/weft/simd"

// A list with a wide skin lasts long, but most of its tiles have no pair within the
// cutoff. So the kernels work on a copy that is pruned to a narrow skin. Pruning costs
// a third of an evaluation, where sorting and searching cost three.

// pruned is the rows and tiles of a list that were near at the last pruning.
type pruned struct {
	kept simd.Array[uint32]
	// ends has where each chunk ends in kept, after a zero. It lacks the chunks that
	// have yet to be pruned.
	ends []int
	end  [1]int64
}

// beginPruning has both lists pruned at the present positions, a chunk at a time as
// each is needed. They must then have all pairs within the given distance.
func (p *Pair) beginPruning(covered float64) {
	p.pruning = min(covered, p.cutoff+p.prunedSkin())
	radius := p.pruning + p.radius - p.covered
	p.calls.prune.Floats(radius * radius)
	copy(p.seen.Data, p.coords.Data)
	for _, l := range [...]*list{&p.interior, &p.border} {
		l.ends, l.end[0] = append(l.ends[:0], 0), 0
	}
}

// chunk returns where chunk i lies in the pruned list. Chunks are asked for in order.
func (p *Pair) chunk(l *list, i int) (start, end int) {
	if i+1 == len(l.ends) {
		if i > 0 {
			start = l.chunks[i-1].end
		}
		p.calls.prune.Buffers(l.kept.Bytes(), simd.Bytes(l.end[:]), p.coords.Data, p.rankTable, l.words.Bytes()).
			Ints(start, l.chunks[i].end, int(p.padding())).Run()
		l.ends = append(l.ends, int(l.end[0]))
	}
	return l.ends[i], l.ends[i+1]
}

// prune appends to one list the near tiles in a range of another.
func (g *tile) prune(b *simd.Builder) {
	k := searchKernel{tile: *g, b: b, list: b.Buffer(), radius2: b.Param(g.t)}
	result := b.Buffer()
	k.coords, k.ranks, k.candidateTable = b.Buffer(), b.Buffer(), b.Buffer()
	at, end := simd.NewVar(b.IntParam()), simd.NewVar(b.IntParam())
	k.padding = b.IntParam()
	length := simd.NewVar(result.Start().LoadInt64())
	b.While(at, end, func() {
		header := k.candidateTable.At(at.Get(), 4)
		row, next, own := header.LoadUint32(), header.Plus(4).LoadUint32(), header.Plus(4*rowHeader).LoadUint32()
		length.Set(k.appendRow(length.Get(), own, row, at.Get().Plus(rowHeader+1), next))
		at.Set(next)
	})
	result.Start().StoreInt64(length.Get())
}
