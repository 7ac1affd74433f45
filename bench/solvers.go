package bench

import (
	"context"
	"errors"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
	"github.com/weft-hpc/weft/solver"
)

// light is an action whose solves take some tens of iterations on a hot gauge field.
var light = qcd.Wilson{Mass: -1.6, Boundary: qcd.Antiperiodic}

// system is d x = b on the gauge field u.
type system struct {
	d       *qcd.Dirac
	u, x, b *lattice.Field
}

// solving returns the case that times whole solves from zero, and divides by their
// iterations. A solve succeeds only if the true residual meets the goal, which is the check.
func solving(newSolver func(system) (solver.Solver, error)) prepareFunc {
	return onGauge(func(ctx context.Context, u *lattice.Field, rng *lattice.Random, p Precision) (trial, error) {
		d, b, x, err := quarks(u, rng, light)
		if err != nil {
			return trial{}, err
		}
		s, err := newSolver(system{d, u, x, b})
		if err != nil {
			return trial{}, err
		}
		goal := solver.Goal{Tolerance: [...]float64{Single: 1e-5, Double: 1e-8}[p]}
		first, err := s.Solve(ctx, goal)
		forget := u.Grid().Prepare(lattice.Assign(x, expr.Const(0)))
		return trial{times: first.Iterations, run: func() error {
			forget.Run()
			_, err := s.Solve(ctx, goal)
			return err
		}}, err
	})
}

func newCG(s system) (solver.Solver, error) { return s.d.NewCG(s.x, s.b) }

func newBiCGSTAB(s system) (solver.Solver, error) { return s.d.NewBiCGSTAB(s.x, s.b) }

func newMixedCG(s system) (solver.Solver, error) {
	single, err := qcd.NewDirac(s.u, light, lattice.Single)
	if err != nil {
		return nil, err
	}
	return s.d.NewMixedCG(single, s.x, s.b)
}

// newMultiShift solves on the odd sites. The shifts are small, so that none of the
// solutions is done much before the others.
func newMultiShift(s system) (solver.Solver, error) {
	shifts := []float64{0, 1e-4, 2e-4, 4e-4}
	odd, errs := make([]*lattice.Field, 2+len(shifts)), make([]error, 2+len(shifts))
	for i := range odd {
		odd[i], errs[i] = s.d.NewField(lattice.Odd)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	b, scratch := odd[0], odd[1]
	b.Set(s.b)
	return solver.NewMultiShiftCG(s.d.Positive(scratch), shifts, odd[2:], b)
}
