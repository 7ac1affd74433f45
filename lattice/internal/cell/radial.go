package cell

import (
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/simd"
)

// radial is a function of a pair's distance, in the form that is cheapest to
// compute from the distance squared.
type radial struct {
	// formula is in r, or in ratio = (cutoff/r)² and its root.
	formula     expr.Expr
	r           *expr.Symbol
	ratio, root *expr.Symbol
	// vanishes says that the formula is zero where ratio is.
	vanishes bool
}

// newRadial rewrites a sum of inverse powers of r in Horner's form, which takes
// one division and, if all powers are even, no square root. Measuring r by the
// cutoff keeps float32 in range whatever the units.
func newRadial(f expr.Expr, r *expr.Symbol, cutoff expr.Expr) radial {
	form := radial{formula: f, r: r, ratio: expr.NewSymbol("ratio", expr.Real), root: expr.NewSymbol("root", expr.Real)}
	terms, ok := expr.Laurent(f, r)
	if !ok || terms[len(terms)-1].Power > 0 {
		return form
	}
	power := func(n int) expr.Expr {
		return expr.Mul(expr.Pow(form.ratio, float64(n/2)), expr.Pow(form.root, float64(n%2)))
	}
	sum, pending := expr.Const(0), 0
	for _, term := range terms {
		sum = expr.Add(expr.Mul(term.Coefficient, expr.Pow(cutoff, float64(term.Power))), expr.Mul(sum, power(term.Power-pending)))
		pending = term.Power
	}
	form.formula, form.vanishes = expr.Mul(sum, power(-pending)), pending < 0
	return form
}

// distance is a vector of pairs' distances. Pairs that do not count have
// harmless values, since denormal numbers are slow. A program computes only
// what its formulas read.
type distance struct {
	r2    simd.Vec // the square; that of the cutoff where a pair does not count
	ratio simd.Vec // zero where a pair does not count
}

func newDistance(r2, cutoff2 simd.Vec, counts simd.Mask) distance {
	return distance{counts.Select(r2, cutoff2), counts.Keep(cutoff2.Div(r2))}
}

// lower returns the function of the pairs that count, and zero for the others.
// coefficient gives the components of any other symbol in the formula.
func (f *radial) lower(l *expr.Lowerer, d distance, cutoff2 simd.Vec, coefficient func(int) simd.Vec) simd.Vec {
	symbols := map[*expr.Symbol]simd.Vec{f.r: d.r2.Sqrt(), f.ratio: d.ratio, f.root: d.ratio.Sqrt()}
	value := l.LowerReal(f.formula, func(r expr.Read, c int) simd.Vec {
		if x, ok := symbols[r.Symbol]; ok {
			return x
		}
		return coefficient(c)
	})
	if f.vanishes {
		return value
	}
	return d.r2.Less(cutoff2).Keep(value)
}
