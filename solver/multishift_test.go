package solver_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/solver"
)

func fieldsLike(f *lattice.Field, n int) (fields []*lattice.Field) {
	for range n {
		fields = append(fields, lattice.Must(f.Like()))
	}
	return fields
}

func checkShifts(t *testing.T, m *mat.Dense, shifts []float64, x []*lattice.Field, b *lattice.Field, results []solver.Result, tolerance float64) {
	t.Helper()
	for i, shift := range shifts {
		shifted := mat.DenseCopyOf(m)
		for j := range m.RawMatrix().Rows {
			shifted.Set(j, j, m.At(j, j)+shift)
		}
		checkSolution(t, shifted, x[i], b, results[i], tolerance)
	}
}

func TestEachShiftEqualsGonums(t *testing.T) {
	shifts, goal := []float64{0.5, 0.01, 1e4, 3, 0.01}, solver.Goal{Tolerance: 1e-11}
	eachProblem(t, func(t *testing.T, p problem) {
		for _, a := range []solver.Operator{p.normal(), p.hermitian()} {
			x := fieldsLike(p.x, len(shifts))
			x[0].Set(expr.Scale(math.NaN(), p.b))
			s := lattice.Must(solver.NewMultiShiftCG(a, shifts, x, p.b))
			total := lattice.Must(s.Solve(t.Context(), goal))
			results := s.Results()
			checkShifts(t, dense(a, p.x), shifts, x, p.b, results, goal.Tolerance)
			if total.Iterations != results[1].Iterations || results[2].Iterations > 4 {
				t.Errorf("the least shift should set the cost, and the greatest drop out early: %+v of %+v", results, total)
			}
			s.Free()
		}
	})
}

// One application is slightly wrong, which the recurrences cannot notice.
func TestMissedShiftsArePolished(t *testing.T) {
	p, calls, gain := newProblem(t, layouts[0]), 0, expr.NewParam(1)
	faulty := func(in *lattice.Field) solver.Image {
		return solver.Image{Value: expr.Mul(gain, p.hermitian()(in).Value), Before: func() {
			if calls, gain.Value = calls+1, 1; calls == 3 {
				gain.Value += 1e-6
			}
		}}
	}
	shifts, x := []float64{0, 1, 2}, fieldsLike(p.x, 3)
	s := lattice.Must(solver.NewMultiShiftCG(faulty, shifts, x, p.b))
	total := lattice.Must(s.Solve(t.Context(), solver.Goal{}))
	checkShifts(t, dense(p.hermitian(), p.x), shifts, x, p.b, s.Results(), 1e-10)
	if total.Iterations <= s.Results()[0].Iterations {
		t.Errorf("nothing was polished: %+v of %+v", s.Results(), total)
	}
}

func TestMultiShiftLimits(t *testing.T) {
	p := newProblem(t, layouts[0])
	x := fieldsLike(p.x, 2)
	s := lattice.Must(solver.NewMultiShiftCG(p.normal(), []float64{1, 0}, x, p.b))
	total, err := s.Solve(t.Context(), solver.Goal{Iterations: 5})
	checkCause(t, err, solver.OutOfIterations)
	if total.Iterations != 5 || total.Residual != max(s.Results()[0].Residual, s.Results()[1].Residual) {
		t.Errorf("%+v of %+v", s.Results(), total)
	}
	if n := testing.AllocsPerRun(2, func() { lattice.Must(s.Solve(t.Context(), solver.Goal{})) }); n != 0 {
		t.Errorf("a solve makes %g allocations", n)
	}
	p.b.Set(expr.Const(0))
	if total, err := s.Solve(t.Context(), solver.Goal{}); err != nil || total != (solver.Result{}) || lattice.Norm2(x[0])+lattice.Norm2(x[1]) != 0 {
		t.Errorf("b = 0: %+v, %v", total, err)
	}
	for _, shifts := range [][]float64{nil, {1}, {1, math.NaN()}} {
		if _, err := solver.NewMultiShiftCG(p.normal(), shifts, x, p.b); err == nil {
			t.Errorf("shifts %v for two fields are accepted", shifts)
		}
	}
}
