package simd

import "slices"

// scope is a loop's body, or the whole program.
type scope struct {
	parent *scope
	vars   []*handle
	closed bool
}

// Var is a variable: the way to carry a value from one iteration to the next,
// and out of a loop.
type Var[T Vec | Int] struct{ current *handle }

// NewVar declares a variable in the loop that is being written.
func NewVar[T Vec | Int](first T) Var[T] {
	h := handle(first)
	h.b.scope.vars = append(h.b.scope.vars, &h)
	return Var[T]{&h}
}

// Get returns the variable's value at this point of the program.
func (v Var[T]) Get() T { return T(*v.current) }

// Set changes the variable.
func (v Var[T]) Set(x T) {
	v.current.mustMatch(handle(x))
	v.current.b.mustReach(handle(x).id)
	*v.current = handle(x)
}

// While writes the loop "for low < high { body() }".
func (b *Builder) While(low, high Var[Int], body func()) {
	var vars []*handle
	var phis []handle
	for s := b.scope; s != nil; s = s.parent {
		for _, v := range s.vars {
			*v = v.apply(OpPhi, v.typ())
			vars, phis = append(vars, v), append(phis, *v)
		}
	}
	low.current.apply(OpLoop, Void, *high.current)
	b.scope = &scope{parent: b.scope}
	body()
	b.emit(Inst{Op: OpEnd})
	b.scope.closed = true
	b.scope = b.scope.parent
	for i, v := range vars {
		phi := &b.code[phis[i].id]
		if phi.Args[1] = v.id; b.unchanged(v.id, phis[i].id) {
			b.same[phis[i].id] = phi.Args[0]
		}
		*v = phis[i]
	}
}

// unchanged reports whether v is phi itself, passed through inner loops that
// did not change it.
func (b *Builder) unchanged(v, phi Value) bool {
	for v != phi && v != 0 {
		v = b.same[v]
	}
	return v == phi
}

// For writes the loop "for i := start; i < end; i += step { body(i) }" and
// returns the last value of i.
func (b *Builder) For(start, end Int, step int, body func(i Int)) Int {
	i := NewVar(start)
	b.While(i, NewVar(end), func() {
		body(i.Get())
		i.Set(i.Get().Plus(step))
	})
	return i.Get()
}

// Interleave writes body(0) to body(n-1) and merges them instruction by
// instruction, so that one hides the latency of another. The bodies hold no
// loops. They may use each other's values, but their memory accesses are
// reordered and so must not depend on each other.
func (b *Builder) Interleave(n int, body func(k int)) {
	b.merge(n, body, func(int) int { return 1 })
}

// Sprinkle writes body and then extra, and spreads the instructions of extra evenly
// among those of body. That suits prefetches, which stall if they come all at once.
// Neither holds a loop, and extra stores nothing.
func (b *Builder) Sprinkle(body, extra func()) {
	b.merge(2, func(k int) { [...]func(){body, extra}[k]() }, func(length int) int { return length })
}

// merge writes some streams of instructions and deals them out in turn, each at a
// pace that depends on its length, and none before its operands.
func (b *Builder) merge(n int, body func(k int), pace func(length int) int) {
	start, fastest := len(b.order), 0
	streams, paces, credit := make([][]Value, n), make([]int, n), make([]int, n)
	waiting := map[Value]bool{}
	for k := range streams {
		body(k)
		streams[k] = slices.Clone(b.order[start:])
		b.order, paces[k] = b.order[:start], pace(len(streams[k]))
		for _, v := range streams[k] {
			if b.code[v].Op == OpLoop {
				panic("simd: a loop inside Interleave or Sprinkle")
			}
			waiting[v] = true
		}
		fastest = max(fastest, paces[k])
	}
	for len(waiting) > 0 {
		for k, s := range streams {
			if credit[k] += paces[k]; len(s) == 0 || credit[k] < fastest || slices.ContainsFunc(b.code[s[0]].Args[:], func(a Value) bool { return waiting[a] }) {
				continue
			}
			b.order = append(b.order, s[0])
			delete(waiting, s[0])
			streams[k], credit[k] = s[1:], credit[k]-fastest
		}
	}
}
