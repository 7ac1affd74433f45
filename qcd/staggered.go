package qcd

import (
	"fmt"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// Staggered is the naive staggered operator, on colour vectors:
//
//	D χ(x) = m χ(x) + ½ Σ ημ(x) (Uμ(x) χ(x+μ) - Uμ(x-μ)† χ(x-μ))
//
// where ημ is -1 to the sum of the coordinates before μ.
type Staggered struct {
	Mass     float64
	Boundary Boundary
}

func (s Staggered) outline(g *lattice.Grid) (outline, error) {
	if !finite(s.Mass) {
		return outline{}, fmt.Errorf("the mass is %g: it must be finite", s.Mass)
	}
	if !checkered(g) {
		return outline{}, fmt.Errorf("staggered quarks need even extents, not %v", g.Extents())
	}
	return outline{quark: expr.ColourVector, singular: s.Mass == 0}, s.Boundary.check()
}

func (s Staggered) build(d *Dirac, u *lattice.Field) error {
	if d.hermitian, d.diagonal = s.Mass > 0, scaling(s.Mass); s.Mass != 0 {
		d.inverse = scaling(1 / s.Mass)
	}
	d.hop = func(l siteLinks, chi expr.Expr, adjoint bool) expr.Tensor {
		var sum, before expr.Tensor
		for mu := range 4 {
			half := expr.Scale(0.5, before)
			eta := expr.Where(expr.Equal(expr.Floor(half), half), expr.Const(0.5), expr.Const(-0.5))
			sum = expr.Sub(expr.Add(sum, l.transport(chi, mu, 1, eta)), l.transport(chi, mu, -1, eta))
			before = expr.Add(before, d.grid.Coordinate(mu))
		}
		if adjoint {
			return expr.Neg(sum)
		}
		return sum
	}
	return d.copyLinks(u, s.Boundary)
}
