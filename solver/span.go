package solver

import (
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// span takes the inner products of a source with many vectors, and adds multiples
// of them to a target. A pass serves a block of vectors.
type span struct {
	vectors      []*lattice.Field
	inner        []complex128        // <vector, source>, from measure
	coefficients []expr.ComplexParam // for add
	norm2        float64             // of the target, from add

	block          int
	measures, adds []*lattice.Statement
	clear          *lattice.Statement
}

// A block has at most blockVectors, and fewer if their components exceed
// blockComponents, which bounds the size of a kernel.
const blockVectors, blockComponents = 8, 1024

func newSpan(vectors []*lattice.Field, source, target *lattice.Field) *span {
	g := target.Grid()
	s := &span{
		vectors: vectors, inner: make([]complex128, len(vectors)), coefficients: make([]expr.ComplexParam, len(vectors)),
		block: max(1, min(blockVectors, blockComponents/target.Shape().Size())), clear: g.Prepare(zero(target)),
	}
	for first := 0; first < len(vectors); first += s.block {
		var inners []lattice.Line
		sum := target.Tensor()
		for i := first; i < min(first+s.block, len(vectors)); i++ {
			inners = append(inners, innerInto(&s.inner[i], vectors[i], source))
			sum = plus(sum, coefficient(&s.coefficients[i], target), vectors[i])
		}
		s.measures = append(s.measures, g.Prepare(inners...))
		s.adds = append(s.adds, g.Prepare(lattice.Assign(target, sum), norm2Into(&s.norm2, target)))
	}
	return s
}

// measure sets inner[first:end].
func (s *span) measure(first, end int) {
	for b := first / s.block; b*s.block < end; b++ {
		s.measures[b].Run()
	}
}

// add adds c(i) times vector i to the target, for i from first up to end. The other
// vectors of those blocks are multiplied by zero, so they must be finite.
func (s *span) add(first, end int, c func(i int) complex128) {
	clear(s.coefficients)
	for i := first; i < end; i++ {
		s.coefficients[i].Value = c(i)
	}
	for b := first / s.block; b*s.block < end; b++ {
		s.adds[b].Run()
	}
}

// combine is add on a target of zeros.
func (s *span) combine(first, end int, c func(i int) complex128) {
	s.clear.Run()
	s.add(first, end, c)
}
