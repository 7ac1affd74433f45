package cell

import (
	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/simd"
)

// Line is one line of a statement: it assigns Value to the field that Into
// stands for, or if Into is nil, sums Value over the particles.
type Line struct {
	Into  *expr.Symbol
	Value expr.Expr
}

// Statement is lines compiled into one pass over the particles.
type Statement struct {
	*expr.Arguments
	kernel *asm.Kernel
	fields []int // the field in each buffer
	sums   int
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
			sums = append(sums, simd.NewVar(b.Const(simd.F64, 0)))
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
		read := func(s *expr.Symbol, c int) simd.Vec {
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
				next[0].Set(next[0].Get().Add(live.Keep(components[0])))
				next = next[1:]
				continue
			}
			for c, x := range components {
				if line.Into == position { // empty slots must stay far away
					x = live.Select(x, read(position, c))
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
	st.Arguments, st.sums = lowerer.Arguments, len(sums)
}

// Pass is a statement on one rank.
type Pass struct {
	// Sums has this rank's share of each sum after Run.
	Sums []float64

	store   *Store
	fields  []int
	call    *asm.Call
	buffers [][]byte
	lanes   []float64
}

// On returns the statement's pass over a store.
func (st *Statement) On(s *Store) *Pass {
	p := &Pass{Sums: make([]float64, st.sums), store: s, fields: st.fields, call: st.kernel.NewCall(),
		buffers: make([][]byte, 1+len(st.fields)), lanes: make([]float64, st.sums*s.kernels.Target.Lanes(simd.F64))}
	p.buffers[0] = simd.Bytes(p.lanes)
	return p
}

// Run runs the pass with the statement's arguments.
func (p *Pass) Run(floats []float64) {
	s := p.store
	for i, f := range p.fields {
		p.buffers[1+i] = s.Fields[f].Bytes()
	}
	p.call.Buffers(p.buffers...).Floats(floats...)
	clear(p.Sums)
	for start := 0; start < s.Slots; start += stretch {
		p.call.Ints(start, min(start+stretch, s.Slots)).Run()
		addLanes(p.Sums, p.lanes)
	}
}

// addLanes adds to each sum the lanes of its vector.
func addLanes(sums, vectors []float64) {
	for i, x := range vectors {
		sums[i*len(sums)/len(vectors)] += x
	}
}
