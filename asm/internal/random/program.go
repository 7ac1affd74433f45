// Package random writes random vector programs for the compiler's tests.
package random

import (
	"math"
	"math/rand/v2"

	"github.com/weft-hpc/weft/simd"
)

// BufferSize is the size in bytes of each of a random program's buffers.
const BufferSize = 1 << 17

// The buffers of a random program. Keeping types apart lets a test compare
// lanes as numbers, since the bits of a NaN are not defined.
const (
	Singles = iota
	Doubles
	Integers
	Buffers
)

// pool is the values that the next operation may use.
type pool struct {
	vectors [2][]simd.Vec
	masks   [2][]simd.Mask
	ints    []simd.Int
}

type writer struct {
	*rand.Rand
	pool
	b       *simd.Builder
	buffers [Buffers]simd.Buffer
}

var types = [2]simd.Type{simd.F32, simd.F64}

// Program returns a program that uses every operation, in nested loops. Some
// keep more values alive than any target has registers. Its accesses reach both
// ends of its buffers.
func Program(target simd.Target, seed uint64) *simd.Program {
	w := &writer{Rand: rand.New(rand.NewPCG(seed, 1)), b: simd.NewBuilder("random", target)}
	for i := range w.buffers {
		w.buffers[i] = w.b.Buffer()
	}
	w.ints = []simd.Int{w.b.IntParam(), w.b.IntParam()}
	for k, t := range types {
		x, y := w.b.Param(t), w.buffers[k].Start().Load(t)
		w.vectors[k], w.masks[k] = []simd.Vec{x, y}, []simd.Mask{x.Less(y)}
	}
	w.block(1+w.IntN(1<<w.IntN(9)), 0)
	return w.b.Finish()
}

func pick[T any](w *writer, list []T) T { return list[w.IntN(len(list))] }

// block writes n operations and stores a share of the results at the end, which
// sets the register pressure.
func (w *writer) block(n, depth int) {
	for range n {
		switch k := w.IntN(2); {
		case depth < 3 && w.IntN(12+n/3) == 0:
			w.loop(depth)
		case w.IntN(4) == 0:
			w.ints = append(w.ints, w.integer(k))
		case w.IntN(6) == 0:
			w.masks[k] = append(w.masks[k], w.mask(k))
		case w.IntN(8) == 0:
			w.store(k)
		default:
			w.vectors[k] = append(w.vectors[k], w.vector(k))
		}
	}
	for range 1 + w.IntN(n) {
		w.store(w.IntN(2))
	}
}

func (w *writer) loop(depth int) {
	var vectors []simd.Var[simd.Vec]
	var ints []simd.Var[simd.Int]
	for range w.IntN(1 << w.IntN(7)) {
		vectors = append(vectors, simd.NewVar(pick(w, w.vectors[len(vectors)%2])))
	}
	for range w.IntN(1 << w.IntN(6)) {
		ints = append(ints, simd.NewVar(pick(w, w.ints)))
	}
	offer := func() {
		for i, v := range vectors {
			w.vectors[i%2] = append(w.vectors[i%2], v.Get())
		}
		for _, v := range ints {
			w.ints = append(w.ints, v.Get())
		}
	}
	outside := w.pool
	last := w.b.For(w.b.Int(0), pick(w, w.ints).And(w.b.Int(3)), 1, func(i simd.Int) {
		w.ints = append(w.ints, i)
		offer()
		w.block(1+w.IntN(1<<w.IntN(7)), depth+1)
		for i, v := range vectors {
			v.Set(pick(w, w.vectors[i%2]))
		}
		for _, v := range ints {
			v.Set(pick(w, w.ints))
		}
	})
	w.pool = outside
	w.ints = append(w.ints, last)
	offer()
}

// address returns a place for size bytes that is a multiple of unit.
func (w *writer) address(buffer, size, unit int) simd.Address {
	m := w.buffers[buffer]
	switch w.IntN(5) {
	case 0:
		return m.Start().Plus(w.IntN(2) * (BufferSize - size))
	case 1:
		return m.Start().Plus(unit * w.IntN((BufferSize-size)/unit))
	}
	scale, back := 1<<w.IntN(4), unit*w.IntN(3)
	index := pick(w, w.ints).And(w.b.Int(7 * unit)).Plus(back)
	if w.IntN(4) == 0 {
		return m.From(index).From(w.b.Int(-back)).Start()
	}
	return m.At(index, scale).Plus(unit*w.IntN(1<<w.IntN(9)) - back*scale)
}

func (w *writer) lanes(k int) int { return max(1, w.b.Target().Lanes(types[k])>>w.IntN(5)) }

func (w *writer) store(k int) {
	x, size, n := pick(w, w.vectors[k]), types[k].Size(), w.lanes(k)
	switch width := w.b.Target().Bytes(); w.IntN(8) {
	case 7:
		w.address(k, 8, 4).Prefetch()
	case 0:
		w.address(Integers, 4, 4).StoreUint32(pick(w, w.ints))
	case 1:
		w.address(Integers, 8, 4).StoreInt64(pick(w, w.ints))
	case 2:
		w.address(k, width, width).Stream(x)
	case 3:
		w.address(k, n*size, size).StoreFirst(x, n)
	default:
		w.address(k, width, size).Store(x)
	}
}

func (w *writer) integer(k int) simd.Int {
	i, j := pick(w, w.ints), pick(w, w.ints)
	return pick(w, []func() simd.Int{
		func() simd.Int { return i.Add(j) },
		func() simd.Int { return i.Sub(j) },
		func() simd.Int { return i.Mul(j) },
		func() simd.Int { return i.Min(j) },
		func() simd.Int { return i.And(j) },
		func() simd.Int { return i.Or(j) },
		func() simd.Int { return i.Xor(j) },
		func() simd.Int { return i.Plus(int(w.Int64()<<1) >> w.IntN(64)) },
		func() simd.Int { return i.ShiftLeft(1 + w.IntN(1<<w.IntN(6))) },
		func() simd.Int { return i.ShiftRight(1 + w.IntN(63)>>w.IntN(6)) },
		func() simd.Int { return i.Or(w.b.Int(1 << 40)).TrailingZeros() },
		func() simd.Int { return pick(w, w.masks[k]).Bits() },
		func() simd.Int { return pick(w, w.masks[k]).Any() },
		func() simd.Int { return w.address(Integers, 4, 4).LoadUint32() },
		func() simd.Int { return w.address(Integers, 8, 4).LoadInt64() },
	})()
}

func (w *writer) mask(k int) simd.Mask {
	if m := pick(w, w.masks[k]); w.IntN(3) == 0 {
		return pick(w, []func(simd.Mask) simd.Mask{m.And, m.Or, m.AndNot})(pick(w, w.masks[k]))
	}
	x := pick(w, w.vectors[k])
	return pick(w, []func(simd.Vec) simd.Mask{x.Less, x.LessEqual, x.Equal, x.NotEqual})(pick(w, w.vectors[k]))
}

func (w *writer) vector(k int) simd.Vec {
	t := types[k]
	lanes := w.b.Target().Lanes(t)
	operand := func() simd.Vec {
		if w.IntN(6) == 0 {
			return w.address(k, lanes*t.Size(), t.Size()).Load(t)
		}
		return pick(w, w.vectors[k])
	}
	// Operations on bits would expose those of a NaN.
	number := func() simd.Vec { x := operand(); return x.Equal(x).Keep(x) }
	arithmetic := func() simd.Vec {
		x := operand()
		return pick(w, []func(simd.Vec) simd.Vec{x.Add, x.Sub, x.Mul, x.Div, x.Min, x.Max})(operand())
	}
	return pick(w, []func() simd.Vec{
		arithmetic, arithmetic, arithmetic, arithmetic,
		func() simd.Vec { return operand().FMA(operand(), operand()) },
		func() simd.Vec { return operand().FNMA(operand(), operand()) },
		func() simd.Vec { x := operand(); return pick(w, []func() simd.Vec{x.Sqrt, x.Floor, x.Neg})() },
		func() simd.Vec {
			x := number()
			return pick(w, []func(simd.Vec) simd.Vec{x.And, x.Or, x.Xor, x.AndNot, x.AddBits, x.SubBits})(number())
		},
		func() simd.Vec {
			x := number()
			return pick(w, []func(int) simd.Vec{x.ShiftLeft, x.ShiftRight})(1 + w.IntN(8*t.Size()-1))
		},
		func() simd.Vec { // a rotation, or nearly
			x, n := number(), 1+w.IntN(8*t.Size()-2)
			return x.ShiftLeft(n).Or(x.ShiftRight(8*t.Size() - n - w.IntN(2)))
		},
		func() simd.Vec { return pick(w, w.masks[k]).Select(operand(), operand()) },
		func() simd.Vec { return pick(w, w.masks[k]).Keep(arithmetic()) },
		func() simd.Vec { return operand().Permute(func(int) int { return w.IntN(lanes) }) },
		func() simd.Vec { flip := w.IntN(lanes); return operand().Permute(func(i int) int { return i ^ flip }) },
		func() simd.Vec {
			pattern := w.b.Target().Pattern(t, func(int) int { return w.IntN(lanes) })
			return operand().Shuffle(w.b.Bits(t, pattern))
		},
		func() simd.Vec { return pick(w, w.vectors[1-k]).Convert(t) },
		func() simd.Vec { n := w.lanes(k); return w.address(k, n*t.Size(), t.Size()).LoadRepeat(t, n) },
		func() simd.Vec { return w.b.Const(t, w.NormFloat64(), pick(w, []float64{0, 1, math.Inf(-1)})) },
	})()
}
