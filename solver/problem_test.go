package solver_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/solver"
)

func TestMain(m *testing.M) { mpitest.Main(m) }

// layout is a space of fields.
type layout struct {
	name    string
	extents []int
	ranks   comms.Cartesian
	shape   expr.Shape
	options []lattice.FieldOption
}

var layouts = []layout{
	{"real", []int{7, 5}, comms.Cartesian{1, 1}, expr.Real, []lattice.FieldOption{lattice.Fixed(0)}},
	{"complex", []int{4, 5}, comms.Cartesian{2, 1}, expr.Complex.Vector(expr.Colour, 2), []lattice.FieldOption{lattice.Twisted(0.4)}},
	{"odd", []int{8, 6}, comms.Cartesian{2, 2}, expr.Complex, []lattice.FieldOption{lattice.Odd, lattice.Antiperiodic.Along(1)}},
}

func (l layout) field(t *testing.T) *lattice.Field {
	g := lattice.Must(lattice.NewWith(l.extents, lattice.Options{Decomposition: mpitest.Dealt(l.ranks), Threads: 1}))
	t.Cleanup(g.Close)
	return lattice.Must(g.NewField(l.shape, l.options...))
}

// problem has a random b, and an operator m that is not Hermitian.
type problem struct {
	x, b, diagonal *lattice.Field
}

func newProblem(t *testing.T, l layout) problem {
	x := l.field(t)
	g := x.Grid()
	p := problem{x, lattice.Must(x.Like()), lattice.Must(g.NewField(expr.Real, lattice.Single, x.Parity()))}
	rng := g.NewRandom(7)
	p.b.Set(rng.Gaussian(l.shape))
	p.diagonal.Set(expr.Add(expr.Const(1.5), rng.Uniform(expr.Real)))
	return p
}

func eachProblem(t *testing.T, test func(*testing.T, problem)) {
	for _, l := range layouts {
		t.Run(l.name, func(t *testing.T) { test(t, newProblem(t, l)) })
	}
}

// hop returns m for a sign of 1, and its adjoint for -1.
func (p problem) hop(sign int) solver.Operator {
	z, reach := expr.Const(0.75), sign
	if p.x.Shape().IsComplex() {
		z = expr.ComplexConst(complex(0.5, 0.5*float64(sign)))
	}
	if p.x.Parity() != lattice.Both {
		reach *= 2
	}
	return solver.Stencil(func(in expr.Expr) expr.Expr {
		return expr.Sub(expr.Mul(p.diagonal, in), expr.Add(expr.Mul(z, expr.Shift(in, 0, reach)), expr.At(in, -sign, sign)))
	})
}

// normal returns m†m, which has an Inner.
func (p problem) normal(options ...lattice.FieldOption) solver.Operator {
	return solver.Normal(p.hop(1), p.hop(-1), lattice.Must(p.x.Like(options...)))
}

// hermitian returns m + m† + 1, which is positive and has no Inner.
func (p problem) hermitian() solver.Operator {
	return func(in *lattice.Field) solver.Image {
		return solver.Image{Value: expr.Add(p.hop(1)(in).Value, p.hop(-1)(in).Value, in)}
	}
}

// places returns where the real components of f lie in its ToSlice.
func places(f *lattice.Field) (at []int) {
	columns, size := f.Grid().Extents()[1], f.Shape().Size()
	for i := range f.Grid().Volume() * size {
		site := i / size
		if odd := (site/columns+site%columns)%2 == 1; f.Parity() == lattice.Both || odd == (f.Parity() == lattice.Odd) {
			at = append(at, i)
		}
	}
	return at
}

func vector(f *lattice.Field) (v []float64) {
	all := lattice.ToSlice[float64](f)
	for _, i := range places(f) {
		v = append(v, all[i])
	}
	return v
}

// dense returns the operator as a real matrix on real components.
func dense(a solver.Operator, like *lattice.Field) *mat.Dense {
	in, out, at := lattice.Must(like.Like(lattice.Double)), lattice.Must(like.Like(lattice.Double)), places(like)
	image, m := a(in), mat.NewDense(len(at), len(at), nil)
	store := in.Grid().Prepare(lattice.Assign(out, image.Value))
	for column, i := range at {
		unit := make([]float64, in.Grid().Volume()*in.Shape().Size())
		unit[i] = 1
		lattice.FromSlice(in, unit)
		if image.Before != nil {
			image.Before()
		}
		store.Run()
		m.SetCol(column, vector(out))
	}
	return m
}

func residualOf(m *mat.Dense, x, b []float64) float64 {
	var image mat.VecDense
	image.MulVec(m, mat.NewVecDense(len(x), x))
	return floats.Distance(image.RawVector().Data, b, 2) / floats.Norm(b, 2)
}

// checkSolution compares x with gonum's solution, and the result with gonum's residual.
func checkSolution(t *testing.T, m *mat.Dense, x, b *lattice.Field, result solver.Result, tolerance float64) {
	t.Helper()
	got, source := vector(x), vector(b)
	var want mat.VecDense
	if err := want.SolveVec(m, mat.NewVecDense(len(source), slices.Clone(source))); err != nil {
		t.Fatal(err)
	}
	if e := floats.Distance(got, want.RawVector().Data, 2) / floats.Norm(got, 2); !(e <= tolerance*mat.Cond(m, 2)) {
		t.Errorf("x is %g from the dense solution", e)
	}
	if r := residualOf(m, got, source); !(result.Residual <= tolerance && math.Abs(r-result.Residual) <= tolerance/20) {
		t.Errorf("%+v, but the dense residual is %g and the tolerance %g", result, r, tolerance)
	}
}

// method is a solver and the operator that it inverts.
type method struct {
	name     string
	operator func(problem) solver.Operator
	bind     func(p problem, a solver.Operator) (solver.Solver, error)
}

func plainCG(p problem, a solver.Operator) (solver.Solver, error) { return solver.NewCG(a, p.x, p.b) }

func normalOf(p problem) solver.Operator { return p.normal(p.x.Precision()) }

var methods = []method{
	{"CG", problem.hermitian, plainCG},
	{"NormalCG", normalOf, plainCG},
	{"MixedCG", problem.hermitian, func(p problem, a solver.Operator) (solver.Solver, error) {
		return solver.NewMixedCG(a, a, p.x, p.b)
	}},
	{"MixedNormalCG", normalOf, func(p problem, a solver.Operator) (solver.Solver, error) {
		return solver.NewMixedCG(a, p.normal(lattice.Single), p.x, p.b)
	}},
	{"BiCGSTAB", func(p problem) solver.Operator { return p.hop(1) }, func(p problem, a solver.Operator) (solver.Solver, error) {
		return solver.NewBiCGSTAB(a, p.x, p.b)
	}},
}

func eachMethod(t *testing.T, l layout, test func(*testing.T, problem, *mat.Dense, solver.Solver)) {
	for _, m := range methods {
		t.Run(l.name+"/"+m.name, func(t *testing.T) {
			p := newProblem(t, l)
			a := m.operator(p)
			s := lattice.Must(m.bind(p, a))
			defer s.Free()
			test(t, p, dense(a, p.x), s)
		})
	}
}
