package cell

import (
	"cmp"
	"math"

	"github.com/weft-hpc/weft/simd"
)

// follow brings coords up to date, and sets moved to the squares of the two
// longest moves since the list was built. A position that is NaN makes them NaN.
func (p *Pair) follow() {
	p.beginFollowing()
	for start := 0; start < p.store.Slots; start += stretch {
		p.followStretch(start)
	}
}

func (p *Pair) beginFollowing() {
	s := p.store
	floats := make([]float64, 0, trackFloats)
	for axis := range 3 {
		l := s.layout
		floats = append(floats, s.anchor(axis, p.quantum), l.Lo[axis], l.period(axis), Round(l.period(axis), p.quantum))
	}
	p.calls.track.Floats(append(floats, Rounder(simd.F64, p.quantum))...).
		Buffers(p.coords.Data, s.Fields[Position].Bytes(), p.listed.Data, simd.Bytes(p.results))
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
const trackFloats = 3*4 + 1

// track copies positions to coords. It returns three vectors: each lane's
// largest and second largest squared move, and the sum of all.
func (g *tile) track(b *simd.Builder, exact bool) {
	coords, position, listed, results := b.Buffer(), b.Buffer(), b.Buffer(), b.Buffer()
	start, end := b.IntParam(), b.IntParam()
	var anchor, lo, period, roundPeriod [3]simd.Vec
	for c := range anchor {
		anchor[c], lo[c], period[c], roundPeriod[c] = b.Param(simd.F64), b.Param(simd.F64), b.Param(simd.F64), b.Param(simd.F64)
	}
	rounder := b.Param(simd.F64)
	zero, lanes := b.Const(simd.F64, 0), b.Target().Lanes(simd.F64)
	first, second, sum := simd.NewVar(zero), simd.NewVar(zero), simd.NewVar(zero)
	eachVector(b, start, end, func(block simd.Int, lane int) {
		var d [3]simd.Vec
		for c := range d {
			x := component(position, simd.F64, 3, block, c, lane).Load(simd.F64)
			if exact { // rounding inside the box makes it not matter when x is wrapped
				turns := x.Sub(lo[c]).Div(period[c]).Floor()
				x = x.Less(b.Const(simd.F64, Limit)).Select(turns.FMA(roundPeriod[c], turns.FNMA(period[c], x).Add(rounder).Sub(rounder)), x)
			}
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
				was = float64(simd.View[float32](p.listed.Data)[at])
			} else {
				was = simd.View[float64](p.listed.Data)[at]
			}
			distance = math.Hypot(distance, x[c]-s.centre(c)-was)
		}
		particle, live := s.Particle(slot)
		if live || distance > far/2 {
			Worst(worst, []float64{distance, float64(particle)})
		}
	}
	s.comm.AllReduce(worst, Worst)
	return &LostError{int(worst[1]), worst[0]}
}

// Worst merges two pairs of a size and a particle's number. It keeps the larger,
// with NaN above all, and of equals the first particle.
func Worst(into, from []float64) {
	if cmp.Or(cmp.Compare(-from[0], -into[0]), cmp.Compare(from[1], into[1])) < 0 {
		copy(into, from)
	}
}
