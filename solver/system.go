package solver

import (
	"math"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// product is an operator bound to the fields in and r.
type product interface {
	// subtractImage does r -= c A in, and returns |r|².
	subtractImage(c float64) float64
}

// system is the equation A x = b. It finds true residuals with the statements that
// a method iterates with, by lending x's storage to their argument.
//
// r holds the residual times scale, which brings b near 1, so that no square
// underflows or overflows.
type system struct {
	arithmetic
	x, in   *lattice.Field
	product product

	scale       expr.Param
	peak, norm2 float64 // of b, and of scale times b

	findPeak, load, clear *lattice.Statement
}

func newSystem(p product, in, r, x, b *lattice.Field) *system {
	s, g := &system{arithmetic: arithmeticOf(x), x: x, in: in, product: p}, x.Grid()
	s.findPeak = g.Prepare(peakInto(&s.peak, b))
	s.load = g.Prepare(lattice.Assign(r, expr.Mul(&s.scale, b)), norm2Into(&s.norm2, r))
	s.clear = g.Prepare(zero(x))
	return s
}

// open takes note of a new b, and returns the relative residual of the guess.
func (s *system) open() (float64, Cause) {
	s.findPeak.Run()
	s.scale.Value = s.normaliser(s.peak)
	if s.peak == 0 {
		if s.clear.Run(); s.defect() > 0 {
			return math.Inf(1), NotLinear
		}
		return 0, none
	}
	residual := s.residual()
	if residual > 1/s.epsilon { // b is lost in the rounding of A x
		s.clear.Run()
		residual = s.residual()
	}
	return residual, none
}

// defect sets r, and returns |r|².
func (s *system) defect() float64 {
	s.load.Run()
	if s.in != s.x {
		s.in.Swap(s.x)
		defer s.in.Swap(s.x)
	}
	return s.product.subtractImage(s.scale.Value)
}

// residual sets r, and returns |b - Ax|/|b|.
func (s *system) residual() float64 {
	defect := s.defect()
	return math.Sqrt(defect / s.norm2)
}

// unit returns the factor that gives r a norm of 1, for a relative residual.
func (s *system) unit(residual float64) float64 { return 1 / (residual * math.Sqrt(s.norm2)) }
