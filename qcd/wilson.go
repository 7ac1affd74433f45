package qcd

import (
	"cmp"
	"fmt"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// Wilson is the operator 4 + m + Dhop, where
//
//	Dhop ψ(x) = -½ Σ (1 - γμ) Uμ(x) ψ(x+μ) + (1 + γμ) Uμ(x-μ)† ψ(x-μ)
type Wilson struct {
	Mass     float64
	Boundary Boundary
	// Anisotropy, if not zero, multiplies the hops in space, and the 3 that they add
	// to the mass. It is ν/ξ₀.
	Anisotropy float64
}

// The chiral projectors keep the upper and the lower two spins.
var (
	plusChiral  = expr.Scale(0.5, expr.Add(expr.Const(1), expr.Gamma5))
	minusChiral = expr.Scale(0.5, expr.Sub(expr.Const(1), expr.Gamma5))
)

// onSite returns the number that multiplies a site's own value.
func (w Wilson) onSite() float64 { return w.Mass + 1 + 3*cmp.Or(w.Anisotropy, 1) }

func (w Wilson) outline(*lattice.Grid) (outline, error) {
	if !finite(w.Mass, w.Anisotropy) {
		return outline{}, fmt.Errorf("the mass is %g and the anisotropy %g: both must be finite", w.Mass, w.Anisotropy)
	}
	return outline{quark: expr.SpinColourVector, singular: w.onSite() == 0}, w.Boundary.check()
}

func (w Wilson) build(d *Dirac, u *lattice.Field) error {
	if d.diagonal = scaling(w.onSite()); w.onSite() != 0 {
		d.inverse = scaling(1 / w.onSite())
	}
	d.hop = func(l siteLinks, psi expr.Expr, adjoint bool) expr.Tensor {
		var sum expr.Tensor
		for mu := range 4 {
			weight := expr.Const(1)
			if mu < 3 {
				weight = expr.Const(cmp.Or(w.Anisotropy, 1))
			}
			for _, step := range steps {
				gamma := expr.GammaMu(mu)
				if step > 0 != adjoint {
					gamma = gamma.Neg()
				}
				// 1 ± γ has rank two, so only the upper spins need to be carried.
				projector := expr.Add(expr.Const(1), gamma)
				sum = expr.Add(sum, expr.Mul(projector, l.transport(expr.Mul(plusChiral, projector, psi), mu, step, weight)))
			}
		}
		return expr.Scale(-0.5, sum)
	}
	return d.copyLinks(u, w.Boundary)
}
