package expr

// Roll returns the first element of a vector in the [Batch] index, if each of the
// others is the same formula in its own element of every symbol that has that index.
// A loop over the first then computes all.
func Roll(e Expr) (first Tensor, ok bool) {
	t := e.Tensor()
	copies := t.shape.Copies()
	if copies == 1 {
		return t, false
	}
	size := t.shape.Size() / copies
	for i := 1; i < copies; i++ {
		known := map[[2]*node]bool{}
		var alike func(m, n *node) bool
		alike = func(m, n *node) bool {
			switch {
			case m == nil || n == nil:
				return m == n
			case known[[2]*node{m, n}]:
				return true
			case m.op != n.op || m.value != n.value || m.param != n.param:
				return false
			case m.op == opSymbol:
				shape := m.read.Symbol.tensor.shape
				if shape.Copies() == 1 {
					return *m.read == *n.read && m.n == n.n
				}
				return *m.read == *n.read && shape.Copies() == copies && n.n == m.n+i*shape.Size()/copies
			}
			known[[2]*node{m, n}] = true
			return m.n == n.n && alike(m.a, n.a) && alike(m.b, n.b) && alike(m.c, n.c)
		}
		for c := range size {
			if !alike(t.part(c), t.part(i*size+c)) {
				return t, false
			}
		}
	}
	return Peek(t, Batch, 0), true
}
