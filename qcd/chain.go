package qcd

import (
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/solver"
)

// chain is a product of terms, as far as it has been applied: lines that fill scratch
// fields, and then a value on some sites.
type chain struct {
	*Dirac
	lines  []lattice.Line
	value  expr.Expr
	parity lattice.Parity
	// hopped says that the value reads a field shifted.
	hopped bool
	last   *lattice.Field // that was stored in
	err    error
}

// from starts a chain at the given sites of a value.
func (d *Dirac) from(value expr.Expr, parity lattice.Parity) *chain {
	return &chain{Dirac: d, value: value, parity: parity}
}

// store puts the value in a scratch field, unless it is a field.
func (c *chain) store() {
	if _, ok := c.value.(*lattice.Field); ok || c.err != nil {
		return
	}
	key := scratchKey{parity: c.parity}
	key.second = c.hopped && c.last != nil && c.last == c.scratch[key]
	if c.scratch[key] == nil {
		f, err := c.NewField(c.parity)
		if c.err = err; err != nil {
			return
		}
		c.scratch[key] = f
	}
	c.last, c.hopped = c.scratch[key], false
	c.lines, c.value = append(c.lines, lattice.Assign(c.last, c.value)), c.last
}

// settle makes the value fit to be mixed along a fifth dimension. Stored first, a hop
// stays a loop over the slices.
func (c *chain) settle() *chain {
	if c.hopped && c.shape.Copies() > 1 {
		c.store()
	}
	return c
}

// times applies a term that stays on a site, if there is one.
func (c *chain) times(t term, adjoint bool) *chain {
	if t != nil {
		c.value = t(c.settle().value, adjoint)
	}
	return c
}

// shift applies hop, which leads to the other colour.
func (c *chain) shift(adjoint bool) *chain {
	c.store()
	c.parity = map[lattice.Parity]lattice.Parity{lattice.Even: lattice.Odd, lattice.Odd: lattice.Even, lattice.Both: lattice.Both}[c.parity]
	if links, err := c.linksTo(c.parity); err != nil {
		c.err = err
	} else {
		c.value, c.hopped = c.hop(links, c.value, adjoint), true
	}
	return c
}

// across applies the part of the operator that joins neighbours.
func (c *chain) across(adjoint bool) *chain {
	if adjoint {
		return c.shift(true).times(c.spread, true)
	}
	return c.times(c.spread, false).shift(false)
}

// plus makes the value sign times itself, plus the diagonal term of a field.
func (c *chain) plus(sign float64, in expr.Expr, adjoint bool) *chain {
	c.value = expr.Add(expr.Scale(sign, c.settle().value), c.diagonal(in, adjoint))
	return c
}

// schur applies the Schur complement to the odd field that the chain starts at.
func (c *chain) schur(in expr.Expr, adjoint bool) *chain {
	return c.across(adjoint).times(c.inverse, adjoint).across(adjoint).plus(-1, in, adjoint)
}

// image prepares the chain. An operator cannot return an error, so a lack of memory
// is the panic that a statement has for it.
func (c *chain) image() solver.Image {
	if c.err != nil {
		panic(lattice.MemoryError{Err: c.err})
	}
	if c.lines == nil {
		return solver.Image{Value: c.value}
	}
	return solver.Image{Before: c.grid.Prepare(c.lines...).Run, Value: c.value}
}
