package qcd

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/funnel"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/solver"
)

// Solver solves D x = b on the whole lattice, by way of the Schur complement on the
// odd sites. It is bound to x and b, which the caller refills between solves. The
// odd sites of x are the starting guess.
type Solver struct {
	// Lenient has [Solver.Propagator] keep a column that runs out of iterations or
	// stagnates, and go on. The result's residual then exceeds the tolerance.
	Lenient bool

	dirac *Dirac
	x, b  *lattice.Field
	// odd is the solution of the odd system, and right its right-hand side.
	odd, right *lattice.Field
	owned      []*lattice.Field
	inner      solver.Solver
	deflation  *solver.Deflation
	// reduce makes the odd system, and restore gives x and its residual.
	reduce, restore *lattice.Statement
	// These are the squared norms of b and of both halves of the residual.
	source, residual [2]float64
	// iterate is inner's Solve, on MPI's thread.
	iterate func(attempt) outcome
}

type attempt struct {
	ctx  context.Context
	goal solver.Goal
}

type outcome struct {
	reached solver.Result
	err     error
}

// NewCG returns a solver by conjugate gradients on [Dirac.Positive].
func (d *Dirac) NewCG(x, b *lattice.Field) (*Solver, error) {
	return d.newSolver(x, b, !d.hermitian, func(s *Solver, scratch *lattice.Field) (solver.Solver, error) {
		return solver.NewCG(d.Positive(scratch), s.odd, s.right)
	})
}

// NewMixedCG is NewCG that iterates with single, the same action on the same links in
// single precision. The result is as exact, and takes about half the memory traffic.
func (d *Dirac) NewMixedCG(single *Dirac, x, b *lattice.Field) (*Solver, error) {
	if d.precision != lattice.Double || single.precision != lattice.Single || single.grid != d.grid || single.shape != d.shape {
		return nil, errors.New("a mixed solve needs one operator in double precision, and the same on the same grid in single")
	}
	return d.newSolver(x, b, !d.hermitian, func(s *Solver, scratch *lattice.Field) (solver.Solver, error) {
		narrow, err := s.own(lattice.Single)
		if err := cmp.Or(err, single.checkRedBlack()); err != nil {
			return nil, err
		}
		return solver.NewMixedCG(d.Positive(scratch), single.Positive(narrow), s.odd, s.right)
	})
}

// NewBiCGSTAB returns a solver by BiCGSTAB on [Dirac.Schur]. It often beats CG for
// Wilson and clover quarks, and does not converge for a domain wall.
func (d *Dirac) NewBiCGSTAB(x, b *lattice.Field) (*Solver, error) {
	return d.newSolver(x, b, false, func(s *Solver, _ *lattice.Field) (solver.Solver, error) {
		return solver.NewBiCGSTAB(d.Schur(), s.odd, s.right)
	})
}

func (s *Solver) own(options ...lattice.FieldOption) (*lattice.Field, error) {
	f, err := s.dirac.NewField(append(options, lattice.Odd)...)
	if err == nil {
		s.owned = append(s.owned, f)
	}
	return f, err
}

// newSolver multiplies the odd system by S† if normal is set.
func (d *Dirac) newSolver(x, b *lattice.Field, normal bool, inner func(s *Solver, scratch *lattice.Field) (solver.Solver, error)) (_ *Solver, err error) {
	if err := cmp.Or(d.accepts(x, lattice.Both), d.accepts(b, lattice.Both), d.checkRedBlack()); err != nil {
		return nil, err
	}
	if x == b {
		return nil, errors.New("the solution and the source must be two fields")
	}
	s := &Solver{dirac: d, x: x, b: b}
	defer func() {
		if err != nil {
			s.Free()
		}
	}()
	var scratch *lattice.Field
	for _, f := range []**lattice.Field{&s.odd, &s.right, &scratch} {
		if *f, err = s.own(); err != nil {
			return nil, err
		}
	}
	if err := s.prepare(scratch, normal); err != nil {
		return nil, err
	}
	s.iterate = funnel.Bind(func(a attempt) (o outcome) {
		o.reached, o.err = s.inner.Solve(a.ctx, a.goal)
		return o
	})
	s.inner, err = inner(s, scratch)
	return s, err
}

func (s *Solver) prepare(scratch *lattice.Field, normal bool) (err error) {
	d := s.dirac
	var lines []lattice.Line
	// assign ends a chain, by setting a field to a function of its value.
	assign := func(c *chain, to lattice.Assignable, f func(value expr.Expr) expr.Expr) {
		lines, err = append(append(lines, c.settle().lines...), lattice.Assign(to, f(c.value))), cmp.Or(err, c.err)
	}
	sourceLess := func(value expr.Expr) expr.Expr { return expr.Sub(s.b, value) }

	reduced := map[bool]*lattice.Field{false: s.right, true: scratch}[normal]
	lines = []lattice.Line{lattice.SumInto(&s.source[0], expr.Norm2(s.b)), lattice.Assign(s.odd, s.x)}
	assign(d.from(s.b, lattice.Even).times(d.inverse, false).across(false), reduced, sourceLess)
	if normal {
		assign(d.from(scratch, lattice.Odd).schur(scratch, true), s.right, func(value expr.Expr) expr.Expr { return value })
	}
	if err != nil {
		return err
	}
	s.reduce = d.grid.Prepare(lines...)

	lines = []lattice.Line{lattice.Assign(s.x.On(lattice.Odd), s.odd)}
	assign(d.from(s.odd, lattice.Odd).across(false), s.x.On(lattice.Even), func(value expr.Expr) expr.Expr { return d.inverse(sourceLess(value), false) })
	for i, parity := range []lattice.Parity{lattice.Even, lattice.Odd} {
		c := d.from(s.x, parity).across(false).plus(1, s.x, false)
		c.value = sourceLess(c.value)
		c.store()
		lines, err = append(append(lines, c.lines...), lattice.SumInto(&s.residual[i], expr.Norm2(c.value))), cmp.Or(err, c.err)
	}
	if err == nil {
		s.restore = d.grid.Prepare(lines...)
	}
	return err
}

// Deflate starts each later solve from the part of its solution that lies along
// eigenvectors of [Dirac.Positive], and not from x. The solver must be a CG, and the
// vectors must outlive its solves.
func (s *Solver) Deflate(pairs *solver.Eigenpairs) (err error) {
	if _, ok := s.inner.(*solver.BiCGSTAB); ok {
		return errors.New("only a CG solve can be deflated")
	}
	s.deflation, err = solver.NewDeflation(pairs, s.odd, s.right)
	return err
}

// Solve implements [solver.Solver]. Its residual is |b - D x|/|b| on the whole
// lattice, which is not that of the odd system: where it misses the goal, the odd
// system is solved further.
func (s *Solver) Solve(ctx context.Context, goal solver.Goal) (result solver.Result, err error) {
	if goal, err = goal.For(s.x); err != nil {
		return result, err
	}
	if s.reduce.Run(); s.deflation != nil {
		s.deflation.Guess()
	}
	for odd, before := (solver.Goal{Tolerance: goal.Tolerance / 2}), math.Inf(1); ; before = result.Residual {
		odd.Iterations = goal.Iterations - result.Iterations
		o := s.iterate(attempt{ctx, odd})
		reached, err := o.reached, o.err
		failure, failed := errors.AsType[*solver.NotConverged](err)
		if err != nil && !failed {
			return result, err
		}
		s.restore.Run()
		if result.Iterations += reached.Iterations; s.source[0] != 0 {
			result.Residual = math.Sqrt((s.residual[0] + s.residual[1]) / s.source[0])
		}
		cause := solver.Stagnated
		switch {
		case result.Residual <= goal.Tolerance:
			return result, nil
		case failed:
			cause = failure.Cause
		case result.Iterations >= goal.Iterations:
			cause = solver.OutOfIterations
		case result.Residual < before && reached.Residual > 0:
			odd.Tolerance = reached.Residual * goal.Tolerance / result.Residual / 2
			continue
		}
		return result, &solver.NotConverged{Result: result, Tolerance: goal.Tolerance, Cause: cause}
	}
}

// Free implements [solver.Solver].
func (s *Solver) Free() {
	if s.inner != nil {
		s.inner.Free()
	}
	for _, f := range s.owned {
		f.Free()
	}
}
