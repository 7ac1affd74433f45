package qcd

import (
	"context"
	"errors"
	"fmt"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/solver"
)

// PropagatorShape returns that of a propagator in four dimensions: a spin-colour
// matrix, or a colour matrix for staggered quarks.
func (d *Dirac) PropagatorShape() expr.Shape {
	if d.shape == expr.ColourVector {
		return expr.ColourMatrix
	}
	return expr.SpinColourMatrix
}

// Propagator sets each column of q to the solution for that column of the source,
// which is a field of q's shape, or of numbers that stand for multiples of the unit
// matrix. For a domain wall q has the quark on the walls, or all slices if its shape
// has their [expr.Batch] index. It overwrites the solver's x and b. The result has
// the iterations of all columns, and the worst residual.
func (s *Solver) Propagator(ctx context.Context, q, source *lattice.Field, goal solver.Goal) (total solver.Result, err error) {
	d, matrix, column := s.dirac, s.dirac.PropagatorShape(), s.dirac.shape
	solution := expr.Expr(s.x)
	wanted := matrix
	if d.wall != nil {
		switch column = expr.SpinColourVector; q.Shape().Copies() {
		case 1:
			solution = OnWalls(s.x)
		case d.wall.Ls:
			wanted = matrix.Vector(expr.Batch, d.wall.Ls)
		default:
			return total, fmt.Errorf("the propagator has %d slices, and the domain wall %d", q.Shape().Copies(), d.wall.Ls)
		}
	}
	switch {
	case q.Shape() != wanted || source.Shape() != matrix && !source.Shape().IsScalar():
		return total, fmt.Errorf("the propagator is a %v and its source a %v: it must be a %v, and the source a %v or a number", q.Shape(), source.Shape(), wanted, matrix)
	case q == source || q.Grid() != d.grid || source.Grid() != d.grid || q.Parity() != lattice.Both || source.Parity() != lattice.Both:
		return total, errors.New("a propagator and its source must be two fields, on all sites of the operator's grid")
	}

	// A unit vector of parameters picks the column, so that one statement serves all.
	picks := make([]expr.Param, column.Len())
	unit := expr.Assemble(column, func(i int) expr.Expr { return []expr.Expr{&picks[i/2], expr.Const(0)}[i%2] })
	lines := []lattice.Line{lattice.Assign(s.b, expr.Const(0))}
	if eta := expr.Mul(source, unit); d.wall == nil {
		lines[0] = lattice.Assign(s.b, eta)
	} else {
		lines = d.wall.enter(d, s.b, s.x, eta)
	}
	begin := d.grid.Prepare(append(lines, lattice.Assign(s.x, expr.Const(0)))...)
	outer := expr.Outer
	if solution.Tensor().Shape().Copies() > 1 {
		outer = func(x, y expr.Expr) expr.Tensor {
			slices := make([]expr.Expr, d.wall.Ls)
			for s := range slices {
				slices[s] = expr.Outer(expr.Peek(x, expr.Batch, s), y)
			}
			return expr.Stack(expr.Batch, slices...)
		}
	}
	end := d.grid.Prepare(lattice.Assign(q, expr.Add(q, outer(solution, unit))))
	q.Set(expr.Const(0))
	for i := range picks {
		clear(picks)
		picks[i].Value = 1
		begin.Run()
		result, err := s.Solve(ctx, goal)
		total = solver.Result{Iterations: total.Iterations + result.Iterations, Residual: max(total.Residual, result.Residual)}
		miss, missed := errors.AsType[*solver.NotConverged](err)
		kept := s.Lenient && missed && (miss.Cause == solver.OutOfIterations || miss.Cause == solver.Stagnated)
		if err != nil && !kept {
			return total, fmt.Errorf("column %d of the propagator: %w", i, err)
		}
		end.Run()
	}
	return total, nil
}

// OnWalls returns the four-dimensional quark field or propagator of one that has all
// the slices of a domain wall.
func OnWalls(q expr.Expr) expr.Tensor {
	return expr.Add(expr.Mul(minusChiral, expr.Peek(q, expr.Batch, 0)), expr.Mul(plusChiral, expr.Peek(q, expr.Batch, q.Tensor().Shape().Copies()-1)))
}
