package expr

import (
	"fmt"
	"maps"
	"slices"
)

// Derivative returns the derivative of e with respect to a real symbol.
func Derivative(e Expr, x *Symbol) Tensor {
	variable := mustBeReal(x, "the variable of a derivative")
	return e.Tensor().each(walk(func(n, da, db *node) *node {
		switch {
		case n == variable:
			return number(1)
		case !n.varies || n.op == opSymbol:
			return number(0)
		case n.op == opMul:
			return add(mul(da, n.b), mul(n.a, db))
		case n.op == opDiv:
			return div(sub(da, mul(n, db)), n.b)
		case n.op == opPow:
			return mul(mul(number(float64(n.n)), pow(n.a, n.n-1)), da)
		case n.op == opSqrt:
			return div(mul(number(0.5), da), n)
		default: // the linear operations
			return build(n.op, da, db, 0)
		}
	}))
}

// Substitute returns e with value in the place of x.
func Substitute(e Expr, x *Symbol, value Expr) Tensor {
	by := zip("exchange", func(_, b *node) *node { return b }, x, value)
	return e.Tensor().each(walk(func(n, a, b *node) *node {
		switch {
		case n.symbol == x:
			return by.parts[n.n]
		case a == n.a && b == n.b:
			return n
		}
		return build(n.op, a, b, n.n)
	}))
}

// Symbols returns the symbols that e depends on, each once.
func Symbols(e Expr) []*Symbol {
	var list []*Symbol
	e.Tensor().each(walk(func(n, _, _ *node) *node {
		if n.symbol != nil && !slices.Contains(list, n.symbol) {
			list = append(list, n.symbol)
		}
		return n
	}))
	return list
}

// Eval returns the value of a real expression that depends on no symbol.
func Eval(e Expr) float64 {
	if symbols := Symbols(e); len(symbols) > 0 {
		panic(fmt.Sprintf("expr: the value depends on %v", symbols[0]))
	}
	return walk((*node).compute)(mustBeReal(e, "the operand of Eval"))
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
	p := walk(func(n *node, a, b polynomial) polynomial {
		switch {
		case n == variable:
			return polynomial{1: number(1)}
		case a.constant(n.a) && b.constant(n.b):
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
			result[j] = build(n.op, result[j], c, 0)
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
				result[i+j] = build(n.op, c, d, 0)
			}
		}
	default:
		return nil
	}
	return result
}
