package mesh

import (
	"slices"

	"github.com/weft-hpc/weft/simd"
)

// move is a copy between packed values, whose lanes lie side by side, and spread
// ones, where each piece of width lanes has a place of its own. To gather is
//
//	packed[start+lane+i*outer.packed+j*inner.packed] = spread[places[lane/width]+lane%width+i*outer.spread+j*inner.spread]
//
// for all lanes, i and j. To scatter is the reverse.
type move struct {
	gather bool
	// lanes are moved at once, and are no more than a vector of float64 has. Both
	// lanes and width are powers of two.
	lanes, width int
	start        int
	places       []int64
	outer, inner walk
}

// walk is one loop of a move. Its steps count elements, and those of an inner one are positive.
type walk struct{ count, packed, spread int }

func runMove[P, S Float](t *toolbox, v *move, packed []P, spread []S) {
	if t.target != simd.Go {
		call(t, mover{typeOf[P](), typeOf[S](), v.gather, uint8(v.lanes), uint8(v.width)}).
			Buffers(simd.Bytes(packed), simd.Bytes(spread), simd.Bytes(v.places)).
			Ints(v.start, len(v.places), v.outer.count, v.outer.packed, v.outer.spread, v.inner.count*v.inner.packed, v.inner.packed, v.inner.spread).Run()
		return
	}
	// The executor would spend a whole vector operation on each element.
	for lane := range len(v.places) * v.width {
		s := spread[int(v.places[lane/v.width])+lane%v.width:]
		for i := range v.outer.count {
			strided(packed[v.start+lane+i*v.outer.packed:], s[i*v.outer.spread:][:(v.inner.count-1)*v.inner.spread+1], v.inner.packed, v.inner.spread, Direction(v.gather))
		}
	}
}

func typeOf[T Float]() simd.Type {
	if _, single := any(T(0)).(float32); single {
		return simd.F32
	}
	return simd.F64
}

// mover is the routine of a move.
type mover struct {
	packed, spread simd.Type
	gather         bool
	lanes, width   uint8
}

func (r mover) program(target simd.Target) *simd.Program {
	b := simd.NewBuilder("move", target)
	packed, spread, table := b.Buffer(), b.Buffer(), b.Buffer()
	start, entries, count, packedStep, spreadStep := b.IntParam(), b.IntParam(), b.IntParam(), b.IntParam(), b.IntParam()
	length, packedInner, spreadInner := b.IntParam(), b.IntParam(), b.IntParam()
	lanes, width := int(r.lanes), int(r.width)
	odd := laneBits(b, r.spread, width, lanes)
	b.For(b.Int(0), entries, lanes/width, func(entry simd.Int) {
		b.For(b.Int(0), count, 1, func(i simd.Int) {
			places, first := make([]simd.Int, lanes/width), entry.Times(width).Add(start).Add(i.Mul(packedStep))
			for k := range places {
				places[k] = table.At(entry, 8).Plus(8 * k).LoadInt64()
			}
			p, s := simd.NewVar(first), simd.NewVar(i.Mul(spreadStep))
			b.While(p, simd.NewVar(first.Add(length)), func() {
				piece := func(k int) simd.Address { return spread.At(places[k].Add(s.Get()), r.spread.Size()) }
				if whole := packed.At(p.Get(), r.packed.Size()); r.gather {
					whole.StoreFirst(blend(odd, 0, func(k int) simd.Vec { return piece(k).LoadRepeat(r.spread, width) }).Convert(r.packed), lanes)
				} else {
					x := whole.LoadRepeat(r.packed, lanes).Convert(r.spread)
					for k := range places {
						piece(k).StoreFirst(x.Permute(func(lane int) int { return lane ^ k*width }), width)
					}
				}
				p.Set(p.Get().Add(packedInner))
				s.Set(s.Get().Add(spreadInner))
			})
		})
	})
	return b.Finish()
}

// blend returns the vector that has each piece, from first on, in its own lanes.
func blend(odd []simd.Mask, first int, piece func(int) simd.Vec) simd.Vec {
	if len(odd) == 0 {
		return piece(first)
	}
	top := len(odd) - 1
	return odd[top].Select(blend(odd[:top], first+1<<top, piece), blend(odd[:top], first, piece))
}

// laneBits returns, for each power of two from low up to but not including high, the
// lanes whose number has that bit.
func laneBits(b *simd.Builder, t simd.Type, low, high int) (masks []simd.Mask) {
	for n := low; n < high; n *= 2 {
		masks = append(masks, b.Const(t, 0).Less(b.Const(t, append(make([]float64, n), slices.Repeat([]float64{1}, n)...)...)))
	}
	return masks
}
