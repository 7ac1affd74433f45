package solver_test

import (
	"context"
	"errors"
	"math"
	"math/cmplx"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/solver"
)

// spectrum returns gonum's eigenvalues. As a real matrix, a complex one has each twice.
func spectrum(t *testing.T, m *mat.Dense, shape expr.Shape) (values []float64) {
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(m.RawMatrix().Rows, m.RawMatrix().Data), false) {
		t.Fatal("gonum finds no eigenvalues")
	}
	all := eigen.Values(nil)
	for i := 0; i < len(all); i += shape.Size() / shape.Len() {
		values = append(values, all[i])
	}
	return values
}

func checkLanczos(t *testing.T, a solver.Operator, m *mat.Dense, like *lattice.Field, search solver.Search, tolerance float64) *solver.Eigenpairs {
	t.Helper()
	pairs, err := solver.Lanczos(t.Context(), a, like, search, solver.Goal{Tolerance: tolerance})
	if err != nil {
		t.Fatalf("%+v: %v", search, err)
	}
	t.Cleanup(pairs.Free)
	want := spectrum(t, m, like.Shape())
	bottom, top := want[0], want[len(want)-1]
	bound := tolerance * max(-bottom, top)
	if !floats.EqualApprox(pairs.Values, want[:search.Count], bound) {
		t.Errorf("%+v: eigenvalues %v, want %v", search, pairs.Values, want[:search.Count])
	}
	if !(top-bound <= pairs.Top && pairs.Top <= top+(top-bottom)/5+bound) {
		t.Errorf("%+v: the top is %g, want a little over %g", search, pairs.Top, top)
	}
	for i, v := range pairs.Vectors {
		scaled := vector(v)
		floats.Scale(pairs.Values[i], scaled)
		residual := residualOf(m, vector(v), scaled) * floats.Norm(scaled, 2)
		if !(residual <= bound && math.Abs(residual-pairs.Residuals[i]) <= bound/20) {
			t.Errorf("%+v: residual %d is %g, reported as %g, with a bound of %g", search, i, residual, pairs.Residuals[i], bound)
		}
		for j, u := range pairs.Vectors[:i+1] {
			inner := lattice.Inner(u, v)
			if i == j {
				inner--
			}
			if !(cmplx.Abs(inner) <= tolerance) {
				t.Errorf("%+v: <%d, %d> is off by %g", search, j, i, inner)
			}
		}
	}
	return pairs
}

func TestEigenpairsEqualGonums(t *testing.T) {
	eachProblem(t, func(t *testing.T, p problem) {
		a := p.normal()
		m := dense(a, p.x)
		for _, search := range []solver.Search{{Count: 4, Basis: 15}, {Count: 4, Basis: 15, Degree: 10}} {
			checkLanczos(t, a, m, p.x, search, 1e-11)
		}
	})
}

func TestEigenpairsInSinglePrecision(t *testing.T) {
	p := newProblem(t, layouts[1])
	a := p.hermitian()
	for _, degree := range []int{0, 7} {
		checkLanczos(t, a, dense(a, p.x), lattice.Must(p.x.Like(lattice.Single)), solver.Search{Count: 3, Basis: 15, Degree: degree}, 1e-5)
	}
}

func helmholtz(mass2 float64) solver.Operator {
	return solver.Stencil(func(u expr.Expr) expr.Expr { return expr.Sub(expr.Scale(mass2, u), expr.Laplacian(u)) })
}

func square(t *testing.T, n int, options ...lattice.FieldOption) *lattice.Field {
	return layout{extents: []int{n, n}, ranks: comms.Cartesian{1, 1}, shape: expr.Real, options: options}.field(t)
}

// On a periodic square the lowest levels have 1, 4, 4 and 4 states, and here some are negative.
func TestDegenerateEigenvaluesAreAllFound(t *testing.T) {
	like, a := square(t, 10), helmholtz(-0.5)
	m := dense(a, like)
	for _, search := range []solver.Search{{Count: 5}, {Count: 7, Basis: 15}, {Count: 9, Degree: 9}, {Count: 2, Basis: 15, Degree: 100}} {
		checkLanczos(t, a, m, like, search, 1e-9)
	}
}

func TestLanczosWhenTheKrylovSpaceEnds(t *testing.T) {
	like := square(t, 3)
	twice := solver.Stencil(func(u expr.Expr) expr.Expr { return expr.Scale(2, u) })
	for _, a := range []solver.Operator{twice, helmholtz(1)} {
		for _, search := range []solver.Search{{Count: 1}, {Count: 6}, {Count: 3, Degree: 5}} {
			checkLanczos(t, a, dense(a, like), like, search, 1e-12)
		}
	}
}

func TestChebyshevSavesSteps(t *testing.T) {
	const n = 40
	like, a := square(t, n, lattice.Fixed(0)), helmholtz(0)
	level := func(k float64) float64 { return 2 - 2*math.Cos(k*math.Pi/(n+1)) }
	want := []float64{2 * level(1), level(1) + level(2), level(1) + level(2), 2 * level(2)}
	var steps []int
	for _, degree := range []int{0, 25} {
		pairs := lattice.Must(solver.Lanczos(t.Context(), a, like, solver.Search{Count: 4, Basis: 15, Degree: degree}, solver.Goal{}))
		if !floats.EqualApprox(pairs.Values, want, 1e-12) {
			t.Errorf("degree %d: %v, want %v", degree, pairs.Values, want)
		}
		steps = append(steps, pairs.Iterations)
	}
	if steps[1] > steps[0]/4 {
		t.Errorf("%d steps with the polynomial, and %d without", steps[1], steps[0])
	}
}

// The first Ritz values of a tight basis lie too high to give a window.
func TestChebyshevWithATightBasis(t *testing.T) {
	like, a := square(t, 12), helmholtz(1)
	m := dense(a, like)
	plain := checkLanczos(t, a, m, like, solver.Search{Count: 5, Basis: 7}, 1e-9)
	fast := checkLanczos(t, a, m, like, solver.Search{Count: 5, Basis: 7, Degree: 21}, 1e-9)
	if fast.Iterations > plain.Iterations/2 {
		t.Errorf("%d steps with the polynomial, and %d without", fast.Iterations, plain.Iterations)
	}
}

func TestLanczosFailures(t *testing.T) {
	like, search := square(t, 10), solver.Search{Count: 2, Basis: 7}
	for _, c := range []struct {
		a    solver.Operator
		goal solver.Goal
		want solver.Cause
	}{
		{helmholtz(1), solver.Goal{Iterations: 10}, solver.OutOfIterations},
		{helmholtz(1), solver.Goal{Tolerance: 1e-20}, solver.Stagnated},
		{helmholtz(math.NaN()), solver.Goal{}, solver.NotFinite},
	} {
		_, err := solver.Lanczos(t.Context(), c.a, like, search, c.goal)
		checkCause(t, err, c.want)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := solver.Lanczos(ctx, helmholtz(1), like, search, solver.Goal{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
	for _, bad := range []solver.Search{{}, {Count: 98}, {Count: 4, Basis: 5}, {Count: 1, Degree: -1}} {
		if _, err := solver.Lanczos(t.Context(), helmholtz(1), like, bad, solver.Goal{}); err == nil {
			t.Errorf("%+v is accepted", bad)
		}
	}
}

func TestDeflationIsExactOnTheEigenvectors(t *testing.T) {
	eachProblem(t, func(t *testing.T, p problem) {
		a := p.hermitian()
		pairs := lattice.Must(solver.Lanczos(t.Context(), a, p.x, solver.Search{Count: 9, Basis: 23}, solver.Goal{Tolerance: 1e-13}))
		defer pairs.Free()
		deflation, cg := lattice.Must(solver.NewDeflation(pairs, p.x, p.b)), lattice.Must(solver.NewCG(a, p.x, p.b))
		plain := lattice.Must(cg.Solve(t.Context(), solver.Goal{}))

		deflation.Guess()
		for i, v := range pairs.Vectors {
			if left := lattice.Inner(v, expr.Sub(p.b, a(p.x).Value)); !(cmplx.Abs(left) < 1e-11) {
				t.Errorf("the residual has %g of vector %d", left, i)
			}
		}
		deflated := lattice.Must(cg.Solve(t.Context(), solver.Goal{}))
		checkSolution(t, dense(a, p.x), p.x, p.b, deflated, 1e-10)
		if deflated.Iterations >= plain.Iterations {
			t.Errorf("%d iterations deflated, and %d plain", deflated.Iterations, plain.Iterations)
		}
		if n := testing.AllocsPerRun(3, deflation.Guess); n != 0 && !mpitest.Launched() {
			t.Errorf("a guess makes %g allocations", n)
		}
	})
}
