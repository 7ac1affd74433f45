package lattice

import (
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice/internal/mesh"
)

// Assignable is a [*Field], a [Checkerboard] or a [*ParticleField].
type Assignable interface{ target() target }

type target struct {
	symbol *expr.Symbol
	sites  mesh.Sites
}

// Line is an assignment or a reduction, to be run as part of a [Statement].
type Line struct {
	value expr.Tensor
	into  target // of an assignment

	combiner mesh.Combiner
	sliced   bool
	axis     int
	deliver  func(result []float64)
	total    any // the pointer that deliver writes through

	together     []Line // of a line that only groups these
	waits        bool   // for the line before, whatever its parameters
	wide         bool   // it computes in float64, whatever its fields
	simultaneous bool   // with the line before
}

// Together returns assignments and reductions on one grid as one line, in which
// each sees the fields as they were before any of them:
//
//	lattice.Together(lattice.Assign(u, v), lattice.Assign(v, u)) // exchanges u and v
func Together(lines ...Line) Line {
	group := flatten(lines)
	for i := range group {
		group[i].simultaneous = i > 0
	}
	return Line{together: append([]Line{}, group...)}
}

func flatten(lines []Line) (flat []Line) {
	for _, l := range lines {
		if l.together == nil {
			flat = append(flat, l)
		}
		flat = append(flat, l.together...)
	}
	return flat
}

// waitsFor reports whether the line has a parameter that one of the others sets.
func (l *Line) waitsFor(others []Line) bool {
	sets := func(value any) bool {
		return slices.ContainsFunc(others, func(o Line) bool { return o.total == value })
	}
	return l.waits || slices.ContainsFunc(others, func(o Line) bool { return o.total != nil }) && slices.ContainsFunc(expr.Params(l.value), func(p expr.Expr) bool {
		if p, ok := p.(*expr.Param); ok {
			return sets(&p.Value)
		}
		return sets(&p.(*expr.ComplexParam).Value)
	})
}

// Assign returns the line that sets a field. A real value may go into a complex
// field, a number into a matrix field's diagonal, and zero into any field.
func Assign(to Assignable, value expr.Expr) Line {
	t := to.target()
	return Line{value: expr.Convert(value, t.symbol.Tensor().Shape()), into: t}
}

// SumInto returns the line that sets *total to a sum over all sites or particles.
// An [expr.Value] takes any shape, and is reused from run to run. If total is
// the Value of an [expr.Param], later lines on a grid see the sum.
func SumInto[T float64 | complex128 | expr.Value](total *T, value expr.Expr) Line {
	l := Line{value: value.Tensor(), total: total}
	switch total := any(total).(type) {
	case *float64:
		return extreme(total, value, mesh.Sum)
	case *complex128:
		l.value = expr.Convert(value, expr.Complex)
		l.deliver = func(result []float64) { *total = complex(result[0], result[1]) }
	case *expr.Value:
		shape := l.value.Shape()
		l.deliver = func(result []float64) { *total = expr.Value{Shape: shape, Data: result} }
	}
	return l
}

// MinInto returns the line that sets *least to the least of a real value over all
// sites or particles, or to NaN if it is NaN anywhere.
func MinInto(least *float64, value expr.Expr) Line { return extreme(least, value, mesh.Min) }

// MaxInto is like [MinInto].
func MaxInto(most *float64, value expr.Expr) Line { return extreme(most, value, mesh.Max) }

func extreme(into *float64, value expr.Expr, c mesh.Combiner) Line {
	return Line{value: expr.Convert(value, expr.Real), combiner: c, total: into, deliver: func(result []float64) { *into = result[0] }}
}

// SliceSumInto returns the line that sets (*sums)[x] to the sum over the sites
// whose coordinate on an axis is x. The values are reused from run to run.
func SliceSumInto(sums *[]expr.Value, value expr.Expr, axis int) Line {
	t := value.Tensor()
	return Line{value: t, sliced: true, axis: axis, deliver: func(result []float64) {
		*sums = (*sums)[:0]
		for n := t.Shape().Size(); len(result) > 0; result = result[n:] {
			*sums = append(*sums, expr.Value{Shape: t.Shape(), Data: result[:n:n]})
		}
	}}
}

// Statement is lines that are compiled together.
type Statement struct {
	run    func()
	passes int
}

// Run runs the lines in order, with the present values of their fields and
// [expr.Param]s. It allocates nothing.
func (st *Statement) Run() { st.run() }

// Passes returns how many times a run goes over memory. Lines share a pass unless
// one reads shifted what another has assigned, needs another's sum, or differs in
// its sites or its precision.
func (st *Statement) Passes() int { return st.passes }

// domain is a grid or a set of particles.
type domain interface{ Prepare(...Line) *Statement }

// once runs a line on the domain of its fields.
func once(l Line) {
	for _, r := range expr.Reads(l.value) {
		if source, ok := r.Symbol.Source().(interface{ domain() domain }); ok {
			source.domain().Prepare(l).Run()
			return
		}
	}
	panic(UsageError(fmt.Sprintf("this %v depends on no field, so there are no sites to go over: use the grid's Prepare", l.value.Shape())))
}

// Sum returns the sum of an expression over the sites that its fields have. Like
// all reductions it accumulates in float64, and on a grid it gives the same bits
// for any number of threads.
func Sum(e expr.Expr) (total expr.Value) {
	once(SumInto(&total, e))
	return total
}

// Norm2 returns the sum of the squares of all real components at all sites.
func Norm2(e expr.Expr) float64 { return Sum(expr.Norm2(e)).Real() }

// Inner returns the sum of conj(x) times y over all indices and sites.
func Inner(x, y expr.Expr) complex128 { return Sum(expr.Inner(x, y)).Complex() }

// Min returns the least value of a real expression, or NaN if it is NaN anywhere.
func Min(e expr.Expr) (least float64) {
	once(MinInto(&least, e))
	return least
}

// Max is like [Min].
func Max(e expr.Expr) (most float64) {
	once(MaxInto(&most, e))
	return most
}

// SliceSum returns, for each coordinate on an axis, the sum over the other axes.
func SliceSum(e expr.Expr, axis int) (sums []expr.Value) {
	once(SliceSumInto(&sums, e, axis))
	return sums
}
