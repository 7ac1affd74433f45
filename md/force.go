package md

import (
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// Atoms stands for any one atom, in forces of the user's own and in sums.
type Atoms struct {
	// Position lies between the box's Lo and Hi. Unwrapped is as if the box had no faces.
	Position, Unwrapped expr.Expr
	Velocity, Force     expr.Expr
	Mass, Type          expr.Expr
	Time                expr.Expr
}

// Force acts on each atom by itself, and is compiled into the integrator's pass. It
// returns a vector, and the atom's energy in it, which may be nil. It adds nothing
// to the pressure. One that depends on the velocity sees that of half a step before.
type Force func(a Atoms) (force, energy expr.Expr)

// External returns the force of a potential energy in a.Position.
func External(energy func(a Atoms) expr.Expr) Force {
	return func(a Atoms) (force, u expr.Expr) {
		x := []*expr.Symbol{expr.NewSymbol("x", expr.Real), expr.NewSymbol("y", expr.Real), expr.NewSymbol("z", expr.Real)}
		position, moved := a.Position, expr.Sub(a.Unwrapped, a.Position)
		a.Position = expr.VectorOf(x[0], x[1], x[2])
		a.Unwrapped = expr.Add(a.Position, moved)
		u = energy(a)
		force = expr.Assemble(expr.Vector(3), func(axis int) expr.Expr { return expr.Neg(expr.Derivative(u, x[axis])) })
		for axis, symbol := range x {
			force, u = expr.Substitute(force, symbol, expr.Component(position, axis)), expr.Substitute(u, symbol, expr.Component(position, axis))
		}
		return force, u
	}
}

// WallKind is the potential of a wall, in the distance r from it.
type WallKind uint8

// The kinds of wall. All reflect an atom that reaches them.
const (
	// Reflecting has no potential.
	Reflecting WallKind = iota
	// LJ93 is ε(2/15 (σ/r)⁹ - (σ/r)³).
	LJ93
	// LJ126 is 4ε((σ/r)¹² - (σ/r)⁶).
	LJ126
)

func (k WallKind) String() string { return [...]string{"reflect", "lj93", "lj126"}[k] }

// Wall is what stands at both faces of each axis that is not periodic. Its
// potential is shifted to zero at the cutoff.
type Wall struct {
	Kind                   WallKind
	Epsilon, Sigma, Cutoff float64
}

func (w Wall) String() string {
	if w.Kind == Reflecting {
		return w.Kind.String()
	}
	return fmt.Sprint(w.Kind, " ", w.Epsilon, w.Sigma, w.Cutoff)
}

func (w Wall) check() error {
	if w.Kind != Reflecting && (!positive(w.Epsilon) || !positive(w.Sigma) || !positive(w.Cutoff)) {
		return fmt.Errorf("the wall is %v: its epsilon, sigma and cutoff must be positive", w)
	}
	return nil
}

// walled returns the axes that end in walls.
func walled(box lattice.Box) (axes []int) {
	for axis, open := range box.Open[:box.Dimensions()] {
		if open {
			axes = append(axes, axis)
		}
	}
	return axes
}

// force returns that of all walls of a box.
func (w Wall) force(box lattice.Box) Force {
	r := expr.NewSymbol("r", expr.Real)
	formula := map[WallKind]string{LJ93: "epsilon*(2/15*x^9 - x^3)", LJ126: "4*epsilon*(x^12 - x^6)"}[w.Kind]
	cutoff := expr.Const(w.Cutoff)
	u := shifted(expr.MustParse(formula, expr.Names{"epsilon": expr.Const(w.Epsilon), "x": expr.Div(expr.Const(w.Sigma), r)}), r, cutoff, EnergyShift)
	u = expr.Where(expr.Less(r, cutoff), u, expr.Const(0))
	return External(func(a Atoms) expr.Expr {
		var sum expr.Tensor
		for _, axis := range walled(box) {
			x := expr.Component(a.Position, axis)
			sum = expr.Add(sum, expr.Substitute(u, r, expr.Sub(x, expr.Const(box.Lo[axis]))), expr.Substitute(u, r, expr.Sub(expr.Const(box.Hi[axis]), x)))
		}
		return sum
	})
}

// reflect returns the lines that mirror the atoms that have passed a wall.
func reflect(p *lattice.Particles, velocity *lattice.ParticleField) []lattice.Line {
	box := p.Box()
	if walled(box) == nil {
		return nil
	}
	back := expr.Assemble(expr.Vector(3), func(axis int) expr.Expr {
		if !slices.Contains(walled(box), axis) {
			return expr.Const(0)
		}
		return expr.MustParse("2*(max(lo - x, 0) + min(hi - x, 0))",
			expr.Names{"x": expr.Component(p.Position(), axis), "lo": expr.Const(box.Lo[axis]), "hi": expr.Const(box.Hi[axis])})
	})
	turned := expr.Assemble(expr.Vector(3), func(axis int) expr.Expr {
		v := expr.Component(velocity, axis)
		return expr.Where(expr.Component(back, axis), expr.Neg(v), v)
	})
	return []lattice.Line{lattice.Assign(velocity, turned), p.Move(back)}
}
