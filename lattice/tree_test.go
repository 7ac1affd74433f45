package lattice_test

import (
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/expr"
)

// tree is an expression, and beside it the plain evaluation of the same formula.
type tree struct {
	expr.Expr
	form form
	text string
	cost int // of one evaluation, in operations
	at   func(u ulp, p point) []ball
}

// derived returns a tree whose number i is computed from its operands' values.
func derived(name string, e expr.Expr, f form, work int, number func(u ulp, in [][]ball, i int) ball, operands ...tree) tree {
	n := f.len()
	t := tree{Expr: e, form: f, text: name + "(", cost: 2 + work*n}
	for _, o := range operands {
		t.text, t.cost = t.text+o.text+", ", t.cost+o.cost
	}
	t.text = t.text[:len(t.text)-2] + ")"
	t.at = func(u ulp, p point) []ball {
		in := tabulate(len(operands), func(i int) []ball { return operands[i].at(u, p) })
		return tabulate(n, func(i int) ball { return number(u, in, i) })
	}
	return t
}

func (x tree) mapped(name string, e expr.Expr, f func(ulp, ball) ball) tree {
	return derived(name, e, x.form, 3, func(u ulp, in [][]ball, i int) ball { return f(u, in[0][i]) }, x)
}

func (x tree) toReal(name string, e expr.Expr, f func(ulp, ball) ball) tree {
	t := x.mapped(name, e, f)
	t.form.complex = false
	return t
}

// zipped combines two trees number by number. A scalar y meets every number.
func (x tree) zipped(name string, e expr.Expr, y tree, f func(u ulp, a, b ball) ball) tree {
	return derived(name, e, x.form.as(x.form.complex || y.form.complex), 2, func(u ulp, in [][]ball, i int) ball {
		return f(u, in[0][i], in[1][i%len(in[1])])
	}, x, y)
}

// gathered returns the tree whose numbers are sums of some of x's.
func (x tree) gathered(name string, e expr.Expr, f form, from func(subscript) []subscript) tree {
	var sources [][]int
	for _, s := range f.subscripts() {
		list := from(s)
		sources = append(sources, tabulate(len(list), func(i int) int { return x.form.position(list[i]) }))
	}
	return derived(name, e, f, len(sources[0]), func(u ulp, in [][]ball, i int) ball {
		if len(sources[i]) == 1 {
			return in[0][sources[i][0]]
		}
		return u.dot(len(sources[i]), func(j int) (ball, ball) { return in[0][sources[i][j]], exactly(1) })
	}, x)
}

// widened puts x on the diagonal of the matrix indices that it lacks. It leaves
// the expression as it is, since package expr should do that unasked.
func (x tree) widened(f form) tree {
	if x.form == f {
		return x
	}
	return x.gathered("widen", x.Expr, f, func(s subscript) []subscript {
		for k := range s {
			if x.form.rank[k] < f.rank[k] && s[k][0] != s[k][1] {
				return nil
			}
		}
		return []subscript{s}
	})
}

func (x tree) transposed(e expr.Expr, kinds ...int) tree {
	return x.gathered(fmt.Sprint("transpose", kinds), e, x.form, func(s subscript) []subscript {
		for _, k := range kinds {
			if x.form.rank[k] == 2 {
				s[k][0], s[k][1] = s[k][1], s[k][0]
			}
		}
		return []subscript{s}
	})
}

func (x tree) traced(e expr.Expr, kinds ...int) tree {
	f := x.form
	for _, k := range kinds {
		f.rank[k] = 0
	}
	all := x.form.subscripts()
	return x.gathered(fmt.Sprint("trace", kinds), e, f, func(s subscript) []subscript {
		return slices.DeleteFunc(slices.Clone(all), func(from subscript) bool {
			return f.position(from) != f.position(s) || slices.ContainsFunc(kinds, func(k int) bool { return from[k][0] != from[k][1] })
		})
	})
}

func (x tree) conjugated(e expr.Expr) tree {
	return x.mapped("conj", e, func(_ ulp, a ball) ball { return a.conj() })
}

// contracted tries every pair of numbers; meet says where their product goes.
func (x tree) contracted(name string, e expr.Expr, y tree, f form, meet func(a, b subscript) (subscript, bool)) tree {
	pairs, right := make([][][2]int, f.len()), y.form.subscripts()
	for i, a := range x.form.subscripts() {
		for j, b := range right {
			if s, ok := meet(a, b); ok {
				pairs[f.position(s)] = append(pairs[f.position(s)], [2]int{i, j})
			}
		}
	}
	return derived(name, e, f.as(x.form.complex || y.form.complex), len(pairs[0]), func(u ulp, in [][]ball, i int) ball {
		return u.dot(len(pairs[i]), func(j int) (ball, ball) { return in[0][pairs[i][j][0]], in[1][pairs[i][j][1]] })
	}, x, y)
}

func (x tree) times(y tree) tree {
	f := x.form
	for k := range f.rank {
		if f.rank[k] += y.form.rank[k]; x.form.rank[k] > 0 && y.form.rank[k] > 0 {
			f.rank[k] -= 2
		}
	}
	return x.contracted("mul", expr.Mul(x.Expr, y.Expr), y, f, func(a, b subscript) (s subscript, ok bool) {
		for k := range s {
			switch left, right := x.form.rank[k], y.form.rank[k]; {
			case left == 0:
				s[k] = b[k]
			case right == 0:
				s[k] = a[k]
			case a[k][left-1] != b[k][0]:
				return s, false
			case left == 1:
				s[k][0] = b[k][1]
			default:
				s[k] = [2]int{a[k][0], b[k][1]}
			}
		}
		return s, true
	})
}

func (x tree) dotted(e expr.Expr, y tree) tree {
	return x.contracted("dot", e, y, x.form.scalar(), func(a, b subscript) (subscript, bool) { return subscript{}, a == b })
}

func (x tree) shifted(e expr.Expr, by point) tree {
	return tree{e, x.form, fmt.Sprintf("at(%s, %v)", x.text, by), x.cost, func(u ulp, p point) []ball { return x.at(u, p.plus(by)) }}
}

func (x tree) stencil(e expr.Expr, taps []expr.Tap) tree {
	n := x.form.len()
	return tree{e, x.form, fmt.Sprintf("stencil(%s, %v)", x.text, taps), len(taps) * (x.cost + n), func(u ulp, p point) []ball {
		in := tabulate(len(taps), func(j int) []ball { return x.at(u, p.plus(point(taps[j].Offset))) })
		return tabulate(n, func(i int) ball {
			return u.dot(len(taps), func(j int) (ball, ball) { return in[j][i], u.constant(complex(taps[j].Weight, 0)) })
		})
	}}
}

// uniformTree returns a tree that is the same at all sites.
func uniformTree(name string, e expr.Expr, f form, number func(i int) complex128) tree {
	n := f.len()
	return tree{e, f, name, n, func(u ulp, _ point) []ball {
		return tabulate(n, func(i int) ball { return u.constant(number(i)) })
	}}
}

func (m *model) tree() tree {
	return tree{m.Field, m.form, m.name, 2 + m.form.len()/2, func(_ ulp, p point) []ball { return m.read(p) }}
}

// directions has the matrices of Grid's chiral basis.
var directions = map[rune][]complex128{
	'X': {0, 0, 0, 1i, 0, 0, 1i, 0, 0, -1i, 0, 0, -1i, 0, 0, 0},
	'Y': {0, 0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0},
	'Z': {0, 0, 1i, 0, 0, 0, 0, -1i, -1i, 0, 0, 0, 0, 1i, 0, 0},
	'T': {0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0},
	'5': {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1},
}

// gammaTree multiplies the directions in a matrix's name.
func gammaTree(g expr.Gamma, f form) tree {
	m := []complex128{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}
	for _, letter := range g.String() {
		if d := directions[letter]; d != nil {
			m = tabulate(16, func(at int) (sum complex128) {
				for k := range 4 {
					sum += m[at/4*4+k] * d[4*k+at%4]
				}
				return sum
			})
		}
	}
	return uniformTree(g.String(), g, f.scalar().with(int(expr.Spin), 2).as(true), func(i int) complex128 { return m[i] })
}
