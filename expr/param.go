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

// Separate takes out of e whatever depends on some of the given parameters and on no
// symbol. In rest, component i of a new symbol stands for parts[i]. So a kernel can
// read the parts from a table.
func Separate(e Expr, params ...*Param) (rest Tensor, parts []Expr) {
	depends := walk(func(n *node, a, b, c bool) bool {
		p, ok := n.param.(*Param)
		return a || b || c || ok && slices.Contains(params, p)
	})
	read, taken := &Read{Symbol: &Symbol{name: "part"}}, map[*node]*node{}
	take := func(n *node) *node {
		if n == nil || n.varies || !depends(n) {
			return n
		}
		if taken[n] == nil {
			taken[n], parts = &node{op: opSymbol, read: read, n: len(parts), varies: true}, append(parts, scalar(n))
		}
		return taken[n]
	}
	inner := walk(func(n, a, b, c *node) *node {
		if !n.varies || !depends(n) {
			return n
		}
		return build(node{op: n.op, a: take(a), b: take(b), c: take(c), n: n.n})
	})
	rest = e.Tensor().eachPart(func(n *node) *node { return take(inner(n)) })
	read.Symbol.tensor = assemble(Vector(max(1, len(parts))), func(i int) *node { return &node{op: opSymbol, read: read, n: i, varies: true} })
	return rest, parts
}
