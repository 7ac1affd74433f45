package expr

import (
	"iter"

	"github.com/weft-hpc/weft/simd"
)

// Arguments computes a lowered program's float parameters from the present
// values of the [Param]s.
type Arguments struct {
	steps   []step
	results []int // the step of each parameter
	values  []float64
	floats  []float64
	stepOf  func(*node) int
}

// NewArguments returns the arguments that are the given real expressions, which
// depend on no symbol. It suits values that are needed again and again.
func NewArguments(values ...Expr) *Arguments {
	args := &Arguments{steps: make([]step, 1), values: make([]float64, 1)}
	args.stepOf = walk(func(n *node, a, b, c int) int {
		args.steps, args.values = append(args.steps, step{n, a, b, c}), append(args.values, 0)
		return len(args.steps) - 1
	})
	for _, x := range values {
		n := mustBeReal(x, "an argument")
		if n.varies {
			panic(ShapeError("an argument depends on a symbol"))
		}
		args.add(n)
	}
	return args
}

func (args *Arguments) add(n *node) {
	args.results, args.floats = append(args.results, args.stepOf(n)), append(args.floats, 0)
}

// step is a node, with the positions of its operands among the steps.
type step struct {
	n       *node
	a, b, c int
}

// Floats returns the arguments. It allocates nothing, and reuses its result.
func (args *Arguments) Floats() []float64 {
	for i, s := range args.steps[1:] {
		args.values[i+1] = s.n.compute(args.values[s.a], args.values[s.b], args.values[s.c])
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
	// Displaced, if set, says which reads give their lanes in another order than the
	// site's. Align puts in order a value that comes from such reads at one offset.
	Displaced func(Read) bool
	Align     func(x simd.Vec, from Offset) simd.Vec

	b      *simd.Builder
	t      simd.Type
	params map[*node]simd.Vec
}

// NewLowerer returns a lowerer that computes in the given precision.
func NewLowerer(b *simd.Builder, t simd.Type) *Lowerer {
	return &Lowerer{Arguments: NewArguments(), b: b, t: t, params: map[*node]simd.Vec{}}
}

// Leaf returns a real component of what an expression reads. It is called for
// each use, so it decides whether to keep a value or to load it again.
type Leaf func(read Read, component int) simd.Vec

// Lower yields the real components of e, in the order that needs the fewest
// registers, and writes the code for each only when it is asked for.
func (l *Lowerer) Lower(e Expr, leaf Leaf) iter.Seq2[int, simd.Vec] {
	t, w := e.Tensor(), &lowering{l, leaf, map[*node]simd.Vec{}}
	if l.Displaced != nil {
		t = aligned(t, l.Displaced)
	}
	if order := byReads(t, l.b.Target().Registers()); order != nil {
		return w.inOrder(t, order)
	}
	return func(yield func(int, simd.Vec) bool) {
		// The two parts of a complex number read the same values, so they go together.
		parts := make([]simd.Vec, t.shape.Size()/t.shape.Len())
		for i := 0; i < t.shape.Size(); i += len(parts) {
			l.b.Interleave(len(parts), func(k int) { parts[k] = w.value(t.part(i + k)) })
			for k, x := range parts {
				if !yield(i+k, x) {
					return
				}
			}
		}
	}
}

// LowerReal returns the value of a real expression.
func (l *Lowerer) LowerReal(e Expr, leaf Leaf) simd.Vec {
	return (&lowering{l, leaf, map[*node]simd.Vec{}}).value(mustBeReal(e, "the expression"))
}

// lowering is the state of one expression.
type lowering struct {
	*Lowerer
	leaf Leaf
	seen map[*node]simd.Vec
}

func (l *lowering) inOrder(t Tensor, order []*node) iter.Seq2[int, simd.Vec] {
	return func(yield func(int, simd.Vec) bool) {
		components := map[*node][]int{}
		for i := range t.shape.Size() {
			components[t.part(i)] = append(components[t.part(i)], i)
		}
		for _, n := range order {
			x := l.value(n)
			for _, i := range components[n] {
				if !yield(i, x) {
					return
				}
			}
			delete(components, n)
		}
	}
}

func (l *lowering) value(n *node) simd.Vec {
	switch {
	case n.is(0) || n.is(1):
		return l.b.Const(l.t, n.value)
	case !n.varies:
		return l.param(n)
	case n.op == opSymbol:
		return l.leaf(*n.read, n.n)
	}
	v, ok := l.seen[n]
	if !ok {
		v = l.operation(n)
		l.seen[n] = v
	}
	return v
}

// condition returns the lanes in which n is not zero.
func (l *lowering) condition(n *node) simd.Mask {
	if compare := operations[n.op].condition; compare != nil && n.varies {
		return compare(l.value(n.a), l.value(n.b))
	}
	return l.value(n).NotEqual(l.value(zero))
}

func (l *Lowerer) param(n *node) simd.Vec {
	v, ok := l.params[n]
	if !ok {
		v = l.b.Param(l.t)
		l.params[n] = v
		l.add(n)
	}
	return v
}

func (l *lowering) operation(n *node) simd.Vec {
	product := func(n *node) bool { return n.op == opMul && n.varies }
	// The sum comes first, so that a long chain keeps no factors waiting.
	fuse := func(f func(x, y, z simd.Vec) simd.Vec, sum, product *node) simd.Vec {
		z := l.value(sum)
		return f(l.value(product.a), l.value(product.b), z)
	}
	switch {
	case n.op == opAdd && product(n.b):
		return fuse(simd.Vec.FMA, n.a, n.b)
	case n.op == opAdd && product(n.a):
		return fuse(simd.Vec.FMA, n.b, n.a)
	case n.op == opSub && product(n.b):
		return fuse(simd.Vec.FNMA, n.a, n.b)
	case n.op == opSub && product(n.a) && !n.b.varies:
		return fuse(simd.Vec.FMA, neg(n.b), n.a)
	case n.op == opAlign:
		return l.Align(l.value(n.a), n.read.Offset)
	case n.op == opWhere:
		return l.condition(n.a).Select(l.value(n.b), l.value(n.c))
	case operations[n.op].condition != nil:
		return l.condition(n).Keep(l.value(one))
	case n.op == opPow && n.n < 0:
		return power(l.value(one).Div(l.value(n.a)), -n.n)
	case n.op == opPow:
		return power(l.value(n.a), n.n)
	case n.b == nil:
		return operations[n.op].vector(l.value(n.a), simd.Vec{})
	}
	return operations[n.op].vector(l.value(n.a), l.value(n.b))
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
