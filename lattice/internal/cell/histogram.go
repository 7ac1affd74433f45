package cell

import (
	"slices"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/internal/clock"
	"github.com/weft-hpc/weft/simd"
)

// MaxBins bounds the bins of all pairs of types together, so that a float32 can
// number them.
const MaxBins = 1 << 21

// histogram is the scratch space of Count.
type histogram struct {
	counting *asm.Call
	numbers  simd.Array[byte]
	bins     []int64
	numbered [simd.MaxBytes]byte
}

// count adds the pairs in a range of the list to their bins. Each lane has a spare
// bin at the start for the pairs that do not count, so that it need not branch.
func (g *tile) count(b *simd.Builder) {
	bins, lanes, coords, ranks, numbers, list := b.Buffer(), b.Buffer(), b.Buffer(), b.Buffer(), b.Buffer(), b.Buffer()
	at, end := simd.NewVar(b.IntParam()), simd.NewVar(b.IntParam())
	limit, perLength, last, perRow, perColumn := b.Param(g.t), b.Param(g.t), b.Param(g.t), b.Param(g.t), b.Param(g.t)
	whole := Rounder(g.t, 1) // its sum with a whole number has that in its low bits
	spare := make([]float64, g.lanes)
	for lane := range spare {
		spare[lane] = whole + float64(lane)
	}
	b.While(at, end, func() {
		header := list.At(at.Get(), 4)
		row, next := header.LoadUint32(), header.Plus(4).LoadUint32()
		x, first := g.row(b, coords, row), g.row(b, numbers, row)[0].FMA(perRow, b.Const(g.t, whole+float64(g.lanes)))
		add := func(other simd.Int, own bool) {
			for part := range g.parts {
				r2 := norm2(g.separation(coords, x, other, part))
				inside := r2.Less(limit)
				if later, _ := g.own(b, ranks, row, part); own {
					inside = inside.And(later)
				}
				start := numbers.At(other, 1).Plus(part*g.width*g.size).LoadRepeat(g.t, g.width).FMA(perColumn, first)
				lanes.Start().Store(inside.Select(r2.Sqrt().Mul(perLength).Floor().Min(last).Add(start), b.Const(g.t, spare...)))
				for lane := range g.lanes {
					bin := bins.At(lanes.Start().Plus(lane*g.size).LoadUint32().And(b.Int(2*MaxBins-1)), 8)
					bin.StoreInt64(bin.LoadInt64().Plus(1))
				}
			}
		}
		add(header.Plus(4*rowHeader).LoadUint32(), true)
		b.For(at.Get().Plus(rowHeader+1), next, 1, func(i simd.Int) { add(list.At(i, 4).LoadUint32(), false) })
		at.Set(next)
	})
}

// Count sets counts to the number of pairs in equal bins of distance up to a length,
// over all ranks. It has bins for each ordered pair of types, and a pair is in
// either order. [Stencil.PrepareCount] must come first. It is collective.
func (p *Pair) Count(counts []float64, length float64) error {
	if err := p.refresh(nil); err != nil || p.Lost != nil {
		return err
	}
	p.receiveCoords()
	if err := p.spell(&p.numbers, p.table.numbers); err != nil {
		return err
	}
	if p.counting == nil {
		p.counting = p.counter.NewCall()
	}
	p.bins = slices.Grow(p.bins[:0], p.lanes+len(counts))[:p.lanes+len(counts)]
	clear(p.bins)
	bins, length := float64(len(counts)/p.Types.Count/p.Types.Count), length/p.Scale.Value
	call := p.counting.Floats(length*length, bins/length, bins-1, bins*float64(p.Types.Count), bins)
	for _, l := range []*list{&p.interior, &p.border} {
		call.Buffers(simd.Bytes(p.bins), p.numbered[:], p.coords.Data, p.rankTable, p.numbers.Data, l.kept.Bytes())
		for i := range l.chunks {
			call.Ints(p.chunk(l, i)).Run()
		}
	}
	for i, n := range p.bins[p.lanes:] {
		counts[i] = float64(n)
	}
	p.store.comm.AllReduce(counts, comms.Sum)
	p.store.Clock.End(clock.Force)
	return nil
}

// PrepareCount compiles what [Pair.Count] needs.
func (st *Stencil) PrepareCount() {
	if st.counter == nil {
		st.counter = st.compile("pairCount", st.count)
	}
}
