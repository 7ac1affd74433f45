package cell

import (
	"cmp"
	"math"

	"github.com/weft-hpc/weft/simd"
)

// follow brings coords up to date, and sets moved to the squares of the two
// longest moves from earlier coordinates. A position that is NaN makes them NaN.
func (p *Pair) follow(from []byte) {
	p.beginFollowing(from)
	for start := 0; start < p.store.Slots; start += stretch {
		p.followStretch(start)
	}
}

func (p *Pair) beginFollowing(from []byte) {
	s := p.store
	floats := make([]float64, 0, trackFloats)
	for axis := range 3 {
		l, edge := s.layout, s.layout.Edge(axis)
		period := edge[axis]
		if l.Open[axis] { // so that nothing turns
			period = math.Inf(1)
		}
		floats = append(floats, s.anchor(axis, p.quantum), l.Lo[axis], period)
		for _, length := range edge[:axis+1] {
			floats = append(floats, length, Round(length, p.quantum))
		}
	}
	p.calls.track.Floats(append(floats, Rounder(simd.F64, p.quantum))...).
		Buffers(p.coords.Data, s.Fields[Position].Bytes(), from, simd.Bytes(p.results))
	p.moved, s.followed = [2]float64{}, true
}

func (p *Pair) followStretch(start int) {
	p.calls.track.Ints(start, min(start+stretch, p.store.Slots)).Run()
	first, second := p.vectors(0, 1), p.vectors(1, 1)
	for i, sum := range p.vectors(2, 1) {
		twoLargest(p.moved[:], []float64{first[i] + 0*sum, second[i]})
	}
}

// twoLargest merges two descending pairs.
func twoLargest(into, from []float64) {
	into[0], into[1] = max(into[0], from[0]), max(min(into[0], from[0]), into[1], from[1])
}

// trackFloats counts the float parameters of track.
const trackFloats = 3*3 + 6*2 + 1

// track copies positions to coords. It returns three vectors: each lane's
// largest and second largest squared move, and the sum of all.
func (g *tile) track(b *simd.Builder, exact bool) {
	coords, position, listed, results := b.Buffer(), b.Buffer(), b.Buffer(), b.Buffer()
	start, end := b.IntParam(), b.IntParam()
	var anchor, lo, period [3]simd.Vec
	var edges, roundEdges [3][3]simd.Vec
	for axis := range anchor {
		anchor[axis], lo[axis], period[axis] = b.Param(simd.F64), b.Param(simd.F64), b.Param(simd.F64)
		for c := range axis + 1 {
			edges[axis][c], roundEdges[axis][c] = b.Param(simd.F64), b.Param(simd.F64)
		}
	}
	rounder := b.Param(simd.F64)
	// Rounding inside the box makes it not matter when x is wrapped.
	round := func(x [3]simd.Vec) [3]simd.Vec {
		var turns [3]simd.Vec
		inside := x
		for axis := 2; axis >= 0; axis-- {
			turns[axis] = inside[axis].Sub(lo[axis]).Div(period[axis]).Floor()
			for c := range axis + 1 {
				inside[c] = turns[axis].FNMA(edges[axis][c], inside[c])
			}
		}
		for c := range x {
			rounded := inside[c].Add(rounder).Sub(rounder)
			for axis := c; axis < 3; axis++ {
				rounded = turns[axis].FMA(roundEdges[axis][c], rounded)
			}
			x[c] = x[c].Less(b.Const(simd.F64, Limit)).Select(rounded, x[c])
		}
		return x
	}
	zero, lanes := b.Const(simd.F64, 0), b.Target().Lanes(simd.F64)
	first, second, sum := simd.NewVar(zero), simd.NewVar(zero), simd.NewVar(zero)
	eachVector(b, start, end, func(block simd.Int, lane int) {
		var at, d [3]simd.Vec
		for c := range at {
			at[c] = component(position, simd.F64, 3, block, c, lane).Load(simd.F64)
		}
		if exact {
			at = round(at)
		}
		for c, x := range at {
			x = x.Sub(anchor[c]).Convert(g.t)
			d[c] = x.Sub(component(listed, g.t, 3, block, c, lane).LoadRepeat(g.t, lanes))
			component(coords, g.t, 3, block, c, lane).StoreFirst(x, lanes)
		}
		moved := norm2(d).Convert(simd.F64)
		second.Set(moved.Min(first.Get()).Max(second.Get()))
		first.Set(moved.Max(first.Get()))
		sum.Set(sum.Get().Add(moved))
	})
	for i, v := range []simd.Var[simd.Vec]{first, second, sum} {
		results.Start().Plus(i * b.Target().Bytes()).Store(v.Get())
	}
}

// lost returns the error for the particle that has moved furthest. It is collective.
func (p *Pair) lost() *LostError {
	s := p.store
	worst := []float64{-1, 0}
	for slot := range s.Slots {
		var x [3]float64
		s.Fields[Position].Get(slot, x[:])
		distance := 0.0
		for c := range x {
			var was float64
			if at := offset(slot, 3) + c*Block; p.t == simd.F32 {
				was = float64(simd.View[float32](p.seen.Data)[at])
			} else {
				was = simd.View[float64](p.seen.Data)[at]
			}
			distance = math.Hypot(distance, x[c]-s.centre(c)-was)
		}
		particle, live := s.Particle(slot)
		if live || distance > far/2 {
			Worst(worst, []float64{distance, float64(particle)})
		}
	}
	s.comm.AllReduce(worst, Worst)
	return &LostError{Particle: int(worst[1]), Distance: worst[0] * p.Scale.Value}
}

// Worst merges two pairs of a size and a particle's number. It keeps the larger,
// with NaN above all, and of equals the first particle.
func Worst(into, from []float64) {
	if cmp.Or(cmp.Compare(-from[0], -into[0]), cmp.Compare(from[1], into[1])) < 0 {
		copy(into, from)
	}
}
