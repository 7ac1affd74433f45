package md

import (
	"errors"
	"fmt"
	"math"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// Shift is how a potential is brought to zero at its cutoff.
type Shift uint8

// The shifts.
const (
	// NoShift truncates: the energy jumps at the cutoff.
	NoShift Shift = iota
	// EnergyShift takes U(r) - U(rc).
	EnergyShift
	// ForceShift takes U(r) - U(rc) - (r-rc) U'(rc), so the force is continuous too.
	ForceShift
)

func (s Shift) String() string { return [...]string{"none", "energy", "force"}[s] }

// LennardJones is U(r) = 4ε((σ/r)¹² - (σ/r)⁶) for r below the cutoff.
type LennardJones struct {
	Epsilon, Sigma, Cutoff float64
	Shift                  Shift
	// Tail adds to energy and pressure what a uniform fluid beyond the cutoff
	// would give. It excludes a shift.
	Tail bool
}

// Check returns what is wrong with the potential, if anything.
func (lj LennardJones) Check() error {
	switch {
	case lj.Epsilon < 0 || !finite(lj.Epsilon):
		return fmt.Errorf("epsilon is %g: it must not be negative", lj.Epsilon)
	case !positive(lj.Sigma):
		return fmt.Errorf("sigma is %g: it must be positive", lj.Sigma)
	case lj.Tail && lj.Shift != NoShift:
		return errors.New("the tail correction holds only for an unshifted potential: drop the one or the other")
	}
	return lattice.CheckCutoff(lj.Cutoff)
}

// energy returns U(r).
func (lj LennardJones) energy(r *expr.Symbol) expr.Expr {
	s6 := expr.Pow(expr.Div(expr.NewParam(lj.Sigma), r), 6)
	u := expr.Mul(expr.NewParam(4*lj.Epsilon), expr.Sub(expr.Pow(s6, 2), s6))

	cutoff := expr.NewParam(lj.Cutoff)
	shifted := expr.Sub(u, expr.Substitute(u, r, cutoff))
	switch lj.Shift {
	case EnergyShift:
		return shifted
	case ForceShift:
		return expr.Sub(shifted, expr.Mul(expr.Sub(r, cutoff), expr.Substitute(expr.Derivative(u, r), r, cutoff)))
	default:
		return u
	}
}

// tail returns the corrections to the energy and the virial of one atom.
func (lj LennardJones) tail(density float64) (energy, virial float64) {
	if !lj.Tail {
		return 0, 0
	}
	s3 := math.Pow(lj.Sigma/lj.Cutoff, 3)
	s9, scale := s3*s3*s3, math.Pi*density*lj.Epsilon*math.Pow(lj.Sigma, 3)
	return scale * 8 / 3 * (s9/3 - s3), scale * 16 * (2*s9/3 - s3)
}
