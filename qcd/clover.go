package qcd

import (
	"fmt"
	"math"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// Clover is the [Wilson] operator less ½ Σ csw γμ γν Fμν over μ < ν. Fμν is (Q - Q†)/8
// for the sum Q of the four plaquettes at a site, and keeps its trace.
type Clover struct {
	Wilson
	// Spatial and Temporal are csw in the planes without and with time.
	Spatial, Temporal float64
}

// The term on a site is two Hermitian 6x6 blocks, one for each chirality. Packed, a
// block is a real 6x6 matrix with the real parts on and above the diagonal, and the
// imaginary parts below.
const block = 6

var packedShape = expr.Vector(2 * block * block)

// blocks is the complex numbers of both.
type blocks [2][block][block]expr.Tensor

func (b *blocks) pack() expr.Tensor {
	return expr.Assemble(packedShape, func(i int) expr.Expr {
		row, column := i/block%block, i%block
		if z := b[i/block/block][row][column]; row > column {
			return expr.Im(z)
		} else {
			return expr.Re(z)
		}
	})
}

func eachEntry(entry func(chirality, row, column int) expr.Tensor) (b blocks) {
	for i := range packedShape.Size() {
		b[i/block/block][i/block%block][i%block] = entry(i/block/block, i/block%block, i%block)
	}
	return b
}

func unpack(packed expr.Expr) blocks {
	return eachEntry(func(chirality, row, column int) expr.Tensor {
		at := func(row, column int) expr.Tensor { return expr.Component(packed, (chirality*block+row)*block+column) }
		switch {
		case row > column:
			return expr.Add(at(column, row), expr.Mul(expr.I, at(row, column)))
		case row < column:
			return expr.Sub(at(row, column), expr.Mul(expr.I, at(column, row)))
		}
		return at(row, row)
	})
}

// matrix returns the blocks as a spin-colour matrix.
func (b *blocks) matrix() expr.Tensor {
	return expr.Assemble(expr.SpinColourMatrix, func(i int) expr.Expr {
		s, t, c, d := i/72, i/18%4, i/6%3, i/2%3
		if s/2 != t/2 {
			return expr.Const(0)
		}
		return expr.Component(expr.Convert(b[s/2][s%2*3+c][t%2*3+d], expr.Complex), i%2)
	})
}

// invert is Gauss-Jordan elimination. A Hermitian matrix has real pivots.
func (b *blocks) invert() {
	for i := range b {
		m := &b[i]
		for p := range block {
			pivot := expr.Div(expr.Const(1), expr.Re(m[p][p]))
			m[p][p] = expr.Const(1)
			for c := range block {
				m[p][c] = expr.Mul(pivot, m[p][c])
			}
			for r := range block {
				if factor := m[r][p]; r != p {
					m[r][p] = expr.Const(0)
					for c := range block {
						m[r][c] = expr.Sub(m[r][c], expr.Mul(factor, m[p][c]))
					}
				}
			}
		}
	}
}

// fieldStrength returns Fμν.
func fieldStrength(u expr.Expr, mu, nu int) expr.Tensor {
	var q expr.Tensor
	sides := [4][2]int{{mu, 1}, {nu, 1}, {mu, -1}, {nu, -1}}
	for first := range sides {
		loop := expr.Const(1)
		at := make([]int, 4)
		for i := range sides {
			axis, step := sides[(first+i)%4][0], sides[(first+i)%4][1]
			if at[axis] += min(0, step); step > 0 {
				loop = expr.Mul(loop, expr.At(Link(u, axis), at...))
				at[axis]++
			} else {
				loop = expr.Mul(loop, expr.Adj(expr.At(Link(u, axis), at...)))
			}
		}
		q = expr.Add(q, loop)
	}
	return expr.Scale(1.0/8, expr.Sub(q, expr.Adj(q)))
}

func (c Clover) outline(g *lattice.Grid) (outline, error) {
	if !finite(c.Spatial, c.Temporal) {
		return outline{}, fmt.Errorf("csw is %g and %g: both must be finite", c.Spatial, c.Temporal)
	}
	o, err := c.Wilson.outline(g)
	o.clover, o.singular = true, false // only the links can tell
	return o, err
}

func (c Clover) build(d *Dirac, u *lattice.Field) error {
	if err := c.Wilson.build(d, u); err != nil {
		return err
	}
	packed, err := d.own(packedShape, lattice.Both)
	if err != nil {
		return err
	}
	add := func(m expr.Expr) {
		b := eachEntry(func(chirality, row, column int) expr.Tensor {
			return expr.Peek(expr.Peek(expr.Convert(m, expr.SpinColourMatrix), expr.Spin, 2*chirality+row/3, 2*chirality+column/3), expr.Colour, row%3, column%3)
		})
		packed.Set(expr.Add(packed, b.pack()))
	}
	add(expr.Const(c.onSite()))
	for nu := range 4 {
		for mu := range nu {
			csw := expr.NewParam(-0.5 * []float64{c.Spatial, c.Temporal}[nu/3])
			add(expr.Mul(expr.GammaMu(mu).Times(expr.GammaMu(nu)), expr.Mul(csw, fieldStrength(u, mu, nu))))
		}
	}
	times := func(packed expr.Expr) term {
		b := unpack(packed)
		return func(psi expr.Expr, _ bool) expr.Tensor { return expr.Mul(b.matrix(), psi) }
	}
	if d.diagonal, d.inverse = times(packed), nil; !checkered(d.grid) {
		return nil
	}

	inverse, err := d.own(packedShape, lattice.Even)
	if err != nil {
		return err
	}
	b := unpack(packed)
	b.invert()
	inverse.Set(b.pack())
	// Elimination without pivoting can fail on a matrix that is not positive.
	probe := expr.Assemble(d.shape, func(i int) expr.Expr { return expr.Const(math.Cos(float64(i))) })
	off := lattice.Max(expr.Norm2(expr.Sub(d.diagonal(times(inverse)(probe, false), false), probe)))
	if math.Sqrt(off) < map[lattice.Precision]float64{lattice.Double: 1e-9, lattice.Single: 1e-2}[d.precision] {
		d.inverse = times(inverse)
	}
	return nil
}
