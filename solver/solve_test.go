package solver_test

import (
	"context"
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/solver"
)

func TestUnderMPI(t *testing.T) {
	mpitest.Run(t, "TestAllMethodsAgree", "TestCancellingInOneProcessStopsAll")
}

// b has three Fourier modes, so this takes few iterations and few messages.
func TestAllMethodsAgree(t *testing.T) {
	x := layout{extents: []int{4, 4}, ranks: comms.Cartesian{1, 1}, shape: expr.Real}.field(t)
	a, b, want := helmholtz(1), lattice.Must(x.Like()), lattice.Must(x.Like())
	want.Fill(func(site []int, value []float64) { value[0] = float64(site[0] * site[0]) })
	b.Set(a(want).Value)
	for _, s := range []solver.Solver{
		lattice.Must(solver.NewCG(a, x, b)), lattice.Must(solver.NewMixedCG(a, a, x, b)), lattice.Must(solver.NewBiCGSTAB(a, x, b)),
		lattice.Must(solver.NewMultiShiftCG(a, []float64{0, 1}, []*lattice.Field{x, lattice.Must(x.Like())}, b)),
	} {
		x.Set(expr.Const(0))
		lattice.Must(s.Solve(t.Context(), solver.Goal{}))
		if e := math.Sqrt(lattice.Norm2(expr.Sub(x, want)) / lattice.Norm2(b)); !(e <= 1e-10) {
			t.Errorf("%T: the error is %g", s, e)
		}
	}
	pairs := lattice.Must(solver.Lanczos(t.Context(), a, x, solver.Search{Count: 1, Basis: 7}, solver.Goal{}))
	if !(math.Abs(pairs.Values[0]-1) < 1e-13) {
		t.Errorf("the least eigenvalue is %v, want 1", pairs.Values[0])
	}
}

func checkCause(t *testing.T, err error, want solver.Cause) {
	t.Helper()
	if missed, ok := errors.AsType[*solver.NotConverged](err); !ok || missed.Cause != want {
		t.Errorf("the error is %v, want that %v", err, want)
	}
}

func testSolutions(t *testing.T, l layout) {
	eachMethod(t, l, func(t *testing.T, p problem, m *mat.Dense, s solver.Solver) {
		goal := solver.Goal{Tolerance: 1e-12}
		result := lattice.Must(s.Solve(t.Context(), goal))
		checkSolution(t, m, p.x, p.b, result, goal.Tolerance)
		if again := lattice.Must(s.Solve(t.Context(), goal)); again != (solver.Result{Residual: result.Residual}) {
			t.Errorf("from the solution: %+v", again)
		}
	})
}

func TestRealSolutions(t *testing.T)      { testSolutions(t, layouts[0]) }
func TestComplexSolutions(t *testing.T)   { testSolutions(t, layouts[1]) }
func TestHalfFieldSolutions(t *testing.T) { testSolutions(t, layouts[2]) }

// x still holds the last solution, which is no guess at all at the next scale.
func TestAnyScaleOfB(t *testing.T) {
	eachMethod(t, layouts[0], func(t *testing.T, p problem, m *mat.Dense, s solver.Solver) {
		source := lattice.Must(p.b.Like())
		source.Swap(p.b)
		for _, scale := range []float64{1e-30, 1e30, 1e-250, 1e250} {
			p.b.Set(expr.Scale(scale, source))
			checkSolution(t, m, p.x, p.b, lattice.Must(s.Solve(t.Context(), solver.Goal{})), 1e-10)
		}
		p.b.Set(expr.Const(0))
		if result, err := s.Solve(t.Context(), solver.Goal{}); err != nil || result != (solver.Result{}) || lattice.Norm2(p.x) != 0 {
			t.Errorf("b = 0: %+v, %v, |x|² = %g", result, err, lattice.Norm2(p.x))
		}
	})
}

func TestSinglePrecision(t *testing.T) {
	l := layouts[2]
	l.options = append([]lattice.FieldOption{lattice.Single}, l.options...)
	for _, m := range []method{methods[0], methods[4]} {
		p := newProblem(t, l)
		p.b.Set(expr.Scale(1e-28, p.b))
		a := m.operator(p)
		s := lattice.Must(m.bind(p, a))
		checkSolution(t, dense(a, p.x), p.x, p.b, lattice.Must(s.Solve(t.Context(), solver.Goal{})), 1e-5)
		_, err := s.Solve(t.Context(), solver.Goal{Tolerance: 1e-12})
		checkCause(t, err, solver.Stagnated)
	}
}

func TestManyComponents(t *testing.T) {
	x := layout{extents: []int{4, 4}, ranks: comms.Cartesian{1, 1}, shape: expr.SpinColourMatrix}.field(t)
	b, want := lattice.Must(x.Like()), lattice.Must(x.Like())
	want.Fill(func(site []int, value []float64) {
		for i := range value {
			value[i] = math.Sin(float64(i * (1 + site[0] + 4*site[1])))
		}
	})
	a := solver.Stencil(func(u expr.Expr) expr.Expr { return expr.Sub(expr.Scale(3, u), expr.Shift(u, 0, 2)) })
	b.Set(a(want).Value)
	result := lattice.Must(lattice.Must(solver.NewCG(a, x, b)).Solve(t.Context(), solver.Goal{}))
	if e := lattice.Norm2(expr.Sub(x, want)); result.Iterations != 2 || !(e < 1e-24) {
		t.Errorf("two eigenvalues need two iterations: %+v, with a square error of %g", result, e)
	}
}

func TestFailuresSayWhy(t *testing.T) {
	eachMethod(t, layouts[0], func(t *testing.T, p problem, m *mat.Dense, s solver.Solver) {
		result, err := s.Solve(t.Context(), solver.Goal{Iterations: 3})
		checkCause(t, err, solver.OutOfIterations)
		if want := residualOf(m, vector(p.x), vector(p.b)); result.Iterations != 3 || !(math.Abs(result.Residual-want) < 1e-14) {
			t.Errorf("%+v, want a residual of %g", result, want)
		}
		_, err = s.Solve(t.Context(), solver.Goal{Tolerance: 1e-25})
		checkCause(t, err, solver.Stagnated)

		for _, f := range []*lattice.Field{p.b, p.diagonal} {
			kept := f.At(2, 2)
			f.SetAt(expr.Const(math.NaN()), 2, 2)
			_, err = s.Solve(t.Context(), solver.Goal{})
			checkCause(t, err, solver.NotFinite)
			f.SetAt(kept, 2, 2)
		}
		p.x.Set(expr.Const(0))
		checkSolution(t, m, p.x, p.b, lattice.Must(s.Solve(t.Context(), solver.Goal{})), 1e-10)

		for _, bad := range []solver.Goal{{Tolerance: -1}, {Tolerance: math.NaN()}, {Iterations: -1}} {
			if _, err := s.Solve(t.Context(), bad); err == nil {
				t.Errorf("%+v is accepted", bad)
			}
		}
	})
}

func TestUnsuitableOperators(t *testing.T) {
	x := square(t, 6)
	b := lattice.Must(x.Like())
	b.SetAt(expr.Const(1), 0, 0)
	_, err := lattice.Must(solver.NewCG(helmholtz(-3), x, b)).Solve(t.Context(), solver.Goal{})
	checkCause(t, err, solver.NotPositive)

	x.Set(expr.Const(0))
	skew := solver.Stencil(func(u expr.Expr) expr.Expr { return expr.Sub(expr.Shift(u, 0, 1), expr.Shift(u, 0, -1)) })
	_, err = lattice.Must(solver.NewBiCGSTAB(skew, x, b)).Solve(t.Context(), solver.Goal{})
	checkCause(t, err, solver.Breakdown)

	b.Set(expr.Const(0))
	_, err = lattice.Must(solver.NewCG(helmholtz(0), lattice.Must(x.Like(lattice.Fixed(1))), b)).Solve(t.Context(), solver.Goal{})
	checkCause(t, err, solver.NotLinear)
}

// With hops that never return, as in Wilson's operator, a point source makes the
// second residual orthogonal to the first.
func TestBiCGSTABSurvivesAPointSource(t *testing.T) {
	x := square(t, 6)
	b := lattice.Must(x.Like())
	b.SetAt(expr.Const(1), 0, 0)
	a := solver.Stencil(func(u expr.Expr) expr.Expr {
		return expr.Sub(expr.Scale(3, u), expr.Add(expr.At(u, 1, 0), expr.At(u, 0, 1)))
	})
	checkSolution(t, dense(a, x), x, b, lattice.Must(lattice.Must(solver.NewBiCGSTAB(a, x, b)).Solve(t.Context(), solver.Goal{})), 1e-10)
}

func TestFieldsMustMatch(t *testing.T) {
	x, a := square(t, 4), helmholtz(1)
	for name, b := range map[string]*lattice.Field{
		"x itself": x, "another grid": square(t, 4), "half": lattice.Must(x.Like(lattice.Even)), "complex": lattice.Must(x.Grid().NewField(expr.Complex)),
	} {
		for _, m := range []method{methods[0], methods[2], methods[4]} {
			if _, err := m.bind(problem{x: x, b: b}, a); err == nil {
				t.Errorf("%s accepts a b that is %s", m.name, name)
			}
		}
	}
	if _, err := solver.NewMixedCG(a, a, lattice.Must(x.Like(lattice.Single)), x); err == nil {
		t.Error("mixed precision accepts a Single x")
	}
	if _, err := solver.NewDeflation(&solver.Eigenpairs{Values: []float64{0}, Vectors: fieldsLike(x, 1)}, x, lattice.Must(x.Like())); err == nil {
		t.Error("deflation accepts a zero eigenvalue")
	}
}

// counted calls visit before each application of a.
func counted(a solver.Operator, visit func()) solver.Operator {
	return func(in *lattice.Field) solver.Image {
		image := a(in)
		before := image.Before
		image.Before = func() {
			if visit(); before != nil {
				before()
			}
		}
		return image
	}
}

func TestCancellingInOneProcessStopsAll(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	p, calls := newProblem(t, layouts[0]), 0
	a := counted(p.normal(), func() {
		if calls++; calls == 4 && process.Index() == process.Count()-1 {
			cancel()
		}
	})
	result, err := lattice.Must(solver.NewCG(a, p.x, p.b)).Solve(ctx, solver.Goal{})
	want := residualOf(dense(p.normal(), p.x), vector(p.x), vector(p.b))
	if !errors.Is(err, context.Canceled) || result.Iterations != 3 || !(math.Abs(result.Residual-want) < 1e-14) {
		t.Errorf("%+v, %v; want a residual of %g", result, err, want)
	}
}

func TestASolveAllocatesNothing(t *testing.T) {
	eachMethod(t, layouts[1], func(t *testing.T, p problem, _ *mat.Dense, s solver.Solver) {
		reset := p.x.Grid().Prepare(lattice.Assign(p.x, expr.Const(0)))
		if n := testing.AllocsPerRun(2, func() {
			reset.Run()
			lattice.Must(s.Solve(t.Context(), solver.Goal{}))
		}); n != 0 {
			t.Errorf("%g allocations", n)
		}
	})
}

// Restarting at each reliable update would about double the iterations here.
func TestMixedCGKeepsItsDirection(t *testing.T) {
	x, a := square(t, 48, lattice.Fixed(0)), helmholtz(0)
	b := lattice.Must(x.Like())
	b.Set(x.Grid().NewRandom(1).Gaussian(expr.Real))
	var exact, single int
	goal := solver.Goal{Tolerance: 1e-12}
	plain := lattice.Must(lattice.Must(solver.NewCG(counted(a, func() { exact++ }), x, b)).Solve(t.Context(), goal))
	if exact != plain.Iterations+2 {
		t.Errorf("%d applications in %d iterations", exact, plain.Iterations)
	}
	x.Set(expr.Const(0))
	exact = 0
	mixed := lattice.Must(lattice.Must(solver.NewMixedCG(counted(a, func() { exact++ }), counted(a, func() { single++ }), x, b)).Solve(t.Context(), goal))
	t.Logf("%d iterations plain, %d mixed with %d in double precision", plain.Iterations, mixed.Iterations, exact)
	if single != mixed.Iterations || exact > 15 || mixed.Iterations > plain.Iterations*13/10 {
		t.Errorf("%d applications in single precision", single)
	}
}
