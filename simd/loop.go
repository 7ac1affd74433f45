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
	start := len(b.order)
	streams := make([][]Value, n)
	waiting := map[Value]bool{}
	for k := range streams {
		body(k)
		streams[k] = slices.Clone(b.order[start:])
		b.order = b.order[:start]
		for _, v := range streams[k] {
			if b.code[v].Op == OpLoop {
				panic("simd: a loop inside Interleave")
			}
			waiting[v] = true
		}
	}
	for len(waiting) > 0 {
		for k, s := range streams {
			if len(s) == 0 || slices.ContainsFunc(b.code[s[0]].Args[:], func(a Value) bool { return waiting[a] }) {
				continue
			}
			b.order = append(b.order, s[0])
			delete(waiting, s[0])
			streams[k] = s[1:]
		}
	}
}
