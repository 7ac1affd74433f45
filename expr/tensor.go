package expr

// Expr is anything that can stand in an expression: a [Tensor], a [Value], a
// [Param], a [Gamma], a [Symbol], or a field of package lattice.
type Expr interface {
	Tensor() Tensor
}

// Tensor is an expression: a shape, and a formula for each component. The zero
// Tensor is the number 0, so a sum can start from it.
type Tensor struct {
	shape    Shape
	elements []element
}

// Tensor returns t.
func (t Tensor) Tensor() Tensor {
	if t.elements == nil {
		return Const(0)
	}
	return t
}

// Shape returns the shape of the expression's value.
func (t Tensor) Shape() Shape { return t.shape }

// assemble returns the tensor whose real component i is part(i).
func assemble(shape Shape, part func(i int) *node) Tensor {
	t := Tensor{shape, make([]element, shape.Len())}
	for i := range t.elements {
		if shape.complex {
			t.elements[i] = element{part(2 * i), part(2*i + 1)}
		} else {
			t.elements[i] = element{part(i), zero}
		}
	}
	return t
}

// part returns real component i.
func (t Tensor) part(i int) *node {
	switch {
	case !t.shape.complex:
		return t.elements[i].re
	case i%2 == 0:
		return t.elements[i/2].re
	}
	return t.elements[i/2].im
}

func scalar(n *node) Tensor { return Tensor{Real, []element{{n, zero}}} }

// eachPart returns the tensor whose real components are f of t's.
func (t Tensor) eachPart(f func(*node) *node) Tensor {
	return assemble(t.shape, func(i int) *node { return f(t.part(i)) })
}

// each returns the tensor whose numbers are f of t's.
func (t Tensor) each(f func(element) element) Tensor {
	result := Tensor{t.shape, make([]element, len(t.elements))}
	for i, e := range t.elements {
		result.elements[i] = f(e)
	}
	return result
}

// mustBeReal returns the one component of e.
func mustBeReal(e Expr, role string) *node {
	t := e.Tensor()
	if t.shape != Real {
		fail("%s is a %v, not a real", role, t.shape)
	}
	return t.elements[0].re
}

// Component returns real component i of x, in the order that [Shape] describes.
func Component(x Expr, i int) Tensor {
	t := x.Tensor()
	if i < 0 || i >= t.shape.Size() {
		fail("a %v has no component %d", t.shape, i)
	}
	return scalar(t.part(i))
}

// Assemble returns the tensor whose real component i is component(i).
func Assemble(shape Shape, component func(i int) Expr) Tensor {
	return assemble(shape, func(i int) *node { return mustBeReal(component(i), "a component") })
}

// VectorOf returns the plain vector of the given values, which have one shape.
func VectorOf(values ...Expr) Tensor { return Stack(Plain, values...) }

// Stack returns the values, which have one shape, as a vector in an index that
// they lack.
func Stack(k Index, values ...Expr) Tensor {
	shape := Real
	for _, v := range values {
		shape = common("stack", shape, v.Tensor().shape, true)
	}
	result := Convert(Const(0), shape.Vector(k, len(values)))
	for i, v := range values {
		result = Poke(result, v, k, i)
	}
	return result
}

// Const returns a real number.
func Const(x float64) Tensor { return scalar(number(x)) }

// ComplexConst returns a complex number.
func ComplexConst(z complex128) Tensor {
	return Tensor{Complex, []element{{number(real(z)), number(imag(z))}}}
}

// I is the imaginary unit.
var I = ComplexConst(1i)
