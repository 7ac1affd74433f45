package solver

import (
	"math"

	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// basis is orthonormal vectors, and a candidate for the next one.
type basis struct {
	*span
	candidate *lattice.Field
	epsilon   float64

	factor        expr.Param
	rescale, draw *lattice.Statement
}

func newBasis(vectors []*lattice.Field, candidate *lattice.Field, seed uint64) *basis {
	g := candidate.Grid()
	b := &basis{span: newSpan(vectors, candidate, candidate), candidate: candidate, epsilon: arithmeticOf(candidate).epsilon}
	b.rescale = g.Prepare(lattice.Assign(candidate, expr.Mul(&b.factor, candidate)))
	b.draw = g.Prepare(lattice.Assign(candidate, g.NewRandom(seed).Gaussian(candidate.Shape())), norm2Into(&b.norm2, candidate))
	return b
}

// project takes vectors[first:end] out of the candidate, and returns the square
// norm of what it took.
func (b *basis) project(first, end int) (taken float64) {
	b.measure(first, end)
	b.add(first, end, func(i int) complex128 { return -b.inner[i] })
	for _, z := range b.inner[first:end] {
		taken += real(z)*real(z) + imag(z)*imag(z)
	}
	return taken
}

// admit makes the candidate vector n, orthogonal to those before it. It returns the
// candidate's component along vector n-1, and the norm of the rest. If the rest is
// mere rounding, that norm is zero and a random vector takes its place.
func (b *basis) admit(n int) (along, rest float64) {
	// A Lanczos candidate lies mostly along the last two vectors. With those taken
	// out first, one sweep over the whole basis is nearly always enough.
	floor := b.epsilon * b.epsilon * b.project(max(0, n-2), n)
	along = real(b.inner[n-1])
	for again := true; again; {
		taken := b.project(0, n)
		along += real(b.inner[n-1])
		if b.norm2 <= floor {
			b.admitRandom(n)
			return along, 0
		}
		again = taken > b.norm2
	}
	return along, b.place(n)
}

func (b *basis) admitRandom(n int) {
	b.draw.Run()
	if n == 0 {
		b.place(0)
		return
	}
	b.admit(n)
}

// place normalises the candidate into vector n, and returns its norm.
func (b *basis) place(n int) float64 {
	norm := math.Sqrt(b.norm2)
	b.factor.Value = 1 / norm
	b.rescale.Run()
	b.candidate.Swap(b.vectors[n])
	return norm
}

// rotate replaces the first vectors V by V Y, for a Y with orthonormal columns. It
// works in place: Y = P L U, and a triangular factor makes each new vector from
// those that it has not yet replaced.
func (b *basis) rotate(y mat.Matrix) {
	rows, columns := y.Dims()
	lu, pivots := mat.DenseCopyOf(y), make([]int, columns)
	gonum.Implementation{}.Dgetrf(rows, columns, lu.RawMatrix().Data, lu.RawMatrix().Stride, pivots)
	for j, pivot := range pivots {
		if pivot != j {
			b.vectors[j].Swap(b.vectors[pivot])
		}
	}
	for j := range columns {
		b.candidate.Swap(b.vectors[j]) // L has a unit diagonal
		b.add(j+1, rows, func(i int) complex128 { return complex(lu.At(i, j), 0) })
		b.candidate.Swap(b.vectors[j])
	}
	for j := columns - 1; j >= 0; j-- {
		b.combine(0, j+1, func(i int) complex128 { return complex(lu.At(i, j), 0) })
		b.candidate.Swap(b.vectors[j])
	}
}
