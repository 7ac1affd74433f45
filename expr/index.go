package expr

import "slices"

// mapping says what becomes of one kind of index: it returns the result's level,
// and the positions that are added to make each of its positions.
type mapping func(k Index, l level) (level, [][]int)

func (m mapping) rule(k Index, l, _ level) (level, [][]term) {
	to, sources := m(k, l)
	sums := make([][]term, len(sources))
	for i, list := range sources {
		for _, source := range list {
			sums[i] = append(sums[i], term{x: source})
		}
	}
	return to, sums
}

func (t Tensor) linear(m mapping) Tensor { return contract(t, scalar(one), m.rule) }

func moved(l level, source func(i int) int) (level, [][]int) {
	sources := make([][]int, l.size())
	for i := range sources {
		sources[i] = []int{source(i)}
	}
	return l, sources
}

func keep(l level) (level, [][]int) { return moved(l, func(i int) int { return i }) }

// onMatrices applies f to the given kinds of matrix index, or with none to all.
func (t Tensor) onMatrices(verb string, kinds []Index, f func(l level) (level, [][]int)) Tensor {
	return t.linear(func(k Index, l level) (level, [][]int) {
		named := slices.Contains(kinds, k)
		if named && l.rank == 1 {
			fail("cannot %s the %v index of a %v", verb, k, t.shape)
		}
		if l.rank == 2 && (named || len(kinds) == 0) {
			return f(l)
		}
		return keep(l)
	})
}

// Transpose swaps rows and columns in the given kinds of index, or in all.
func Transpose(x Expr, kinds ...Index) Tensor {
	return x.Tensor().onMatrices("transpose", kinds, func(l level) (level, [][]int) {
		return moved(l, func(i int) int { return i%l.n*l.n + i/l.n })
	})
}

// Adj returns the conjugate transpose.
func Adj(x Expr) Tensor { return Conj(Transpose(x)) }

// Trace sums the diagonal in the given kinds of index, or in all, of which none
// may then be a vector's.
func Trace(x Expr, kinds ...Index) Tensor {
	if len(kinds) == 0 {
		kinds = []Index{Batch, Lorentz, Spin, Colour, Plain}
	}
	return x.Tensor().onMatrices("trace", kinds, func(l level) (level, [][]int) {
		diagonal := make([]int, l.n)
		for i := range diagonal {
			diagonal[i] = i*l.n + i
		}
		return level{}, [][]int{diagonal}
	})
}

// fixing returns the mapping that fixes one kind of index.
func fixing(shape Shape, kind Index, at []int) mapping {
	l, position := shape.levels[kind], 0
	if len(at) != l.rank || l.rank == 0 || slices.Min(at) < 0 || slices.Max(at) >= l.n {
		fail("a %v has no %v element %v", shape, kind, at)
	}
	for _, i := range at {
		position = position*l.n + i
	}
	return func(k Index, l level) (level, [][]int) {
		if k == kind {
			return level{}, [][]int{{position}}
		}
		return keep(l)
	}
}

// Peek fixes one kind of index: Peek(u, Lorentz, mu) is the link in direction
// mu, and Peek(m, Plain, row, column) is a matrix's element.
func Peek(x Expr, k Index, at ...int) Tensor {
	t := x.Tensor()
	return t.linear(fixing(t.shape, k, at))
}

// Poke returns x with value in the place of Peek(x, k, at...).
func Poke(x, value Expr, k Index, at ...int) Tensor {
	t := x.Tensor()
	t.shape.complex, t.elements = t.shape.complex || value.Tensor().shape.complex, slices.Clone(t.elements)
	shape, places := expand(t.shape, Real, fixing(t.shape, k, at).rule)
	for i, e := range Convert(value, shape).elements {
		t.elements[places[i][0].x] = e
	}
	return t
}
