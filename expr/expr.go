package expr

import "fmt"

// Shape is the tensor structure of a value. Shapes can be compared with ==.
type Shape struct{ length int }

// Real is the shape of a real number.
var Real Shape

// Vector returns the shape of n real numbers.
func Vector(n int) Shape {
	if n < 1 {
		panic(ShapeError(fmt.Sprintf("a vector of %d components", n)))
	}
	return Shape{n}
}

// Size returns how many real numbers a value of this shape has.
func (s Shape) Size() int { return max(1, s.length) }

func (s Shape) String() string {
	if s == Real {
		return "real"
	}
	return fmt.Sprintf("vector(%d)", s.length)
}

// ShapeError is the panic of an operation on values whose shapes do not fit it.
type ShapeError string

func (e ShapeError) Error() string { return "expr: " + string(e) }

// Expr is anything that can stand in an expression: a [Tensor], a [Symbol], a
// [Param], or a field of package lattice.
type Expr interface {
	Tensor() Tensor
}

// Tensor is an expression: a shape, and a formula for each component.
type Tensor struct {
	shape Shape
	parts []*node
}

// Tensor returns t.
func (t Tensor) Tensor() Tensor { return t }

// Shape returns the shape of the expression's value.
func (t Tensor) Shape() Shape { return t.shape }

func scalar(n *node) Tensor { return Tensor{Real, []*node{n}} }

// each returns the tensor whose components are f of t's.
func (t Tensor) each(f func(*node) *node) Tensor {
	result := Tensor{t.shape, make([]*node, len(t.parts))}
	for i, n := range t.parts {
		result.parts[i] = f(n)
	}
	return result
}

// mustBeReal returns the one component of e.
func mustBeReal(e Expr, role string) *node {
	t := e.Tensor()
	if t.shape != Real {
		panic(ShapeError(fmt.Sprintf("%s is a %v, not a real", role, t.shape)))
	}
	return t.parts[0]
}

// Const returns a number.
func Const(x float64) Tensor { return scalar(number(x)) }

// Param is a number that may change between the runs of a prepared statement.
type Param struct{ Value float64 }

// NewParam returns a parameter with a first value.
func NewParam(value float64) *Param { return &Param{value} }

// Tensor implements [Expr].
func (p *Param) Tensor() Tensor { return scalar(&node{op: opParam, param: p}) }

// Symbol is a value that differs from site to site, such as a field's value or
// a pair's distance. Two symbols are the same only if their pointers are.
type Symbol struct {
	name   string
	tensor Tensor
}

// NewSymbol returns a new symbol. The name appears in messages.
func NewSymbol(name string, shape Shape) *Symbol {
	s := &Symbol{name, Tensor{shape: shape}}
	for i := range shape.Size() {
		s.tensor.parts = append(s.tensor.parts, &node{op: opSymbol, symbol: s, n: i, varies: true})
	}
	return s
}

// Tensor implements [Expr].
func (s *Symbol) Tensor() Tensor { return s.tensor }

func (s *Symbol) String() string { return s.name }
