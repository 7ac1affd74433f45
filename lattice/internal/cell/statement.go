package cell

import (
	"math"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/clock"
	"github.com/weft-hpc/weft/simd"
)

// Line is one line of a statement: it assigns Value to the field that Into
// stands for, or if Into is nil, sums Value over the particles.
type Line struct {
	Into  *expr.Symbol
	Value expr.Expr
	// Largest takes the largest value in place of the sum, or NaN if there is one.
	Largest bool
}

// Statement is lines compiled into one pass over the particles.
type Statement struct {
	*expr.Arguments
	kernel  *asm.Kernel
	fields  []int  // the field in each buffer
	moves   bool   // it assigns the positions
	largest []bool // of each sum
	start   []float64
}

// Statement compiles lines. Each sees what the earlier ones assigned. fieldOf
// returns the index of the field that a symbol stands for.
func (k *Kernels) Statement(lines []Line, position *expr.Symbol, fieldOf func(*expr.Symbol) int) *Statement {
	st := &Statement{}
	st.kernel = k.compile("statement", func(b *simd.Builder) { st.write(b, lines, position, fieldOf) })
	return st
}

func (st *Statement) write(b *simd.Builder, lines []Line, position *expr.Symbol, fieldOf func(*expr.Symbol) int) {
	results, start, end := b.Buffer(), b.IntParam(), b.IntParam()
	lowerer := expr.NewLowerer(b, simd.F64)
	var sums []simd.Var[simd.Vec]
	for _, line := range lines {
		if line.Into == nil {
			st.largest, st.start = append(st.largest, line.Largest), append(st.start, map[bool]float64{true: math.Inf(-1)}[line.Largest])
			sums = append(sums, simd.NewVar(b.Const(simd.F64, st.start[len(sums)])))
		}
	}
	type part struct {
		symbol    *expr.Symbol
		component int
	}
	buffers := map[*expr.Symbol]simd.Buffer{}
	eachVector(b, start, end, func(block simd.Int, lane int) {
		address := func(p part) simd.Address {
			if _, ok := buffers[p.symbol]; !ok {
				buffers[p.symbol], st.fields = b.Buffer(), append(st.fields, fieldOf(p.symbol))
			}
			return component(buffers[p.symbol], simd.F64, p.symbol.Tensor().Shape().Size(), block, p.component, lane)
		}
		values, dirty := map[part]simd.Vec{}, map[part]bool{}
		var read func(s *expr.Symbol, c int) simd.Vec
		read = func(s *expr.Symbol, c int) simd.Vec {
			if noise, ok := s.Source().(*Noise); ok {
				return noise.uniform(b, lowerer, read(noise.Label, 0), c)
			}
			p := part{s, c}
			if _, ok := values[p]; !ok {
				values[p] = address(p).Load(simd.F64)
			}
			return values[p]
		}
		live := occupied(b, read(position, 0))
		var assigned []part
		next := sums
		for _, line := range lines {
			var components []simd.Vec
			for _, x := range lowerer.Lower(line.Value, func(r expr.Read, c int) simd.Vec { return read(r.Symbol, c) }) {
				components = append(components, x)
			}
			if line.Into == nil {
				if x, sum := components[0], next[0].Get(); line.Largest {
					next[0].Set(live.And(sum.Less(x).Or(x.NotEqual(x))).Select(x, sum))
				} else {
					next[0].Set(sum.Add(live.Keep(x)))
				}
				next = next[1:]
				continue
			}
			for c, x := range components {
				if line.Into == position { // empty slots must stay far away
					x, st.moves = live.Select(x, read(position, c)), true
				}
				p := part{line.Into, c}
				if values[p] = x; !dirty[p] {
					dirty[p], assigned = true, append(assigned, p)
				}
			}
		}
		for _, p := range assigned {
			address(p).Store(values[p])
		}
	})
	for i, sum := range sums {
		results.Start().Plus(i * b.Target().Bytes()).Store(sum.Get())
	}
	st.Arguments = lowerer.Arguments
}

// Pass is a statement on one rank.
type Pass struct {
	// Sums has each sum over all ranks after Run.
	Sums []float64

	store     *Store
	statement *Statement
	call      *asm.Call
	buffers   [][]byte
	lanes     []float64
	merge     comms.Combiner // of the sums, or of their lanes
}

// On returns the statement's pass over a store.
func (st *Statement) On(s *Store) *Pass {
	p := &Pass{Sums: make([]float64, len(st.largest)), store: s, statement: st, call: st.kernel.NewCall(),
		buffers: make([][]byte, 1+len(st.fields)), lanes: make([]float64, len(st.largest)*s.kernels.Target.Lanes(simd.F64))}
	p.buffers[0] = simd.Bytes(p.lanes)
	p.merge = func(into, from []float64) {
		for j, x := range from {
			if i := j * len(into) / len(from); st.largest[i] {
				into[i] = max(into[i], x)
			} else {
				into[i] += x
			}
		}
	}
	return p
}

// Run runs the pass with the statement's arguments. It is collective.
func (p *Pass) Run(floats []float64) {
	s := p.store
	s.Clock.Begin()
	defer s.Clock.End(clock.Statements)
	for i, f := range p.statement.fields {
		p.buffers[1+i] = s.Fields[f].Bytes()
	}
	p.call.Buffers(p.buffers...).Floats(floats...)
	copy(p.Sums, p.statement.start)
	// The stencil reads new positions while they are in the cache.
	follow := p.statement.moves && s.follower != nil
	if follow {
		s.follower.beginFollowing(s.follower.seen.Data)
	}
	for start := 0; start < s.Slots; start += stretch {
		p.call.Ints(start, min(start+stretch, s.Slots)).Run()
		p.merge(p.Sums, p.lanes)
		if follow {
			s.follower.followStretch(start)
		}
	}
	if len(p.Sums) > 0 {
		s.comm.AllReduce(p.Sums, p.merge)
	}
}
