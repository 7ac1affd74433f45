package solver_test

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/solver"
)

func TestSolutionsEqualGonums(t *testing.T) {
	for _, l := range layouts {
		eachMethod(t, l, func(t *testing.T, p problem, m *mat.Dense, s solver.Solver) {
			goal := solver.Goal{Tolerance: 1e-12}
			result := lattice.Must(s.Solve(t.Context(), goal))
			t.Logf("%+v", result)
			checkSolution(t, m, p.x, p.b, result, goal.Tolerance)
			if again := lattice.Must(s.Solve(t.Context(), goal)); again != (solver.Result{Residual: result.Residual}) {
				t.Errorf("from the solution: %+v", again)
			}
		})
	}
}
