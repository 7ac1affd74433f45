package expr

// aligned returns e with opAlign wherever a value that comes only from displaced reads
// at one offset meets any other, or is a result. All operations work lane by lane, so
// the lanes can be moved as late as that, when there are often far fewer values.
func aligned(e Tensor, displaced func(Read) bool) Tensor {
	type framed struct {
		n    *node
		from *Read // nil if the lanes are in place
	}
	moved := map[*node]*node{}
	home := func(x framed) *node {
		if x.from == nil {
			return x.n
		}
		if moved[x.n] == nil {
			moved[x.n] = &node{op: opAlign, a: x.n, read: x.from, varies: true}
		}
		return moved[x.n]
	}
	visit := walk(func(n *node, a, b, c framed) framed {
		switch {
		case n.op == opSymbol && displaced(*n.read):
			return framed{n, n.read}
		case n.op == opSymbol || !n.varies:
			return framed{n, nil}
		}
		var from *Read
		mixed := false
		for _, x := range [...]framed{a, b, c} {
			if x.n != nil && x.n.varies {
				mixed, from = mixed || x.from == nil || from != nil && from.Offset != x.from.Offset, x.from
			}
		}
		result := *n
		if result.a, result.b, result.c = a.n, b.n, c.n; mixed {
			result.a, result.b, result.c, from = home(a), home(b), home(c), nil
		}
		return framed{&result, from}
	})
	return e.eachPart(func(n *node) *node { return home(visit(n)) })
}
