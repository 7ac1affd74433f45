package expr

import (
	"math"

	"github.com/weft-hpc/weft/simd"
)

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
	opMin
	opMax
	opRaise
	opAtan2
	opSqrt
	opExp
	opLog
	opSin
	opCos
	opTanh
	opAbs
	opFloor
	opPow // a to the whole power n
	// A condition is 1 or 0.
	opLess
	opLessEqual
	opEqual
	opNotEqual
	opWhere // b if a is not 0, else c
	opAlign // a, with its lanes moved as the offset of read needs; only while lowering
)

// operation is the meaning of an op, for numbers and for vectors.
type operation struct {
	host      func(a, b float64) float64
	vector    func(a, b simd.Vec) simd.Vec
	condition func(a, b simd.Vec) simd.Mask
}

func unary(host func(float64) float64, vector func(simd.Vec) simd.Vec) operation {
	return operation{host: func(a, _ float64) float64 { return host(a) }, vector: func(a, _ simd.Vec) simd.Vec { return vector(a) }}
}

func choose(holds bool, yes, no float64) float64 {
	if holds {
		return yes
	}
	return no
}

var operations = [...]operation{
	opAdd:       {host: func(a, b float64) float64 { return a + b }, vector: simd.Vec.Add},
	opSub:       {host: func(a, b float64) float64 { return a - b }, vector: simd.Vec.Sub},
	opMul:       {host: func(a, b float64) float64 { return a * b }, vector: simd.Vec.Mul},
	opDiv:       {host: func(a, b float64) float64 { return a / b }, vector: simd.Vec.Div},
	opNeg:       unary(func(a float64) float64 { return -a }, simd.Vec.Neg),
	opMin:       {host: func(a, b float64) float64 { return min(a, b) }, vector: func(a, b simd.Vec) simd.Vec { return a.NotEqual(a).Select(a, a.Min(b)) }},
	opMax:       {host: func(a, b float64) float64 { return max(a, b) }, vector: func(a, b simd.Vec) simd.Vec { return a.NotEqual(a).Select(a, a.Max(b)) }},
	opRaise:     {host: math.Pow, vector: simd.Vec.Pow},
	opAtan2:     {host: math.Atan2, vector: simd.Vec.Atan2},
	opSqrt:      unary(math.Sqrt, simd.Vec.Sqrt),
	opExp:       unary(math.Exp, simd.Vec.Exp),
	opLog:       unary(math.Log, simd.Vec.Log),
	opSin:       unary(math.Sin, simd.Vec.Sin),
	opCos:       unary(math.Cos, simd.Vec.Cos),
	opTanh:      unary(math.Tanh, simd.Vec.Tanh),
	opAbs:       unary(math.Abs, simd.Vec.Abs),
	opFloor:     unary(math.Floor, simd.Vec.Floor),
	opLess:      {host: func(a, b float64) float64 { return choose(a < b, 1, 0) }, condition: simd.Vec.Less},
	opLessEqual: {host: func(a, b float64) float64 { return choose(a <= b, 1, 0) }, condition: simd.Vec.LessEqual},
	opEqual:     {host: func(a, b float64) float64 { return choose(a == b, 1, 0) }, condition: simd.Vec.Equal},
	opNotEqual:  {host: func(a, b float64) float64 { return choose(a != b, 1, 0) }, condition: simd.Vec.NotEqual},
	opWhere:     {},
	opAlign:     {},
}

// node is a real-valued formula. Nodes are shared and never change.
type node struct {
	op      op
	varies  bool // it depends on a symbol
	a, b, c *node
	n       int // the exponent of opPow, or the component of opSymbol
	value   float64
	param   parameter // whose component n this is
	read    *Read
}

var zero, one = &node{}, &node{value: 1}

func number(x float64) *node { return &node{value: x} }

func (n *node) is(x float64) bool { return n.op == opNumber && n.value == x }

// negated reports whether n is the negative of something that varies. Signs move
// outwards from there until a sum absorbs them.
func (n *node) negated() bool { return n.op == opNeg && n.varies }

// build returns the operation that n describes, simplified.
func build(n node) *node {
	o, a, b := n.op, n.a, n.b
	product := o == opMul || o == opDiv
	switch {
	case o == opAdd && a.is(0), o == opMul && (a.is(1) || b.is(0)):
		return b
	case (o == opAdd || o == opSub) && b.is(0), product && (b.is(1) || a.is(0)), o == opPow && n.n == 1, o == opNeg && a.is(0):
		return a
	case o == opPow && n.n == 0:
		return one
	case o == opSub && a.is(0), o == opMul && a.is(-1):
		return neg(b)
	case product && b.is(-1):
		return neg(a)
	case o == opNeg && a.op == opNeg:
		return a.a
	case product && a.negated():
		return neg(binary(o, a.a, b))
	case product && b.negated():
		return neg(binary(o, a, b.a))
	case o == opAdd && b.negated():
		return sub(a, b.a)
	case o == opAdd && a.negated():
		return sub(b, a.a)
	case o == opSub && b.negated():
		return add(a, b.a)
	case o == opSub && a.negated():
		return neg(add(a.a, b))
	case o == opPow && a.op == opPow && math.Abs(float64(a.n)*float64(n.n)) <= maxWholePower:
		return pow(a.a, a.n*n.n)
	case o == opWhere && (a.is(0) || b == n.c):
		return n.c
	case o == opWhere && a.op == opNumber:
		return b
	}
	var values [3]float64
	constant := true
	for i, operand := range [...]*node{a, b, n.c} {
		if operand != nil {
			n.varies, constant, values[i] = n.varies || operand.varies, constant && operand.op == opNumber, operand.value
		}
	}
	result := n
	if constant {
		result = node{value: n.compute(values[0], values[1], values[2])}
	}
	return &result
}

// maxWholePower is the largest exponent that is done by multiplying.
const maxWholePower = 1 << 16

func binary(o op, a, b *node) *node { return build(node{op: o, a: a, b: b}) }
func apply(o op, a *node) *node     { return build(node{op: o, a: a}) }
func add(a, b *node) *node          { return binary(opAdd, a, b) }
func sub(a, b *node) *node          { return binary(opSub, a, b) }
func mul(a, b *node) *node          { return binary(opMul, a, b) }
func div(a, b *node) *node          { return binary(opDiv, a, b) }
func neg(a *node) *node             { return apply(opNeg, a) }
func pow(a *node, n int) *node      { return build(node{op: opPow, a: a, n: n}) }
func where(a, b, c *node) *node     { return build(node{op: opWhere, a: a, b: b, c: c}) }

// compute returns the node's value, given those of its operands.
func (n *node) compute(a, b, c float64) float64 {
	switch n.op {
	case opNumber:
		return n.value
	case opParam:
		return n.param.component(n.n)
	case opPow:
		return math.Pow(a, float64(n.n))
	case opWhere:
		return choose(a != 0, b, c)
	default:
		return operations[n.op].host(a, b)
	}
}

// walk returns a function that computes visit(n) from its results for n's
// operands. It visits a shared node once, so its time is linear.
func walk[T any](visit func(n *node, a, b, c T) T) func(*node) T {
	seen := map[*node]T{}
	var result func(*node) T
	result = func(n *node) (r T) {
		if n == nil {
			return r
		}
		r, ok := seen[n]
		if !ok {
			r = visit(n, result(n.a), result(n.b), result(n.c))
			seen[n] = r
		}
		return r
	}
	return result
}
