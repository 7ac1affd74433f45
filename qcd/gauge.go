package qcd

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// A grid has the axes x, y, z and t.
const (
	directions = 4
	timeAxis   = 3
)

// NewGauge returns the unit gauge field on a grid of four directions. The options
// choose its precision; it is periodic whatever they say.
func NewGauge(g *lattice.Grid, options ...lattice.FieldOption) (*lattice.Field, error) {
	u, err := g.NewField(expr.LorentzColourMatrix, append(slices.Clip(options), lattice.Periodic)...)
	if err != nil {
		return nil, err
	}
	if err := CheckGauge(u); err != nil {
		u.Free()
		return nil, err
	}
	u.Set(eachLink(func(int) expr.Expr { return expr.Convert(expr.Const(1), expr.ColourMatrix) }))
	return u, nil
}

// CheckGauge returns why u cannot be a gauge field, if it cannot. It does not
// look at the values.
func CheckGauge(u *lattice.Field) error {
	switch {
	case u == nil:
		return errors.New("the gauge field is nil")
	case u.Shape() != expr.LorentzColourMatrix:
		return fmt.Errorf("a gauge field is a %v, not a %v", expr.LorentzColourMatrix, u.Shape())
	case !u.Periodic():
		return errors.New("a gauge field must be periodic: give the phases of quarks to their action")
	case u.Parity() != lattice.Both:
		return fmt.Errorf("a gauge field has all sites, not just the %v ones", u.Parity())
	}
	return checkSpacetime(u.Grid())
}

func checkSpacetime(g *lattice.Grid) error {
	if g.Dimensions() != directions {
		return fmt.Errorf("QCD needs a grid of x, y, z and t, not one of %v", g.Extents())
	}
	return nil
}

// mustBeGauge is CheckGauge for the calls that are statements.
func mustBeGauge(u *lattice.Field) {
	if err := CheckGauge(u); err != nil {
		panic(lattice.UsageError(err.Error()))
	}
}

// Link returns U_mu(x), the colour matrix on the link from x to x+mu.
func Link(u expr.Expr, mu int) expr.Tensor { return expr.Peek(u, expr.Lorentz, mu) }

// eachLink returns the gauge field that has the given links.
func eachLink(link func(mu int) expr.Expr) expr.Tensor {
	return expr.Stack(expr.Lorentz, link(0), link(1), link(2), link(3))
}

// Randomize draws each link from the Haar measure: a hot start.
func Randomize(u *lattice.Field, rng *lattice.Random) {
	mustBeGauge(u)
	u.Set(eachLink(func(int) expr.Expr { return RandomSU3(rng) }))
}

// Transform applies a gauge transformation, which is a periodic field of SU(3)
// matrices: U_mu(x) becomes omega(x) U_mu(x) omega(x+mu)†.
func Transform(u, omega *lattice.Field) {
	mustBeGauge(u)
	if omega.Shape() != expr.ColourMatrix {
		panic(expr.ShapeError(fmt.Sprintf("a gauge transformation is a %v, not a %v", expr.ColourMatrix, omega.Shape())))
	}
	u.Set(eachLink(func(mu int) expr.Expr { return expr.Mul(omega, Link(u, mu), expr.Adj(expr.Shift(omega, mu, 1))) }))
}

// Reunitarize replaces each link by its [ProjectSU3], which undoes rounding.
func Reunitarize(u *lattice.Field) {
	mustBeGauge(u)
	u.Set(eachLink(func(mu int) expr.Expr { return ProjectSU3(Link(u, mu)) }))
}
