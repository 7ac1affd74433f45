package lattice

import (
	"fmt"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice/internal/cell"
)

// Line is an assignment or a sum.
type Line struct {
	line  cell.Line
	total *float64
}

// Assign returns the line that sets a field.
func Assign(f *ParticleField, value expr.Expr) Line {
	if shape := value.Tensor().Shape(); shape != f.Shape() {
		panic(expr.ShapeError(fmt.Sprintf("cannot assign a %v to a field of %v", shape, f.Shape())))
	}
	return Line{line: cell.Line{Into: f.symbol, Value: value}}
}

// Sum returns the line that sets *total to the sum of a real value over all
// particles.
func Sum(total *float64, value expr.Expr) Line {
	if shape := value.Tensor().Shape(); shape != expr.Real {
		panic(expr.ShapeError(fmt.Sprintf("cannot sum a %v into a real", shape)))
	}
	return Line{cell.Line{Value: value}, total}
}

// Statement is lines compiled into one pass over the particles.
type Statement struct {
	particles *Particles
	compiled  *cell.Statement
	passes    []*cell.Pass // by rank
	totals    []*float64
	floats    []float64
	task      func(*comms.Comm) error
}

// Prepare compiles lines. Each sees what the earlier ones have assigned.
func (p *Particles) Prepare(lines ...Line) *Statement {
	st := &Statement{particles: p}
	var list []cell.Line
	for _, l := range lines {
		if list = append(list, l.line); l.line.Into == nil {
			st.totals = append(st.totals, l.total)
		}
	}
	st.compiled = p.kernels.Statement(list, p.position.symbol, p.fieldOf)
	for _, s := range p.stores {
		st.passes = append(st.passes, st.compiled.On(s))
	}
	st.task = func(c *comms.Comm) error {
		pass := st.passes[c.Rank()]
		if pass.Run(st.floats); len(pass.Sums) > 0 {
			c.AllReduce(pass.Sums, comms.Sum)
		}
		return nil
	}
	return st
}

// Run runs the statement with the present values of its [expr.Param]s. It
// allocates nothing.
func (st *Statement) Run() {
	st.floats = st.compiled.Floats()
	st.particles.must(st.task)
	for i, total := range st.totals {
		*total = st.passes[0].Sums[i]
	}
}
