package expr

import "github.com/weft-hpc/weft/simd"

// Arguments computes a lowered program's float parameters from the present
// values of the [Param]s.
type Arguments struct {
	steps   []step
	results []int // the step of each parameter
	values  []float64
	floats  []float64
}

// step is a node, with the positions of its operands among the steps.
type step struct {
	n    *node
	a, b int
}

// Floats returns the arguments. It allocates nothing, and reuses its result.
func (args *Arguments) Floats() []float64 {
	for i, s := range args.steps[1:] {
		args.values[i+1] = s.n.compute(args.values[s.a], args.values[s.b])
	}
	for i, r := range args.results {
		args.floats[i] = args.values[r]
	}
	return args.floats
}

// Lowerer writes expressions into one vector program, all of whose float
// parameters it must be left to declare.
type Lowerer struct {
	*Arguments
	b      *simd.Builder
	t      simd.Type
	step   func(*node) int
	params map[*node]simd.Vec
}

// NewLowerer returns a lowerer that computes in the given precision.
func NewLowerer(b *simd.Builder, t simd.Type) *Lowerer {
	args := &Arguments{steps: make([]step, 1), values: make([]float64, 1)}
	return &Lowerer{args, b, t, walk(func(n *node, a, b int) int {
		args.steps, args.values = append(args.steps, step{n, a, b}), append(args.values, 0)
		return len(args.steps) - 1
	}), map[*node]simd.Vec{}}
}

// Lower returns the components of e. It calls leaf, at most once each, for the
// components of symbols that e needs.
func (l *Lowerer) Lower(e Expr, leaf func(s *Symbol, component int) simd.Vec) []simd.Vec {
	seen := map[*node]simd.Vec{}
	var value func(*node) simd.Vec
	value = func(n *node) simd.Vec {
		v, ok := seen[n]
		switch {
		case ok:
		case !n.varies:
			v = l.param(n)
		case n.op == opSymbol:
			v = leaf(n.symbol, n.n)
		default:
			v = l.operation(n, value)
		}
		seen[n] = v
		return v
	}
	var components []simd.Vec
	for _, n := range e.Tensor().parts {
		components = append(components, value(n))
	}
	return components
}

func (l *Lowerer) param(n *node) simd.Vec {
	v, ok := l.params[n]
	if !ok {
		v = l.b.Param(l.t)
		l.params[n] = v
		l.results, l.floats = append(l.results, l.step(n)), append(l.floats, 0)
	}
	return v
}

func (l *Lowerer) operation(n *node, value func(*node) simd.Vec) simd.Vec {
	product := func(n *node) bool { return n.op == opMul && n.varies }
	switch {
	case n.op == opAdd && product(n.b):
		return value(n.b.a).FMA(value(n.b.b), value(n.a))
	case n.op == opAdd && product(n.a):
		return value(n.a.a).FMA(value(n.a.b), value(n.b))
	case n.op == opSub && product(n.b):
		return value(n.b.a).FNMA(value(n.b.b), value(n.a))
	}
	a := value(n.a)
	switch n.op {
	case opAdd:
		return a.Add(value(n.b))
	case opSub:
		return a.Sub(value(n.b))
	case opMul:
		return a.Mul(value(n.b))
	case opDiv:
		return a.Div(value(n.b))
	case opNeg:
		return a.Neg()
	case opSqrt:
		return a.Sqrt()
	}
	if n.n < 0 {
		return power(l.b.Const(l.t, 1).Div(a), -n.n)
	}
	return power(a, n.n)
}

// power squares and multiplies. The builder shares the steps that two powers of
// one base have in common.
func power(x simd.Vec, n int) simd.Vec {
	switch {
	case n == 1:
		return x
	case n%2 == 1:
		return power(x, n-1).Mul(x)
	}
	half := power(x, n/2)
	return half.Mul(half)
}
