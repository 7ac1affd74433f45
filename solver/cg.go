package solver

import (
	"context"
	"errors"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// reliableDrop is how far a float32 residual falls before float64 recomputes it.
const reliableDrop = 0.1

// CG is the conjugate gradient method, for a Hermitian positive operator.
type CG struct {
	work    workspace
	system  *system
	descent *descent
	r       *lattice.Field
	drop    float64

	// r and p are unit times their size in the system, and weight undoes all scaling.
	unit, weight   expr.Param
	stride, beta   expr.Param // x += stride p; p = r + beta p
	keep, refill   expr.Param // p = keep p + refill r
	alpha          float64
	norm2, overlap float64 // |r|² and Re <r, p>

	start, reload, redirect, update *lattice.Statement
	flush                           *lattice.Statement // nil if update adds to x itself
}

// NewCG returns a solver of a x = b. It is bound to x and b, which the caller
// refills between solves; x is the starting guess. It takes two fields like x, or
// three if the operator's Image has no Inner.
func NewCG(a Operator, x, b *lattice.Field) (*CG, error) { return newCG(a, nil, x, b) }

// NewMixedCG is NewCG for a Double x, but iterates with single, which is the same
// operator on Single fields. Each time the residual has fallen tenfold, a recomputes
// it, and the search direction is kept. It takes one field like x, and three or
// four Single ones.
func NewMixedCG(a, single Operator, x, b *lattice.Field) (*CG, error) {
	if single == nil || x.Precision() != lattice.Double {
		return nil, errors.New("solver: mixed precision needs a Double solution and an operator on Single fields")
	}
	return newCG(a, single, x, b)
}

func newCG(a, single Operator, x, b *lattice.Field) (*CG, error) {
	if err := checkSpace(x, b); err != nil {
		return nil, err
	}
	c, g := &CG{drop: arithmeticOf(x).epsilon}, x.Grid()
	w := &c.work
	exact := w.like(x)
	iterated, r, sum := a, exact, x
	if single != nil {
		iterated, r, sum = single, w.like(x, lattice.Single), w.like(x, lattice.Single)
	}
	p := w.like(sum)
	if w.err != nil {
		return nil, w.err
	}
	if c.descent = newCurvedDescent(iterated, p, r, w); w.err != nil {
		return nil, w.err
	}
	if single == nil {
		c.system = newSystem(c.descent, p, exact, x, b)
	} else {
		c.system = newSystem(newDescent(a(x), exact), x, exact, x, b)
		c.flush = g.Prepare(lattice.Assign(x, plus(x, &c.weight, sum)), zero(sum))
		c.drop = reliableDrop
	}

	c.r = r
	rescale := lattice.Assign(r, expr.Mul(&c.unit, exact))
	c.start = g.Prepare(rescale, norm2Into(&c.norm2, r), lattice.Assign(p, r))
	c.reload = g.Prepare(rescale, norm2Into(&c.norm2, r), realInnerInto(&c.overlap, r, p))
	c.redirect = g.Prepare(lattice.Assign(p, plus(expr.Mul(&c.keep, p), &c.refill, r)))
	c.update = g.Prepare(lattice.Assign(sum, plus(sum, &c.stride, p)), lattice.Assign(p, plus(r, &c.beta, p)))
	return c, nil
}

// Solve implements [Solver].
func (c *CG) Solve(ctx context.Context, goal Goal) (Result, error) {
	return c.system.solve(ctx, goal, 0, c, c.drop)
}

// Free implements [Solver].
func (c *CG) Free() { c.work.free() }

func (c *CG) begin(unit float64, first bool) {
	previous := c.unit.Value
	c.unit.Value, c.weight.Value = unit, 1/unit/c.system.scale.Value
	if first {
		c.start.Run()
		return
	}
	// p keeps its part that is orthogonal to the new r. Then <r, p> = |r|², on
	// which the step's length relies.
	c.reload.Run()
	c.keep.Value = unit / previous
	c.refill.Value = 1 - c.keep.Value*c.overlap/c.norm2
	c.redirect.Run()
}

func (c *CG) step() (float64, Cause) {
	c.descent.apply()
	curvature := *c.descent.image.Inner
	switch {
	case !finite(curvature):
		return 0, NotFinite
	case curvature <= 0:
		return 0, NotPositive
	}
	c.alpha = c.norm2 / curvature
	next := c.descent.advance(c.alpha)
	norm, cause := normOf(next)
	if cause == none {
		c.stride.Value, c.beta.Value, c.norm2 = c.alpha, next/c.norm2, next
		if c.flush == nil {
			c.stride.Value *= c.weight.Value
		}
		c.update.Run()
	}
	return norm, cause
}

func (c *CG) end() {
	if c.flush != nil {
		c.flush.Run()
	}
}
