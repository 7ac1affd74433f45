package lattice_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// grower makes random fields and trees on one grid.
type grower struct {
	*rand.Rand
	grid       *lattice.Grid
	extents    []int
	real       form // a scalar that carries the size of each kind of index
	longest    int  // the most numbers in a form
	precisions []lattice.Precision
	models     []*model
	changes    []func() // each gives a Param a new value
}

// wish is the tree that is wanted. It may read half fields on the given sites.
type wish struct {
	form  form
	depth int
	sites lattice.Parity
}

func oneOf[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func (g *grower) coin() bool      { return g.IntN(2) == 0 }
func (g *grower) number() float64 { return 4*g.Float64() - 2 }

func (g *grower) anyForm() form {
	f := g.real.as(g.coin())
	for range oneOf(g.Rand, 0, 0, 1, 1, 2, 3) {
		if wider := f.with(g.IntN(indexKinds), 1+g.IntN(2)); wider.len() <= g.longest {
			f = wider
		}
	}
	return f
}

func (g *grower) anyEdge(complex bool) edge {
	twist := complex128(-1)
	if complex {
		twist = cmplx.Rect(1, g.number())
	}
	return oneOf(g.Rand, edge{phase: 1}, edge{phase: 1}, edge{phase: -1}, edge{phase: twist}, edge{phase: 1.125 * twist},
		edge{mirror: true}, edge{low: g.number(), high: g.number()})
}

// newModel returns a field of random numbers. If chequered, no odd axis is periodic.
func (g *grower) newModel(f form, sites lattice.Parity, chequered bool) *model {
	m := &model{name: fmt.Sprint("f", len(g.models)), form: f, extents: g.extents}
	options := []lattice.FieldOption{oneOf(g.Rand, g.precisions...), sites}
	for axis, n := range g.extents {
		e := g.anyEdge(f.complex)
		for chequered && e.phase != 0 && n%2 == 1 || sites != lattice.Both && e.mirror {
			e = g.anyEdge(f.complex)
		}
		m.edges, options = append(m.edges, e), append(options, e.option().Along(axis))
	}
	m.Field = must(g.grid.NewField(f.shape(), options...))
	size := f.shape().Size()
	data := make([]float64, g.grid.Volume()*size)
	for number, p := range points(g.extents) {
		for i := number * size; i < (number+1)*size && p.in(sites); i++ {
			if data[i] = g.number(); m.Precision() == lattice.Single {
				data[i] = float64(float32(data[i]))
			}
		}
	}
	lattice.FromSlice(m.Field, data)
	numbers := f.numbers(data)
	m.values = tabulate(len(numbers), func(i int) ball { return ball{z: numbers[i]} })
	g.models = append(g.models, m)
	return m
}

// model prefers a field that exists, so that lines read what others assign.
func (g *grower) model(f form, sites lattice.Parity, chequered bool) *model {
	fit := slices.DeleteFunc(slices.Clone(g.models), func(m *model) bool {
		for axis, e := range m.edges {
			if chequered && e.phase != 0 && g.extents[axis]%2 == 1 {
				return true
			}
		}
		return m.form != f || m.Parity() != sites
	})
	if g.IntN(1+2*len(fit)*len(fit)) == 0 {
		return g.newModel(f, sites, chequered || sites != lattice.Both)
	}
	return oneOf(g.Rand, fit...)
}

func (g *grower) constant(x float64) tree {
	return uniformTree(fmt.Sprint(x), expr.Const(x), g.real, func(int) complex128 { return complex(x, 0) })
}

func (g *grower) coordinate() tree {
	axis := g.IntN(len(g.extents))
	n := g.extents[axis]
	return tree{g.grid.Coordinate(axis), g.real, fmt.Sprint("x", axis), 1, func(_ ulp, p point) []ball {
		return []ball{exactly(float64((p[axis]%n + n) % n))}
	}}
}

func (g *grower) leaf(w wish) tree {
	switch choice := g.IntN(12); {
	case choice == 0: // with the numbers that fold away
		data := tabulate(w.form.shape().Size(), func(int) float64 { return oneOf(g.Rand, 0, 1, -1, 2, g.number(), g.number()) })
		numbers := w.form.numbers(data)
		return uniformTree(fmt.Sprint(numbers), expr.NewValue(w.form.shape(), data...), w.form, func(i int) complex128 { return numbers[i] })
	case choice == 1 && w.form == g.real:
		p := expr.NewParam(g.number())
		g.changes = append(g.changes, func() { p.Value = g.number() })
		return uniformTree("param", p, w.form, func(int) complex128 { return complex(p.Value, 0) })
	case choice == 1 && w.form == g.real.as(true):
		p := &expr.ComplexParam{Value: complex(g.number(), g.number())}
		g.changes = append(g.changes, func() { p.Value = complex(g.number(), g.number()) })
		return uniformTree("param", p, w.form, func(int) complex128 { return p.Value })
	case choice < 4 && w.form == g.real:
		return g.coordinate()
	}
	return g.model(w.form, oneOf(g.Rand, lattice.Both, w.sites), false).tree()
}

// grow returns a random tree. A production that does not fit gives the zero tree.
func (g *grower) grow(w wish) tree {
	if w.depth == 0 {
		return g.leaf(w)
	}
	w.depth--
	for {
		t := oneOf(g.Rand, g.sum, g.sum, g.product, g.product, g.shift, g.shift, g.shift, g.stencil, g.function, g.function, g.quotient, g.power,
			g.gamma, g.where, g.transpose, g.trace, g.peek, g.poke, g.stack, g.part, g.inner, g.outer, g.ofReals, g.condition)(w)
		if t.Expr != nil {
			return t
		}
	}
}

// operand returns a tree of another form, now and then a shallower one.
func (g *grower) operand(w wish, f form) tree {
	return g.grow(wish{f, max(0, w.depth-g.IntN(4)/3), w.sites})
}

// narrower returns a form that converts to f.
func (g *grower) narrower(f form) form {
	for k, rank := range f.rank {
		if rank == 2 && g.IntN(4) == 0 {
			f.rank[k] = 0
		}
	}
	return f.as(f.complex && g.IntN(4) > 0)
}

func (g *grower) twoOperands(w wish) (x, y tree) {
	x, y = g.operand(w, w.form), g.operand(w, g.narrower(w.form)).widened(w.form)
	if g.coin() {
		return y, x
	}
	return x, y
}

func (g *grower) sum(w wish) tree {
	x, y := g.twoOperands(w)
	if g.coin() {
		return x.zipped("sub", expr.Sub(x, y), y, ulp.sub)
	}
	return x.zipped("add", expr.Add(x, y), y, ulp.add)
}

func (g *grower) product(w wish) tree {
	left, right := w.form, w.form
	for k, rank := range w.form.rank {
		ranks := oneOf(g.Rand, [][][2]int{{{0, 0}}, {{1, 0}, {0, 1}, {2, 1}, {1, 2}}, {{2, 0}, {0, 2}, {2, 2}, {2, 2}}}[rank]...)
		left.rank[k], right.rank[k] = ranks[0], ranks[1]
	}
	if max(left.len(), right.len()) > g.longest {
		return tree{}
	}
	if g.IntN(3) == 0 {
		oneOf(g.Rand, &left, &right).complex = false
	}
	return g.operand(w, left).times(g.operand(w, right))
}

func (g *grower) gamma(w wish) tree {
	if !w.form.complex || w.form.rank[expr.Spin] == 0 {
		return tree{}
	}
	x, y := g.grow(w), gammaTree(oneOf(g.Rand, expr.Gammas()...), g.real)
	if g.coin() {
		return y.times(x)
	}
	return x.times(y)
}

func (g *grower) quotient(w wish) tree {
	x, y := g.grow(w), g.operand(w, g.narrower(w.form.scalar()))
	return x.zipped("div", expr.Div(x, y), y, ulp.div)
}

// positive keeps a real tree away from where roots and logarithms are NaN.
func (g *grower) positive(x tree) tree {
	if x.form.complex {
		return x
	}
	x = x.mapped("abs", expr.Abs(x), ulp.abs)
	if x.form != g.real {
		return x
	}
	return x.zipped("add", expr.Add(x, expr.Const(0.25)), g.constant(0.25), ulp.add)
}

func (g *grower) power(w wish) tree {
	if slices.Contains(w.form.rank[:], 1) {
		return tree{}
	}
	x, n, scalar := g.grow(w), g.IntN(5), w.form == w.form.scalar()
	switch choice := g.IntN(4); {
	case scalar && choice == 0:
		x, p := g.positive(x), oneOf(g.Rand, 0.5, -0.5, g.number())
		return x.zipped("pow", expr.Pow(x, p), g.constant(p), ulp.raise)
	case scalar && choice == 1:
		x, y := g.positive(x), g.operand(w, g.narrower(w.form))
		return x.zipped("raise", expr.Raise(x, y), y, ulp.raise)
	case scalar && choice == 2:
		return x.mapped(fmt.Sprint("pow", -n), expr.Pow(x, float64(-n)), func(u ulp, a ball) ball {
			result := exactly(1)
			for range n {
				result = u.mul(result, u.div(exactly(1), a))
			}
			return result
		})
	}
	t := g.constant(1).widened(w.form)
	for range n {
		t = t.times(x)
	}
	t.Expr, t.text = expr.Pow(x, float64(n)), fmt.Sprintf("pow(%s, %d)", x.text, n)
	return t
}

func (g *grower) function(w wish) tree {
	x := g.grow(w)
	switch g.IntN(10) {
	case 0:
		x = g.positive(x)
		return x.mapped("sqrt", expr.Sqrt(x), ulp.sqrt)
	case 1:
		x = g.positive(x)
		return x.mapped("log", expr.Log(x), ulp.log)
	case 2:
		return x.mapped("exp", expr.Exp(x), ulp.exp)
	case 3:
		return x.mapped("sin", expr.Sin(x), ulp.sin)
	case 4:
		return x.mapped("cos", expr.Cos(x), ulp.cos)
	case 5:
		return x.mapped("tanh", expr.Tanh(x), ulp.tanh)
	case 6:
		return x.mapped("neg", expr.Neg(x), func(_ ulp, a ball) ball { return a.neg() })
	case 7:
		return x.conjugated(expr.Conj(x))
	case 8:
		c := oneOf(g.Rand, 0, 1, -1, g.number(), g.number())
		return x.zipped("scale", expr.Scale(c, x), g.constant(c), ulp.mul)
	}
	return x.mapped("floor", expr.Floor(x), func(_ ulp, a ball) ball {
		re, im := a.floor(), ball{}
		if w.form.complex {
			im = a.im().floor()
		}
		return ball{re.z + 1i*im.z, re.r + im.r}
	})
}

func (g *grower) part(w wish) tree {
	if w.form.complex {
		return tree{}
	}
	x := g.operand(w, w.form.as(g.IntN(4) > 0))
	switch g.IntN(3) {
	case 0:
		return x.toReal("re", expr.Re(x), func(_ ulp, a ball) ball { return a.re() })
	case 1:
		return x.toReal("im", expr.Im(x), func(_ ulp, a ball) ball { return a.im() })
	}
	return x.toReal("abs", expr.Abs(x), ulp.abs)
}

func (g *grower) distance(axis int) int {
	n := g.extents[axis]
	return oneOf(g.Rand, -1, 1) * oneOf(g.Rand, 1, 1, 1, 2, 3, n, g.IntN(n+1), g.IntN(3*n+3))
}

func (g *grower) offset() (by point) {
	for axis := range g.extents {
		if g.IntN(3) > 0 {
			by[axis] = g.distance(axis)
		}
	}
	return by
}

func (w wish) moved(by point) wish {
	if w.sites != lattice.Both && by.parity() == lattice.Odd {
		w.sites = lattice.Even + lattice.Odd - w.sites
	}
	return w
}

func (g *grower) shift(w wish) tree {
	if g.coin() {
		by := g.offset()
		x := g.grow(w.moved(by))
		return x.shifted(expr.At(x, by[:len(g.extents)]...), by)
	}
	var by point
	axis := g.IntN(len(g.extents))
	by[axis] = g.distance(axis)
	x := g.grow(w.moved(by))
	return x.shifted(expr.Shift(x, axis, by[axis]), by)
}

func (g *grower) stencil(w wish) tree {
	var taps []expr.Tap
	choice, whole := g.IntN(3), wish{w.form, w.depth / 2, lattice.Both}
	if choice == 0 {
		for range 1 + g.IntN(4) {
			taps = append(taps, expr.Tap{Offset: expr.Offset(g.offset()), Weight: oneOf(g.Rand, 1, -1, 0.3, 0.3, g.number())})
		}
		x := g.grow(whole)
		return x.stencil(expr.Stencil(x, taps...), taps)
	}
	for axis := range g.extents {
		var up, down expr.Offset
		up[axis], down[axis] = 1, -1
		taps = append(taps, expr.Tap{Offset: up, Weight: 1}, expr.Tap{Offset: down, Weight: 1})
	}
	if choice == 1 {
		whole.sites = w.moved(point{1}).sites
	}
	switch x := g.grow(whole); {
	case len(expr.Reads(x)) == 0: // a constant has no grid, so no neighbours
		return x
	case choice == 1:
		return x.stencil(expr.Neighbours(x), taps)
	default:
		return x.stencil(expr.Laplacian(x), append(taps, expr.Tap{Weight: -float64(len(taps))}))
	}
}

func (g *grower) where(w wish) tree {
	c := oneOf(g.Rand, g.condition, g.condition, g.grow)(wish{g.real, w.depth / 2, w.sites})
	x, y := g.twoOperands(w)
	return derived("where", expr.Where(c, x, y), w.form, 1, func(_ ulp, in [][]ball, i int) ball { return in[0][0].choose(in[1][i], in[2][i]) }, c, x, y)
}

func (g *grower) condition(w wish) tree {
	if w.form != g.real {
		return tree{}
	}
	x, y := g.twoOperands(w)
	if g.IntN(3) == 0 { // whole numbers can be equal
		x, y = g.coordinate(), oneOf(g.Rand, g.coordinate(), g.constant(float64(g.IntN(3))))
	}
	compare := func(name string, e expr.Expr, holds func(a, b float64) bool) tree {
		return x.zipped(name, e, y, func(_ ulp, a, b ball) ball { return decide(a, b, holds) })
	}
	return oneOf(g.Rand,
		compare("less", expr.Less(x, y), func(a, b float64) bool { return a < b }),
		compare("lessEqual", expr.LessEqual(x, y), func(a, b float64) bool { return a <= b }),
		compare("greater", expr.Greater(x, y), func(a, b float64) bool { return a > b }),
		compare("greaterEqual", expr.GreaterEqual(x, y), func(a, b float64) bool { return a >= b }),
		compare("equal", expr.Equal(x, y), func(a, b float64) bool { return a == b }),
		compare("notEqual", expr.NotEqual(x, y), func(a, b float64) bool { return a != b }),
		x.zipped("and", expr.And(x, y), y, func(_ ulp, a, b ball) ball { return a.choose(b.truth(), exactly(0)) }),
		x.zipped("or", expr.Or(x, y), y, func(_ ulp, a, b ball) ball { return a.choose(exactly(1), b.truth()) }),
		x.mapped("not", expr.Not(x), func(_ ulp, a ball) ball { return a.choose(exactly(0), exactly(1)) }))
}

func (g *grower) ofReals(w wish) tree {
	if w.form != g.real {
		return tree{}
	}
	x, y := g.twoOperands(w)
	return oneOf(g.Rand,
		x.zipped("min", expr.Min(x, y), y, func(_ ulp, a, b ball) ball { return a.extreme(b, math.Min) }),
		x.zipped("max", expr.Max(x, y), y, func(_ ulp, a, b ball) ball { return a.extreme(b, math.Max) }),
		x.zipped("mod", expr.Mod(x, y), y, ulp.mod),
		x.zipped("atan2", expr.Atan2(x, y), y, ulp.atan2))
}

func (g *grower) transpose(w wish) tree {
	k := g.IntN(indexKinds)
	if w.form.rank[k] != 2 {
		return tree{}
	}
	x := g.grow(w)
	return oneOf(g.Rand, x.transposed(expr.Transpose(x, expr.Index(k)), k), x.transposed(expr.Transpose(x), 0, 1, 2, 3, 4),
		x.transposed(nil, 0, 1, 2, 3, 4).conjugated(expr.Adj(x)))
}

// freeKind returns a kind of index that f lacks, and f with it.
func (g *grower) freeKind(f form, rank int) (k int, wider form, ok bool) {
	k = g.IntN(indexKinds)
	return k, f.with(k, rank), f.rank[k] == 0 && f.with(k, rank).len() <= g.longest
}

func (g *grower) trace(w wish) tree {
	k, f, ok := g.freeKind(w.form, 2)
	if !ok {
		return tree{}
	}
	if _, wider, ok := g.freeKind(f, 2); ok && w.form == w.form.scalar() {
		x := g.operand(w, wider)
		return x.traced(expr.Trace(x), 0, 1, 2, 3, 4)
	}
	x := g.operand(w, f)
	return x.traced(expr.Trace(x, expr.Index(k)), k)
}

func (g *grower) element(f form, k int) (at [2]int) {
	for i := range f.rank[k] {
		at[i] = g.IntN(f.n[k])
	}
	return at
}

func (g *grower) peek(w wish) tree {
	k, f, ok := g.freeKind(w.form, 1+g.IntN(2))
	if !ok {
		return tree{}
	}
	x, at := g.operand(w, f), g.element(f, k)
	return x.gathered(fmt.Sprint("peek", k, at), expr.Peek(x, expr.Index(k), at[:f.rank[k]]...), w.form, func(s subscript) []subscript {
		s[k] = at
		return []subscript{s}
	})
}

func (g *grower) poke(w wish) tree {
	k := g.IntN(indexKinds)
	if w.form.rank[k] == 0 {
		return tree{}
	}
	rest, at, all := w.form.with(k, 0), g.element(w.form, k), w.form.subscripts()
	x, y := g.grow(w), g.operand(w, g.narrower(rest)).widened(rest)
	return derived(fmt.Sprint("poke", k, at), expr.Poke(x, y, expr.Index(k), at[:w.form.rank[k]]...), w.form, 1, func(_ ulp, in [][]ball, i int) ball {
		if all[i][k] == at {
			return in[1][rest.position(all[i])]
		}
		return in[0][i]
	}, x, y)
}

func (g *grower) stack(w wish) tree {
	k := g.IntN(indexKinds)
	if w.form.rank[k] != 1 {
		return tree{}
	}
	rest, all := w.form.with(k, 0), w.form.subscripts()
	rows := tabulate(w.form.n[k], func(int) tree { return g.grow(wish{rest, w.depth / 2, w.sites}) })
	e := expr.Stack(expr.Index(k), tabulate(len(rows), func(i int) expr.Expr { return rows[i] })...)
	return derived(fmt.Sprint("stack", k), e, w.form, 1, func(_ ulp, in [][]ball, i int) ball { return in[all[i][k][0]][rest.position(all[i])] }, rows...)
}

func (g *grower) inner(w wish) tree {
	if w.form != w.form.scalar() {
		return tree{}
	}
	f := g.anyForm()
	if !w.form.complex && g.coin() {
		x := g.operand(w, f)
		return x.conjugated(x).dotted(nil, x).toReal("re", expr.Norm2(x), func(_ ulp, a ball) ball { return a.re() })
	}
	x, y := g.operand(w, f.as(w.form.complex)), g.operand(w, f.as(w.form.complex && g.coin()))
	return oneOf(g.Rand, x.dotted(expr.Dot(x, y), y), x.conjugated(x).dotted(expr.Inner(x, y), y))
}

func (g *grower) outer(w wish) tree {
	if slices.Contains(w.form.rank[:], 1) || w.form == w.form.scalar() {
		return tree{}
	}
	f := w.form
	for k := range f.rank {
		f.rank[k] /= 2
	}
	x, y := g.operand(w, f), g.operand(w, f)
	return x.contracted("outer", expr.Outer(x, y), y.conjugated(y), w.form, func(a, b subscript) (subscript, bool) {
		for k := range a {
			a[k][1] = b[k][0]
		}
		return a, true
	})
}
