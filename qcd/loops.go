package qcd

import (
	"math/bits"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// Plaquette returns the mean of Re tr U_mu(x) U_nu(x+mu) U_mu(x+nu)† U_nu(x)† / 3
// over all sites and planes. It is 1 on the unit field.
func Plaquette(u *lattice.Field) (mean float64) {
	line := PlaquetteInto(&mean, u)
	u.Grid().Prepare(line).Run()
	return mean
}

// PlaquetteInto returns the line that sets *mean to the [Plaquette].
func PlaquetteInto(mean *float64, u *lattice.Field) lattice.Line {
	mustBeGauge(u)
	path := func(mu, nu int) expr.Tensor { return expr.Mul(Link(u, mu), expr.Shift(Link(u, nu), mu, 1)) }
	var sum expr.Tensor
	planes := 0
	for mu := range directions {
		for nu := range mu {
			sum, planes = expr.Add(sum, expr.Re(expr.Inner(path(nu, mu), path(mu, nu)))), planes+1
		}
	}
	return lattice.SumInto(mean, expr.Scale(1/float64(colours*planes*u.Grid().Volume()), sum))
}

// LinkTrace returns the mean of Re tr U_mu(x) / 3 over all links.
func LinkTrace(u *lattice.Field) float64 {
	mustBeGauge(u)
	sum := expr.Add(Link(u, 0), Link(u, 1), Link(u, 2), Link(u, 3))
	return lattice.Sum(expr.Re(expr.Trace(sum))).Real() / float64(colours*directions*u.Grid().Volume())
}

// Polyakov returns the mean over space of tr U_t(x, 0) U_t(x, 1) ... / 3, the
// loop around time. It panics if there is no memory for a field of colour
// matrices.
func Polyakov(u *lattice.Field) complex128 {
	mustBeGauge(u)
	g := u.Grid()
	line := lattice.Must(g.NewField(expr.ColourMatrix, u.Precision()))
	defer line.Free()
	// Each bit of the extent doubles the line that starts at each site.
	extent := g.Extents()[timeAxis]
	line.Set(Link(u, timeAxis))
	for bit := bits.Len(uint(extent)) - 2; bit >= 0; bit-- {
		line.Set(expr.Mul(line, expr.Shift(line, timeAxis, extent>>(bit+1))))
		if extent>>bit&1 == 1 {
			line.Set(expr.Mul(Link(u, timeAxis), expr.Shift(line, timeAxis, 1)))
		}
	}
	return lattice.Sum(expr.Trace(line)).Complex() / complex(float64(colours*g.Volume()), 0)
}

// staple returns the sum of the six paths of three links from x to x+mu. The gauge
// field is near at an even distance from x, and far at an odd one.
func staple(near, far expr.Expr, mu int) (sum expr.Tensor) {
	for nu := range directions {
		if nu != mu {
			above := expr.Mul(Link(near, nu), expr.Shift(Link(far, mu), nu, 1), expr.Adj(expr.Shift(Link(far, nu), mu, 1)))
			below := expr.Mul(expr.Adj(Link(far, nu)), Link(far, mu), expr.Shift(Link(near, nu), mu, 1))
			sum = expr.Add(sum, above, expr.Shift(below, nu, -1))
		}
	}
	return sum
}
