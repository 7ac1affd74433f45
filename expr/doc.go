// Package expr builds symbolic expressions of real and complex tensors.
//
// An expression only describes a computation. Package lattice compiles it,
// together with the fields that it names, into one pass over memory:
//
//	v.Set(expr.Add(u, expr.Scale(dt, expr.Laplacian(u))))
//	c, err := expr.Parse("tr(g5*gSnk*q1*adj(gSrc)*g5*adj(q2))", names)
//
// Shapes are run-time values. They are checked as an expression is built, and a
// mismatch panics with a [ShapeError]; [Parse] returns it as an error.
//
// Every expression is kept as one real formula for each component. Factors of 0,
// ±1 and ±i fold away as it is built, so gamma matrices cost no multiplication,
// and components that nothing reads are never computed. As in any algebra
// system, zero times anything is zero, even if that thing would be NaN.
//
// Whatever depends on no field is computed once, in float64, and passed to the
// kernel as an argument. So a new coefficient compiles nothing.
package expr
