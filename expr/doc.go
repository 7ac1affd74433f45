// Package expr builds symbolic expressions of real scalars and vectors.
//
// An expression only describes a computation. Package lattice compiles it,
// together with the fields that it names, into one pass over memory. Shapes are
// checked as an expression is built, and a mismatch panics with a [ShapeError].
//
//	r, sigma := expr.NewSymbol("r", expr.Real), expr.NewParam(1)
//	s6 := expr.Pow(expr.Div(sigma, r), 6)
//	u := expr.Scale(4, expr.Sub(expr.Pow(s6, 2), s6))
//	force := expr.Neg(expr.Derivative(u, r))
//
// Whatever depends on no symbol is computed once, in float64, and passed to the
// kernel as an argument. So a new coefficient compiles nothing.
package expr
