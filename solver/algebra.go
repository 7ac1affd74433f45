package solver

import (
	"math"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// plus returns x + c y.
func plus(x, c, y expr.Expr) expr.Tensor { return expr.Add(x, expr.Mul(c, y)) }

// minus returns x - c y.
func minus(x, c, y expr.Expr) expr.Tensor { return expr.Sub(x, expr.Mul(c, y)) }

// coefficient returns c as a number that can multiply f and keep its shape.
func coefficient(c *expr.ComplexParam, f *lattice.Field) expr.Expr {
	if f.Shape().IsComplex() {
		return c
	}
	return expr.Re(c)
}

func zero(f *lattice.Field) lattice.Line { return lattice.Assign(f, expr.Const(0)) }

func norm2Into(total *float64, x expr.Expr) lattice.Line {
	return lattice.SumInto(total, expr.Norm2(x))
}

func innerInto(total *complex128, x, y expr.Expr) lattice.Line {
	return lattice.SumInto(total, expr.Inner(x, y))
}

func realInnerInto(total *float64, x, y expr.Expr) lattice.Line {
	return lattice.SumInto(total, expr.Re(expr.Inner(x, y)))
}

// peakInto returns the line that finds the largest magnitude of a real component.
// It squares nothing, so it cannot underflow.
func peakInto(peak *float64, f *lattice.Field) lattice.Line {
	most := expr.Abs(expr.Component(f, 0))
	for i := 1; i < f.Shape().Size(); i++ {
		most = expr.Max(most, expr.Abs(expr.Component(f, i)))
	}
	return lattice.MaxInto(peak, most)
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// arithmetic is what solvers need to know of a precision.
type arithmetic struct {
	epsilon   float64 // the spacing of numbers at 1
	exponent  int     // 2 to this power, and its inverse, are normal numbers
	tolerance float64 // the default of a Goal
}

func arithmeticOf(f *lattice.Field) arithmetic {
	if f.Precision() == lattice.Single {
		return arithmetic{0x1p-23, 126, 1e-5}
	}
	return arithmetic{0x1p-52, 1022, 1e-10}
}

// normaliser returns a power of two that brings x near 1.
func (a arithmetic) normaliser(x float64) float64 {
	_, exponent := math.Frexp(x)
	return math.Ldexp(1, max(-a.exponent, min(-exponent, a.exponent)))
}
