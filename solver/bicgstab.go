package solver

import (
	"context"
	"math"
	"math/cmplx"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// BiCGSTAB is the stabilised biconjugate gradient method, for an operator that need
// not be Hermitian. An iteration applies the operator twice.
type BiCGSTAB struct {
	work       workspace
	system     *system
	image      Image
	r, p, v, t *lattice.Field

	unit, weight       expr.Param
	alpha, omega, beta expr.ComplexParam
	rho                complex128 // <shadow, r>
	norm2, shadow2     float64    // of r and shadow
	fresh              bool       // no step has followed the last restart

	// What store finds: <shadow, v>, <v, p> and |v|².
	pivot, overlap complex128
	image2         float64

	start, store, half, finish, turn *lattice.Statement
}

// NewBiCGSTAB returns a solver of a x = b, bound to x and b as by [NewCG]. It takes
// five fields like x.
func NewBiCGSTAB(a Operator, x, b *lattice.Field) (*BiCGSTAB, error) {
	if err := checkSpace(x, b); err != nil {
		return nil, err
	}
	s, g := &BiCGSTAB{}, x.Grid()
	w := &s.work
	r, p, v, t, shadow := w.like(x), w.like(x), w.like(x), w.like(x), w.like(x)
	if w.err != nil {
		return nil, w.err
	}
	s.r, s.p, s.v, s.t, s.image = r, p, v, t, a(p)
	s.system = newSystem(s, p, r, x, b)

	alpha, omega, beta := coefficient(&s.alpha, x), coefficient(&s.omega, x), coefficient(&s.beta, x)
	s.start = g.Prepare(lattice.Assign(r, expr.Mul(&s.unit, r)), lattice.Assign(p, r), lattice.Assign(shadow, r), norm2Into(&s.shadow2, r))
	s.store = g.Prepare(lattice.Assign(v, s.image.Value), innerInto(&s.pivot, shadow, v), innerInto(&s.overlap, v, p), norm2Into(&s.image2, v))
	s.half = g.Prepare(lattice.Assign(r, minus(r, alpha, v)), norm2Into(&s.norm2, r))
	s.finish = g.Prepare(lattice.Assign(x, plus(x, &s.weight, plus(expr.Mul(alpha, p), omega, r))),
		lattice.Assign(r, minus(r, omega, t)), norm2Into(&s.norm2, r), innerInto(&s.rho, shadow, r))
	s.turn = g.Prepare(lattice.Assign(p, plus(r, beta, minus(p, omega, v))))
	return s, nil
}

// Solve implements [Solver].
func (s *BiCGSTAB) Solve(ctx context.Context, goal Goal) (Result, error) {
	return s.system.solve(ctx, goal, 0, s, s.system.epsilon)
}

// Free implements [Solver].
func (s *BiCGSTAB) Free() { s.work.free() }

// apply sets v = A p.
func (s *BiCGSTAB) apply() {
	s.image.runBefore()
	s.store.Run()
}

// exchange has r and t stand in for p and v, or undoes that.
func (s *BiCGSTAB) exchange() {
	s.p.Swap(s.r)
	s.v.Swap(s.t)
}

func (s *BiCGSTAB) subtractImage(c float64) float64 {
	s.apply()
	s.alpha.Value = complex(c, 0)
	s.half.Run()
	return s.norm2
}

func (s *BiCGSTAB) begin(unit float64, _ bool) {
	s.weight.Value = 1 / unit / s.system.scale.Value
	s.restart(unit)
}

// restart multiplies r by unit, and makes it the direction and the shadow.
func (s *BiCGSTAB) restart(unit float64) {
	s.unit.Value = unit
	s.start.Run()
	s.rho, s.fresh = complex(s.shadow2, 0), true
}

// lost reports whether the shadow's product with a field of the given square norm
// is mere rounding. Each term has a relative error of epsilon, and they add at random.
func (s *BiCGSTAB) lost(inner complex128, norm2 float64) bool {
	return cmplx.Abs(inner) <= s.system.epsilon*math.Sqrt(s.shadow2*norm2/float64(s.r.Grid().Volume()))
}

func (s *BiCGSTAB) step() (float64, Cause) {
	s.apply()
	switch {
	case !finite(s.image2):
		return 0, NotFinite
	case s.lost(s.pivot, s.image2) && s.fresh:
		return 0, Breakdown
	case s.lost(s.pivot, s.image2):
		s.restart(1)
		return s.step()
	}
	rho := s.rho
	s.alpha.Value, s.fresh = rho/s.pivot, false
	s.half.Run()

	s.exchange()
	s.apply()
	s.exchange()
	if !finite(s.image2) {
		return 0, NotFinite
	}
	if s.omega.Value = 0; s.image2 > 0 {
		s.omega.Value = s.overlap / complex(s.image2, 0)
	}
	s.finish.Run()

	if s.omega.Value == 0 || s.lost(s.rho, s.norm2) {
		s.restart(1)
	} else {
		s.beta.Value = s.rho / rho * s.alpha.Value / s.omega.Value
		s.turn.Run()
	}
	return normOf(s.norm2)
}

func (s *BiCGSTAB) end() {}
