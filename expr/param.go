package expr

import "slices"

type parameter interface {
	Expr
	component(i int) float64
}

func parameterTensor(p parameter, shape Shape) Tensor {
	return assemble(shape, func(i int) *node { return &node{op: opParam, param: p, n: i} })
}

// Param is a real number that may change between the runs of a prepared
// statement.
type Param struct{ Value float64 }

// NewParam returns a parameter with a first value.
func NewParam(value float64) *Param { return &Param{value} }

// Tensor implements [Expr].
func (p *Param) Tensor() Tensor { return parameterTensor(p, Real) }

func (p *Param) component(int) float64 { return p.Value }

// ComplexParam is a [Param] that is complex.
type ComplexParam struct{ Value complex128 }

// Tensor implements [Expr].
func (p *ComplexParam) Tensor() Tensor { return parameterTensor(p, Complex) }

func (p *ComplexParam) component(i int) float64 { return [...]float64{real(p.Value), imag(p.Value)}[i] }

// Params returns each [*Param] and [*ComplexParam] that e depends on.
func Params(e Expr) []Expr {
	var list []Expr
	e.Tensor().eachPart(walk(func(n, _, _, _ *node) *node {
		if n.param != nil && !slices.Contains(list, Expr(n.param)) {
			list = append(list, n.param)
		}
		return n
	}))
	return list
}
