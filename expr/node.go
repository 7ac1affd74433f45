package expr

import "math"

type op uint8

const (
	opNumber op = iota
	opParam
	opSymbol
	opAdd
	opSub
	opMul
	opDiv
	opNeg
	opPow
	opSqrt
)

// node is a real-valued formula. Nodes are shared and never change.
type node struct {
	op     op
	varies bool // it depends on a symbol
	a, b   *node
	n      int // the exponent of opPow, or the component of opSymbol
	value  float64
	param  *Param
	symbol *Symbol
}

func number(x float64) *node { return &node{value: x} }

func (n *node) is(x float64) bool { return n.op == opNumber && n.value == x }

// build returns an operation on a and b, simplified. As in any algebra system,
// zero times anything is zero, even if that thing would be NaN.
func build(o op, a, b *node, n int) *node {
	switch {
	case o == opAdd && a.is(0), o == opMul && (a.is(1) || b.is(0)):
		return b
	case (o == opAdd || o == opSub) && b.is(0), (o == opMul || o == opDiv) && (b.is(1) || a.is(0)), o == opPow && n == 1:
		return a
	case o == opPow && n == 0:
		return number(1)
	case o == opSub && a.is(0):
		return neg(b)
	case o == opNeg && a.op == opNeg:
		return a.a
	case o == opAdd && b.op == opNeg:
		return sub(a, b.a)
	case o == opPow && a.op == opPow:
		return pow(a.a, a.n*n)
	}
	result := &node{op: o, a: a, b: b, n: n, varies: a.varies || b != nil && b.varies}
	if a.op == opNumber && (b == nil || b.op == opNumber) {
		return number(result.compute(a.value, b.orZero()))
	}
	return result
}

func add(a, b *node) *node     { return build(opAdd, a, b, 0) }
func sub(a, b *node) *node     { return build(opSub, a, b, 0) }
func mul(a, b *node) *node     { return build(opMul, a, b, 0) }
func div(a, b *node) *node     { return build(opDiv, a, b, 0) }
func neg(a *node) *node        { return build(opNeg, a, nil, 0) }
func pow(a *node, n int) *node { return build(opPow, a, nil, n) }

func (n *node) orZero() float64 {
	if n == nil {
		return 0
	}
	return n.value
}

// compute returns the node's value, given those of its operands.
func (n *node) compute(a, b float64) float64 {
	switch n.op {
	case opParam:
		return n.param.Value
	case opAdd:
		return a + b
	case opSub:
		return a - b
	case opMul:
		return a * b
	case opDiv:
		return a / b
	case opNeg:
		return -a
	case opPow:
		return math.Pow(a, float64(n.n))
	case opSqrt:
		return math.Sqrt(a)
	default:
		return n.value
	}
}

// walk returns a function that computes visit(n) from its results for n's
// operands. It visits a shared node once, so its time is linear.
func walk[T any](visit func(n *node, a, b T) T) func(*node) T {
	seen := map[*node]T{}
	var result func(*node) T
	result = func(n *node) T {
		r, ok := seen[n]
		if !ok && n != nil {
			r = visit(n, result(n.a), result(n.b))
			seen[n] = r
		}
		return r
	}
	return result
}
