package expr

import "fmt"

func zip(verb string, f func(a, b *node) *node, x, y Expr) Tensor {
	s, t := x.Tensor(), y.Tensor()
	if s.shape != t.shape {
		panic(ShapeError(fmt.Sprintf("cannot %s a %v and a %v", verb, s.shape, t.shape)))
	}
	result := Tensor{s.shape, make([]*node, len(s.parts))}
	for i := range s.parts {
		result.parts[i] = f(s.parts[i], t.parts[i])
	}
	return result
}

// Add returns the sum of values of one shape.
func Add(x Expr, more ...Expr) Tensor {
	for _, y := range more {
		x = zip("add", add, x, y)
	}
	return x.Tensor()
}

// Sub returns x - y.
func Sub(x, y Expr) Tensor { return zip("subtract", sub, x, y) }

// Neg returns -x.
func Neg(x Expr) Tensor { return x.Tensor().each(neg) }

// Mul returns the product of factors, of which at most one is a vector.
func Mul(x Expr, more ...Expr) Tensor {
	for _, y := range more {
		if x.Tensor().shape != Real {
			x, y = y, x
		}
		factor := mustBeReal(x, "each of two factors (see Dot)")
		x = y.Tensor().each(func(n *node) *node { return mul(factor, n) })
	}
	return x.Tensor()
}

// Scale returns c*x.
func Scale(c float64, x Expr) Tensor { return Mul(Const(c), x) }

// Div returns x/y for a real y.
func Div(x, y Expr) Tensor {
	divisor := mustBeReal(y, "the divisor")
	return x.Tensor().each(func(n *node) *node { return div(n, divisor) })
}

// Pow returns a real x to a whole power.
func Pow(x Expr, n int) Tensor { return scalar(pow(mustBeReal(x, "the base of a power"), n)) }

// Sqrt returns the square root of a real x.
func Sqrt(x Expr) Tensor { return scalar(build(opSqrt, mustBeReal(x, "the operand of Sqrt"), nil, 0)) }

// Dot returns the sum of the products of x's and y's components.
func Dot(x, y Expr) Tensor {
	sum := number(0)
	for _, product := range zip("take the dot product of", mul, x, y).parts {
		sum = add(sum, product)
	}
	return scalar(sum)
}

// Component returns component i of x.
func Component(x Expr, i int) Tensor {
	t := x.Tensor()
	if i < 0 || i >= len(t.parts) {
		panic(ShapeError(fmt.Sprintf("a %v has no component %d", t.shape, i)))
	}
	return scalar(t.parts[i])
}

// VectorOf returns the vector with the given real components.
func VectorOf(components ...Expr) Tensor {
	t := Tensor{shape: Vector(len(components))}
	for _, c := range components {
		t.parts = append(t.parts, mustBeReal(c, "a component"))
	}
	return t
}
