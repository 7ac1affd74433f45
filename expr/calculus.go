package expr

import (
	"maps"
	"slices"
)

// Derivative returns the derivative of e with respect to a real symbol. That of
// a jump, as in Floor or a condition, is zero.
func Derivative(e Expr, x *Symbol) Tensor {
	variable := mustBeReal(x, "the variable of a derivative")
	return e.Tensor().eachPart(walk(func(n, da, db, dc *node) *node {
		if n.read != nil && *n.read == *variable.read {
			return one
		}
		return n.derivative(da, db, dc)
	}))
}

// derivative applies the chain rule, given the operands' derivatives.
func (n *node) derivative(da, db, dc *node) *node {
	switch a, b := n.a, n.b; n.op {
	case opAdd, opSub, opNeg:
		return binary(n.op, da, db)
	case opMul:
		return add(mul(da, b), mul(a, db))
	case opDiv:
		return div(sub(da, mul(n, db)), b)
	case opPow:
		return mul(mul(number(float64(n.n)), pow(a, n.n-1)), da)
	case opRaise:
		return add(mul(mul(b, binary(opRaise, a, sub(b, one))), da), mul(mul(n, apply(opLog, a)), db))
	case opAtan2:
		return div(sub(mul(b, da), mul(a, db)), element{a, b}.norm2())
	case opSqrt:
		return div(mul(number(0.5), da), n)
	case opExp:
		return mul(n, da)
	case opLog:
		return div(da, a)
	case opSin:
		return mul(apply(opCos, a), da)
	case opCos:
		return neg(mul(apply(opSin, a), da))
	case opTanh:
		return mul(sub(one, mul(n, n)), da)
	case opAbs:
		return where(binary(opLess, a, zero), neg(da), da)
	case opMin:
		return where(binary(opLess, a, b), da, db)
	case opMax:
		return where(binary(opLess, b, a), da, db)
	case opWhere:
		return where(a, db, dc)
	default:
		return zero
	}
}

// Term is one term of a polynomial: Coefficient times the variable to the Power.
type Term struct {
	Power       int
	Coefficient Tensor
}

// Laurent writes a real e as a sum of whole powers of x, the lowest first. It
// reports false where that is impossible, and also where it would have to
// multiply out a product of sums, which can lose digits.
func Laurent(e Expr, x *Symbol) ([]Term, bool) {
	variable := mustBeReal(x, "the variable of a polynomial")
	p := walk(func(n *node, a, b, c polynomial) polynomial {
		switch {
		case n.read != nil && *n.read == *variable.read:
			return polynomial{1: number(1)}
		case a.constant(n.a) && b.constant(n.b) && c.constant(n.c):
			return polynomial{0: n}
		case a == nil || n.b != nil && b == nil:
			return nil
		}
		return a.combine(n, b)
	})(mustBeReal(e, "a polynomial"))
	var terms []Term
	for _, power := range slices.Sorted(maps.Keys(p)) {
		terms = append(terms, Term{power, scalar(p[power])})
	}
	return terms, p != nil
}

// polynomial has the coefficient of each power. Nil means "not a polynomial".
type polynomial map[int]*node

// constant reports whether p, the expansion of n, is just n.
func (p polynomial) constant(n *node) bool { return n == nil || len(p) == 1 && p[0] == n }

// combine returns n's operation on p and q.
func (p polynomial) combine(n *node, q polynomial) polynomial {
	result := polynomial{}
	switch {
	case n.op == opAdd || n.op == opSub:
		maps.Copy(result, p)
		for j, c := range q {
			if result[j] == nil {
				result[j] = number(0)
			}
			result[j] = binary(n.op, result[j], c)
		}
	case n.op == opNeg:
		for i, c := range p {
			result[i] = neg(c)
		}
	case n.op == opPow && len(p) == 1:
		for i, c := range p {
			result[i*n.n] = pow(c, n.n)
		}
	case n.op == opMul && min(len(p), len(q)) == 1, n.op == opDiv && len(q) == 1:
		for i, c := range p {
			for j, d := range q {
				if n.op == opDiv {
					j = -j
				}
				result[i+j] = binary(n.op, c, d)
			}
		}
	default:
		return nil
	}
	return result
}
