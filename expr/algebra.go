package expr

import "math"

// common returns the shape in which values of two shapes can be added. A number
// stands for that multiple of the unit matrix. If loose, s may lack any of t's
// indices.
func common(verb string, s, t Shape, loose bool) Shape {
	result := Shape{s.complex || t.complex, s.levels}
	for k, l := range t.levels {
		switch own := s.levels[k]; {
		case own == l || l.rank == 0 && own.rank == 2:
		case own.rank == 0 && (l.rank == 2 || loose):
			result.levels[k] = l
		default:
			fail("cannot %s a %v and a %v", verb, s, t)
		}
	}
	return result
}

func (t Tensor) isZero() bool { return t.shape == Real && t.elements[0].re.is(0) }

// Convert returns x in a wider shape: a real number as a complex one, a number as
// a multiple of the unit matrix, and Const(0) as the zero of any shape.
func Convert(x Expr, shape Shape) Tensor {
	t := x.Tensor()
	if t.shape == shape {
		return t
	}
	if t.isZero() {
		return assemble(shape, func(int) *node { return zero })
	}
	if t.shape.complex && !shape.complex {
		fail("cannot use a %v as a %v: take its Re, Im or Abs", t.shape, shape)
	}
	result := t.linear(func(k Index, l level) (level, [][]int) {
		switch to := shape.levels[k]; {
		case to == l:
			return keep(l)
		case l.rank == 0 && to.rank == 2:
			sources := make([][]int, to.size())
			for i := range to.n {
				sources[i*to.n+i] = []int{0}
			}
			return to, sources
		}
		fail("cannot use a %v as a %v", t.shape, shape)
		return l, nil
	})
	result.shape = shape
	return result
}

// zip returns f of each two numbers of x and y, brought to one shape.
func zip(verb string, x, y Expr, f func(a, b element) element) Tensor {
	s, t := x.Tensor(), y.Tensor()
	shape := s.shape
	if s.isZero() {
		shape = t.shape
	} else if !t.isZero() {
		shape = common(verb, s.shape, t.shape, false)
	}
	s, t = Convert(s, shape), Convert(t, shape)
	result := Tensor{shape, make([]element, len(s.elements))}
	for i := range s.elements {
		result.elements[i] = f(s.elements[i], t.elements[i])
	}
	return result
}

// Add returns the sum. A number added to a matrix is added to its diagonal.
func Add(x Expr, more ...Expr) Tensor {
	for _, y := range more {
		x = zip("add", x, y, element.add)
	}
	return x.Tensor()
}

// Sub returns x - y.
func Sub(x, y Expr) Tensor { return zip("subtract", x, y, element.sub) }

// Neg returns -x.
func Neg(x Expr) Tensor { return x.Tensor().eachPart(neg) }

// Scale returns c*x.
func Scale(c float64, x Expr) Tensor { return Mul(Const(c), x) }

// Div returns x/y for a scalar y.
func Div(x, y Expr) Tensor {
	divisor := y.Tensor()
	if !divisor.shape.IsScalar() {
		fail("cannot divide by a %v", divisor.shape)
	}
	t := x.Tensor().each(func(e element) element { return e.div(divisor.elements[0]) })
	t.shape.complex = t.shape.complex || divisor.shape.complex
	return t
}

// Conj returns the complex conjugate.
func Conj(x Expr) Tensor { return x.Tensor().each(element.conj) }

// Re returns the real part of each number.
func Re(x Expr) Tensor { return x.Tensor().eachToReal(func(e element) *node { return e.re }) }

// Im returns the imaginary part of each number.
func Im(x Expr) Tensor { return x.Tensor().eachToReal(func(e element) *node { return e.im }) }

func (t Tensor) eachToReal(f func(element) *node) Tensor {
	return assemble(Shape{levels: t.shape.levels}, func(i int) *node { return f(t.elements[i]) })
}

// Pow returns x to the power p. If p is whole, it multiplies, and x may be a
// matrix unless p is negative. Otherwise x is a scalar.
func Pow(x Expr, p float64) Tensor {
	t := x.Tensor()
	n := int(p)
	switch {
	case p == 0.5 && t.shape.IsScalar():
		return Sqrt(t)
	case !(math.Abs(p) <= maxWholePower) || float64(n) != p:
		return Raise(t, Const(p))
	case t.shape == Real:
		return scalar(pow(t.part(0), n))
	case n < 0:
		return Pow(Div(Const(1), t), -p)
	case n == 0:
		return Convert(Const(1), t.shape)
	case n%2 == 1:
		return Mul(Pow(t, p-1), t)
	}
	half := Pow(t, p/2)
	return Mul(half, half)
}

// Raise returns a scalar x to a scalar power y that may vary.
func Raise(x, y Expr) Tensor {
	s, t := x.Tensor().shape, y.Tensor().shape
	switch {
	case !s.IsScalar() || !t.IsScalar():
		fail("cannot raise a %v to the power of a %v, unless that is a whole number", s, t)
	case s.complex || t.complex:
		return zip("raise", x, y, element.raise)
	}
	return ofReals(opRaise, x, y)
}
