package qcd

import (
	"math"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// su2 is the matrix with the rows (a, b) and (-conj b, conj a).
type su2 struct{ a, b expr.Tensor }

func (x su2) times(y su2) su2 {
	return su2{expr.Sub(expr.Mul(x.a, y.a), expr.Mul(x.b, expr.Conj(y.b))), expr.Add(expr.Mul(x.a, y.b), expr.Mul(x.b, expr.Conj(y.a)))}
}

// orUnit returns x where a condition holds, and the unit matrix elsewhere.
func (x su2) orUnit(condition expr.Expr) su2 {
	return su2{expr.Where(condition, x.a, expr.Const(1)), expr.Where(condition, x.b, expr.Const(0))}
}

// subgroupMove chooses the SU(2) matrix r by which to multiply a link. The sum of
// the real traces of its plaquettes is then size Re tr(r best†)/2 plus a constant.
type subgroupMove func(best su2, size expr.Tensor) su2

// inSubgroups returns a link after a move in each of Cabibbo and Marinari's three
// SU(2) subgroups.
func inSubgroups(link, staples expr.Expr, move subgroupMove) expr.Tensor {
	rows := []expr.Tensor{colourRow(link, 0), colourRow(link, 1), colourRow(link, 2)}
	loops := func(i, j int) expr.Tensor { return expr.Inner(colourRow(staples, j), rows[i]) }
	for _, pair := range [][2]int{{0, 1}, {1, 2}, {0, 2}} {
		i, j := pair[0], pair[1]
		a, b := expr.Add(expr.Conj(loops(i, i)), loops(j, j)), expr.Sub(expr.Conj(loops(j, i)), loops(i, j))
		size := expr.Sqrt(expr.Add(expr.Norm2(a), expr.Norm2(b)))
		scale := expr.Div(expr.Const(1), size)
		// Where the staples cancel, no element is better than another.
		r := move(su2{expr.Mul(scale, a), expr.Mul(scale, b)}.orUnit(expr.Greater(size, expr.Const(1e-15))), size)
		rows[i], rows[j] = expr.Add(expr.Mul(r.a, rows[i]), expr.Mul(r.b, rows[j])),
			expr.Sub(expr.Mul(expr.Conj(r.a), rows[j]), expr.Mul(expr.Conj(r.b), rows[i]))
	}
	return orthonormal(rows[0], rows[1])
}

// reflection is the move to the far side of the best element, which keeps the action.
func reflection(best su2, _ expr.Tensor) su2 { return best.times(best) }

// thermalMove draws from the Boltzmann weight, by one try of rejection sampling.
// If that fails, the link stays. This keeps detailed balance, since the chance to
// fail depends only on size, which no element of the subgroup changes.
func thermalMove(beta expr.Expr, rng *lattice.Random) subgroupMove {
	return func(best su2, size expr.Tensor) su2 {
		uniform := rng.Uniform(expr.Vector(6))
		r := func(i int) expr.Tensor { return expr.Component(uniform, i) }
		depth, accepted := drawDepth(expr.Mul(expr.Scale(1.0/colours, beta), size), r(0), r(1), r(2), r(3))
		// The three imaginary components point anywhere.
		names := expr.Names{"depth": depth, "z": expr.Sub(expr.Scale(2, r(4)), expr.Const(1)), "angle": expr.Scale(2*math.Pi, r(5))}
		names["radius"] = expr.MustParse("sqrt(depth*(2 - depth))", names)
		x := su2{expr.MustParse("1 - depth + I*(radius*z)", names), expr.MustParse("radius*sqrt(1 - z^2)*(cos(angle) + I*sin(angle))", names)}
		return x.times(best).orUnit(accepted)
	}
}

// drawDepth makes of four uniform numbers a d in [0, 2] which, if accepted, has
// the density sqrt(d(2-d)) exp(-alpha d). Kennedy and Pendleton's method accepts
// more often above alpha = 1.69, and Creutz's below; each at least 71% of tries.
func drawDepth(alpha, r0, r1, r2, r3 expr.Tensor) (depth, accepted expr.Tensor) {
	names := expr.Names{"alpha": alpha, "r0": r0, "r1": r1, "r2": r2, "r3": r3}
	names["steep"] = expr.MustParse("alpha > 1.69", names)
	names["drawn"] = expr.MustParse(`-(log(1 - r0*where(steep, 1, 1 - exp(-2*min(alpha, 2))))
		+ where(steep, log(1 - r1)*cos(2*pi*r2)^2, 0))/alpha`, names)
	// Near alpha = 0 that is 0/0, and its series takes over.
	names["d"] = expr.MustParse("where(alpha < 1e-5, 2*r0*(1 - alpha*(1 - r0)), drawn)", names)
	return names["d"].Tensor(), expr.MustParse("r3^2 < where(steep, 1 - d/2, d*(2 - d))", names)
}
