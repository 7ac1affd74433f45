package bench

import (
	"context"
	"errors"
	"math"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
	"github.com/weft-hpc/weft/solver"
)

// wallSlices is Ls in the cases with a domain wall.
const wallSlices = 16

var (
	clover    = qcd.Clover{Wilson: qcd.Wilson{Mass: 0.1}, Spatial: 1.5, Temporal: 1.5}
	mobius    = qcd.DomainWall{Mass: 0.1, M5: 1.8, Ls: wallSlices, B: 1.5, C: 0.5}
	staggered = qcd.Staggered{Mass: 0.1}
)

// quarks makes u hot, and returns an operator on it, a random field and a field of zeros.
func quarks(u *lattice.Field, rng *lattice.Random, action qcd.Action) (d *qcd.Dirac, in, out *lattice.Field, err error) {
	qcd.Randomize(u, rng)
	if d, err = qcd.NewDirac(u, action, u.Precision()); err != nil {
		return nil, nil, nil, err
	}
	in, errIn := noise(u.Grid(), rng, d.Shape(), u.Precision())
	out, errOut := d.NewField()
	return d, in, out, errors.Join(errIn, errOut)
}

// dirac returns the case that applies one of an action's operators. It checks the
// result at the origin against a formula, which has no spin projection or packing.
func dirac(action qcd.Action, operator func(*qcd.Dirac) solver.Operator, want func(u, psi values) expr.Tensor) prepareFunc {
	return onGauge(func(_ context.Context, u *lattice.Field, rng *lattice.Random, p Precision) (trial, error) {
		d, in, out, err := quarks(u, rng, action)
		if err != nil {
			return trial{}, err
		}
		image := operator(d)(in)
		statement := u.Grid().Prepare(lattice.Assign(out, image.Value))
		run := func() {
			if image.Before != nil {
				image.Before()
			}
			statement.Run()
		}
		run()
		off := expr.Sub(origin(out), want(valuesOf(u), valuesOf(in)))
		return trial{run: infallible(run)}, p.near("the error at the origin", math.Sqrt(expr.Eval(expr.Norm2(off)).Real()), 0)
	})
}

// offset is a site near the origin.
type offset [4]int

func (x offset) plus(axis, step int) offset {
	x[axis] += step
	return x
}

// values is a periodic field, as constants.
type values func(offset) expr.Tensor

func valuesOf(f *lattice.Field) values {
	return func(x offset) expr.Tensor {
		for axis, n := range f.Grid().Extents() {
			x[axis] = (x[axis] + n) % n
		}
		return f.At(x[:]...).Tensor()
	}
}

// link returns the colour matrix for a step of 1 or -1 from x.
func (u values) link(x offset, mu, step int) expr.Tensor {
	if step > 0 {
		return qcd.Link(u(x), mu)
	}
	return expr.Adj(qcd.Link(u(x.plus(mu, -1)), mu))
}

// neighbours returns the sum of a weight times psi, carried to the origin from each.
func neighbours(u, psi values, weight func(mu int, step float64) expr.Tensor) (sum expr.Tensor) {
	for mu := range 4 {
		for _, step := range []int{1, -1} {
			sum = expr.Add(sum, expr.Mul(weight(mu, float64(step)), u.link(offset{}, mu, step), psi(offset{}.plus(mu, step))))
		}
	}
	return sum
}

// projector returns (1 ± gamma)/2.
func projector(sign float64, gamma expr.Gamma) expr.Tensor {
	return expr.Scale(0.5, expr.Add(expr.Const(1), expr.Scale(sign, gamma)))
}

func hopAtOrigin(u, psi values) expr.Tensor {
	return expr.Neg(neighbours(u, psi, func(mu int, step float64) expr.Tensor { return projector(-step, expr.GammaMu(mu)) }))
}

func wilsonAtOrigin(u, psi values, mass float64) expr.Tensor {
	return expr.Add(expr.Scale(4+mass, psi(offset{})), hopAtOrigin(u, psi))
}

func staggeredAtOrigin(u, chi values) expr.Tensor {
	return expr.Add(expr.Scale(staggered.Mass, chi(offset{})), neighbours(u, chi, func(_ int, step float64) expr.Tensor { return expr.Const(step / 2) }))
}

func cloverAtOrigin(u, psi values) expr.Tensor {
	sum := wilsonAtOrigin(u, psi, clover.Mass)
	for nu := range 4 {
		for mu := range nu {
			var leaves expr.Tensor
			for first := range 4 {
				x, leaf := offset{}, expr.Const(1)
				for side := first; side < first+4; side++ {
					axis, step := [2]int{mu, nu}[side%2], 1-side&2
					x, leaf = x.plus(axis, step), expr.Mul(leaf, u.link(x, axis, step))
				}
				leaves = expr.Add(leaves, leaf)
			}
			strength := expr.Scale(1.0/8, expr.Sub(leaves, expr.Adj(leaves)))
			sum = expr.Sub(sum, expr.Scale(clover.Spatial/2, expr.Mul(expr.GammaMu(mu), expr.GammaMu(nu), strength, psi(offset{}))))
		}
	}
	return sum
}

// mobiusAtOrigin is W (b + c H) psi + (1 - H) psi.
func mobiusAtOrigin(u, psi values) expr.Tensor {
	h := func(x expr.Tensor) expr.Tensor {
		slice := func(s int) expr.Tensor {
			if s < 0 || s == wallSlices {
				return expr.Scale(-mobius.Mass, expr.Peek(x, expr.Batch, (s+wallSlices)%wallSlices))
			}
			return expr.Peek(x, expr.Batch, s)
		}
		var all []expr.Expr
		for s := range wallSlices {
			all = append(all, expr.Add(expr.Mul(projector(-1, expr.Gamma5), slice(s+1)), expr.Mul(projector(1, expr.Gamma5), slice(s-1))))
		}
		return expr.Stack(expr.Batch, all...)
	}
	spread := func(x offset) expr.Tensor {
		return expr.Add(expr.Scale(mobius.B, psi(x)), expr.Scale(mobius.C, h(psi(x))))
	}
	return expr.Add(wilsonAtOrigin(u, spread, -mobius.M5), expr.Sub(psi(offset{}), h(psi(offset{}))))
}
