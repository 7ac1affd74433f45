package expr

import "slices"

// MaxDimensions is the most directions that a grid can have.
const MaxDimensions = 5

// Offset is a displacement on a grid.
type Offset [MaxDimensions]int

// Source is what a symbol stands for. Package lattice provides these.
type Source interface {
	// Dimensions returns the directions in which the symbol can be shifted.
	Dimensions() int
}

// Symbol is a value that differs from site to site, such as a field's value or
// a pair's distance. Two symbols are the same only if their pointers are.
type Symbol struct {
	name   string
	source Source
	tensor Tensor
}

// NewSymbol returns a new symbol. The name appears in messages.
func NewSymbol(name string, shape Shape) *Symbol { return NewSourceSymbol(name, shape, nil) }

// NewSourceSymbol returns a new symbol that stands for source, and keeps it alive.
func NewSourceSymbol(name string, shape Shape, source Source) *Symbol {
	s := &Symbol{name: name, source: source}
	read := &Read{Symbol: s}
	s.tensor = assemble(shape, func(i int) *node { return &node{op: opSymbol, read: read, n: i, varies: true} })
	return s
}

// Tensor implements [Expr].
func (s *Symbol) Tensor() Tensor { return s.tensor }

// Source returns what the symbol stands for, or nil.
func (s *Symbol) Source() Source { return s.source }

func (s *Symbol) String() string { return s.name }

func (s *Symbol) dimensions() int {
	if s.source == nil {
		return 0
	}
	return s.source.Dimensions()
}

// Read is a symbol at some offset from the site being computed.
type Read struct {
	Symbol *Symbol
	Offset Offset
}

// Reads returns what e depends on, each once, in a fixed order.
func Reads(e Expr) []Read {
	var list []Read
	seen := map[*Read]bool{}
	e.Tensor().eachPart(walk(func(n, _, _, _ *node) *node {
		if n.read != nil && !seen[n.read] {
			if seen[n.read] = true; !slices.Contains(list, *n.read) {
				list = append(list, *n.read)
			}
		}
		return n
	}))
	return list
}

// rewrite returns e with leaf(n) in the place of each symbol's component.
func rewrite(e Expr, leaf func(n *node) *node) Tensor {
	return e.Tensor().eachPart(walk(func(n, a, b, c *node) *node {
		switch {
		case n.op == opSymbol:
			return leaf(n)
		case a == n.a && b == n.b && c == n.c:
			return n
		}
		return build(node{op: n.op, a: a, b: b, c: c, n: n.n})
	}))
}

// Substitute returns e with value in the place of x.
func Substitute(e Expr, x *Symbol, value Expr) Tensor {
	by := Convert(value, x.tensor.shape)
	return rewrite(e, func(n *node) *node {
		if n.read.Symbol != x {
			return n
		}
		return shift(scalar(by.part(n.n)), n.read.Offset).part(0)
	})
}
