package lattice

import (
	"slices"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice/internal/cell"
	"github.com/weft-hpc/weft/lattice/internal/mesh"
)

// Prepare compiles assignments and reductions into one pass over the particles, or
// more where a line needs an earlier sum. Each line sees what the earlier ones have
// assigned.
func (p *Particles) Prepare(lines ...Line) *Statement {
	for _, l := range lines {
		if l.sliced || l.together != nil {
			panic(UsageError("a statement on particles takes only Assign, SumInto, MinInto and MaxInto"))
		}
	}
	var passes []func()
	for lines = p.options.expand(lines, p.Len()); len(lines) > 0; {
		n := 1
		for n < len(lines) && !lines[n].waitsFor(lines[:n]) {
			n++
		}
		passes, lines = append(passes, p.pass(lines[:n])), lines[n:]
	}
	return &Statement{passes: len(passes), run: func() {
		for _, pass := range passes {
			pass()
		}
	}}
}

func (p *Particles) pass(lines []Line) func() {
	var list []cell.Line
	for _, l := range lines {
		if l.deliver == nil {
			list = append(list, cell.Line{Into: l.into.symbol, Value: l.value})
			continue
		}
		if l.combiner == mesh.Min {
			l.value = expr.Neg(l.value)
		}
		for c := range l.value.Shape().Size() {
			list = append(list, cell.Line{Value: expr.Component(l.value, c), Largest: l.combiner != mesh.Sum})
		}
	}
	sums := slices.DeleteFunc(slices.Clone(lines), func(l Line) bool { return l.deliver == nil })
	compiled := p.kernels.Statement(list, p.position.symbol, p.fieldOf)
	var passes []*cell.Pass
	first, _ := p.world.Local()
	for _, s := range p.local() {
		passes = append(passes, compiled.On(s))
	}
	var floats []float64
	task := func(c *comms.Comm) error {
		passes[c.Rank()-first].Run(floats)
		return nil
	}
	return func() {
		floats = compiled.Floats()
		p.must(task)
		results := passes[0].Sums
		for _, l := range sums {
			n := l.value.Shape().Size()
			if l.combiner == mesh.Min {
				results[0] = -results[0]
			}
			l.deliver(results[:n:n])
			results = results[n:]
		}
	}
}

// particleSource ties a symbol to its particles.
type particleSource struct{ particles *Particles }

func (particleSource) Dimensions() int  { return 0 }
func (s particleSource) domain() domain { return s.particles }
