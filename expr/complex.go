package expr

// element is a complex number as two real formulas. In a real tensor im is zero,
// which then folds away.
type element struct{ re, im *node }

var nothing = element{zero, zero}

func (x element) add(y element) element { return element{add(x.re, y.re), add(x.im, y.im)} }
func (x element) sub(y element) element { return element{sub(x.re, y.re), sub(x.im, y.im)} }
func (x element) conj() element         { return element{x.re, neg(x.im)} }
func (x element) mul(y element) element { return nothing.addProduct(x, y) }
func (x element) norm2() *node          { return add(mul(x.re, x.re), mul(x.im, x.im)) }

// addProduct returns x + y*z as two chains of multiply-adds.
func (x element) addProduct(y, z element) element {
	return element{
		sub(add(x.re, mul(y.re, z.re)), mul(y.im, z.im)),
		add(add(x.im, mul(y.re, z.im)), mul(y.im, z.re))}
}

func (x element) div(y element) element {
	if y.im.is(0) {
		return element{div(x.re, y.re), div(x.im, y.re)}
	}
	// Scaling first keeps the squares from overflowing.
	scale := div(one, y.size())
	y = y.mul(element{scale, zero})
	return x.mul(y.conj().mul(element{div(scale, y.norm2()), zero}))
}

// size returns the larger of the parts' sizes.
func (x element) size() *node { return binary(opMax, apply(opAbs, x.re), apply(opAbs, x.im)) }

func (x element) abs() *node {
	size := x.size()
	return where(size, mul(size, apply(opSqrt, x.div(element{size, zero}).norm2())), zero)
}

// phase returns exp(i*angle).
func phase(angle *node) element { return element{apply(opCos, angle), apply(opSin, angle)} }

func (x element) exp() element { return phase(x.im).mul(element{apply(opExp, x.re), zero}) }

func (x element) log() element { return element{apply(opLog, x.abs()), binary(opAtan2, x.im, x.re)} }

func (x element) sqrt() element {
	return phase(mul(number(0.5), binary(opAtan2, x.im, x.re))).mul(element{apply(opSqrt, x.abs()), zero})
}

func hyperbolic(x *node) (sinh, cosh *node) {
	e := apply(opExp, x)
	cosh = mul(number(0.5), add(e, div(one, e)))
	return mul(apply(opTanh, x), cosh), cosh
}

func (x element) sin() element {
	sinh, cosh := hyperbolic(x.im)
	return element{mul(apply(opSin, x.re), cosh), mul(apply(opCos, x.re), sinh)}
}

func (x element) cos() element {
	sinh, cosh := hyperbolic(x.im)
	return element{mul(apply(opCos, x.re), cosh), neg(mul(apply(opSin, x.re), sinh))}
}

// tanh uses the addition theorem, which stays finite for a large real part.
func (x element) tanh() element {
	t, p := apply(opTanh, x.re), phase(x.im)
	return element{mul(t, p.re), p.im}.div(element{p.re, mul(t, p.im)})
}

func (x element) raise(y element) element {
	z, atZero := y.mul(x.log()).exp(), binary(opEqual, y.size(), zero)
	return element{where(x.size(), z.re, atZero), where(x.size(), z.im, zero)}
}
