package expr

// function applies o to each number of a real x, and ofComplex to each of a
// complex one.
func function(x Expr, o op, ofComplex func(element) element) Tensor {
	t := x.Tensor()
	if t.shape.complex {
		return t.each(ofComplex)
	}
	return t.eachPart(func(n *node) *node { return apply(o, n) })
}

// Sqrt returns the square root of each number. Like the functions below, it
// works element by element, also on a matrix, and takes the principal value of a
// complex number.
func Sqrt(x Expr) Tensor { return function(x, opSqrt, element.sqrt) }

// Exp returns e to the power of each number.
func Exp(x Expr) Tensor { return function(x, opExp, element.exp) }

// Log returns the natural logarithm of each number.
func Log(x Expr) Tensor { return function(x, opLog, element.log) }

// Sin returns the sine of each number.
func Sin(x Expr) Tensor { return function(x, opSin, element.sin) }

// Cos returns the cosine of each number.
func Cos(x Expr) Tensor { return function(x, opCos, element.cos) }

// Tanh returns the hyperbolic tangent of each number.
func Tanh(x Expr) Tensor { return function(x, opTanh, element.tanh) }

// Abs returns the magnitude of each number.
func Abs(x Expr) Tensor {
	return Re(function(x, opAbs, func(e element) element { return element{e.abs(), zero} }))
}

// Floor rounds each real component down to a whole number.
func Floor(x Expr) Tensor {
	return x.Tensor().eachPart(func(n *node) *node { return apply(opFloor, n) })
}

func ofReals(o op, x, y Expr) Tensor {
	return scalar(binary(o, mustBeReal(x, "the first operand"), mustBeReal(y, "the second operand")))
}

// Mod returns x - y*floor(x/y), for reals.
func Mod(x, y Expr) Tensor { return Sub(x, Mul(y, Floor(ofReals(opDiv, x, y)))) }

// Min returns the lesser of two reals, or NaN if either is.
func Min(x, y Expr) Tensor { return ofReals(opMin, x, y) }

// Max returns the greater of two reals, or NaN if either is.
func Max(x, y Expr) Tensor { return ofReals(opMax, x, y) }

// Atan2 returns the angle of the point (x, y).
func Atan2(y, x Expr) Tensor { return ofReals(opAtan2, y, x) }

// Less returns the condition x < y, for reals. A condition is the real number 1
// where it holds and 0 elsewhere, so its sum counts sites.
func Less(x, y Expr) Tensor { return ofReals(opLess, x, y) }

// LessEqual returns the condition x <= y.
func LessEqual(x, y Expr) Tensor { return ofReals(opLessEqual, x, y) }

// Greater returns the condition x > y.
func Greater(x, y Expr) Tensor { return Less(y, x) }

// GreaterEqual returns the condition x >= y.
func GreaterEqual(x, y Expr) Tensor { return LessEqual(y, x) }

// Equal returns the condition x == y.
func Equal(x, y Expr) Tensor { return ofReals(opEqual, x, y) }

// NotEqual returns the condition x != y.
func NotEqual(x, y Expr) Tensor { return ofReals(opNotEqual, x, y) }

// Not returns the condition that x is zero.
func Not(x Expr) Tensor { return Equal(x, Const(0)) }

// And returns the condition that neither x nor y is zero.
func And(x, y Expr) Tensor { return Where(x, NotEqual(y, Const(0)), Const(0)) }

// Or returns the condition that x or y is not zero.
func Or(x, y Expr) Tensor { return Where(x, Const(1), NotEqual(y, Const(0))) }

// Where returns yes where a real condition is not zero, and no elsewhere. A NaN
// in the branch not taken does no harm.
func Where(condition, yes, no Expr) Tensor {
	c := mustBeReal(condition, "the condition")
	return zip("choose between", yes, no, func(a, b element) element { return element{where(c, a.re, b.re), where(c, a.im, b.im)} })
}
