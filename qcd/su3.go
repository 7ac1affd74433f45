package qcd

import (
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

const colours = 3

// RandomSU3 returns a colour matrix that is drawn from the Haar measure, anew at
// each site and in each run.
func RandomSU3(rng *lattice.Random) expr.Tensor {
	return orthonormal(rng.Gaussian(expr.ColourVector), rng.Gaussian(expr.ColourVector))
}

// ProjectSU3 returns the SU(3) matrix that Gram and Schmidt's method makes of the
// first two rows of a colour matrix. It is not gauge covariant.
func ProjectSU3(m expr.Expr) expr.Tensor { return orthonormal(colourRow(m, 0), colourRow(m, 1)) }

// CompleteSU3 returns a colour matrix with its third row made from the first two,
// as the conjugate of their cross product. It does not read that row.
func CompleteSU3(m expr.Expr) expr.Tensor { return fromTwoRows(colourRow(m, 0), colourRow(m, 1)) }

func orthonormal(a, b expr.Tensor) expr.Tensor {
	a = normalized(a)
	return fromTwoRows(a, normalized(expr.Sub(b, expr.Mul(expr.Inner(a, b), a))))
}

func normalized(v expr.Expr) expr.Tensor {
	return expr.Mul(expr.Div(expr.Const(1), expr.Sqrt(expr.Norm2(v))), v)
}

func fromTwoRows(a, b expr.Tensor) expr.Tensor { return fromRows(a, b, expr.Conj(cross(a, b))) }

// cross returns the vector ε_ijk a_j b_k.
func cross(a, b expr.Expr) expr.Tensor {
	term := func(j, k int) expr.Tensor {
		return expr.Mul(expr.Peek(a, expr.Colour, j), expr.Peek(b, expr.Colour, k))
	}
	return expr.Stack(expr.Colour, expr.Sub(term(1, 2), term(2, 1)), expr.Sub(term(2, 0), term(0, 2)), expr.Sub(term(0, 1), term(1, 0)))
}

// colourRow returns a row of a colour matrix as a colour vector.
func colourRow(m expr.Expr, row int) expr.Tensor {
	return expr.Stack(expr.Colour, expr.Peek(m, expr.Colour, row, 0), expr.Peek(m, expr.Colour, row, 1), expr.Peek(m, expr.Colour, row, 2))
}

func fromRows(rows ...expr.Tensor) expr.Tensor {
	size := expr.ColourVector.Size()
	return expr.Assemble(expr.ColourMatrix, func(i int) expr.Expr { return expr.Component(rows[i/size], i%size) })
}
