package qcd

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/solver"
)

// Action is a [Wilson], a [Clover], a [DomainWall] or a [Staggered].
type Action interface {
	// outline checks the parameters, and says what an operator on a grid is made of.
	outline(g *lattice.Grid) (outline, error)
	// build gives an operator its terms and the fields that they read.
	build(d *Dirac, u *lattice.Field) error
}

// term is a linear map or, if adjoint is set, its adjoint.
type term func(x expr.Expr, adjoint bool) expr.Tensor

func scaling(factor float64) term {
	return func(x expr.Expr, _ bool) expr.Tensor { return expr.Scale(factor, x) }
}

// Dirac is a Dirac operator on one gauge field. Its methods give [solver.Operator]s,
// which share its scratch fields.
type Dirac struct {
	grid      *lattice.Grid
	precision lattice.Precision
	shape     expr.Shape
	// The operator is diagonal + hop*spread. Only hop joins different sites. inverse is
	// that of diagonal, on even sites, and nil if there is none. spread is nil for 1.
	diagonal, inverse, spread term
	hop                       func(l siteLinks, x expr.Expr, adjoint bool) expr.Tensor
	// hermitian says that the Schur complement is positive definite.
	hermitian bool
	wall      *DomainWall

	links   *links
	fields  []*lattice.Field // that it owns
	scratch map[scratchKey]*lattice.Field
}

type scratchKey struct {
	parity lattice.Parity
	second bool
}

// NewDirac returns an operator on fields of the given precision. It keeps a copy of
// the links, so u may then change or be freed.
func NewDirac(u *lattice.Field, action Action, precision lattice.Precision) (*Dirac, error) {
	if err := CheckGauge(u); err != nil {
		return nil, err
	}
	o, err := outlineOf(u.Grid(), action)
	if err != nil {
		return nil, err
	}
	d := &Dirac{grid: u.Grid(), precision: precision, shape: o.quark, scratch: map[scratchKey]*lattice.Field{}}
	if err := action.build(d, u); err != nil {
		d.Free()
		return nil, err
	}
	return d, nil
}

// checkered reports whether a lattice has a checkerboard.
func checkered(g *lattice.Grid) bool {
	return !slices.ContainsFunc(g.Extents(), func(n int) bool { return n%2 != 0 })
}

// own returns a new field that is freed with the operator.
func (d *Dirac) own(shape expr.Shape, parity lattice.Parity) (*lattice.Field, error) {
	f, err := d.grid.NewField(shape, d.precision, parity)
	if err == nil {
		d.fields = append(d.fields, f)
	}
	return f, err
}

// Free gives back the operator's memory. It may not be used again.
func (d *Dirac) Free() {
	d.FreeScratch()
	for _, f := range d.fields {
		f.Free()
	}
}

// FreeScratch gives back the scratch fields. The solvers and images made so far may
// not be used again, but new ones may be made.
func (d *Dirac) FreeScratch() {
	for _, f := range d.scratch {
		f.Free()
	}
	clear(d.scratch)
}

// Shape returns that of a quark field: a spin-colour vector, a batch of those for a
// domain wall, or a colour vector for staggered quarks.
func (d *Dirac) Shape() expr.Shape { return d.shape }

// NewField returns a quark field of zeros, in the operator's precision. [lattice.Odd]
// makes one for the Schur complement. It must stay periodic: the phases are the
// operator's.
func (d *Dirac) NewField(options ...lattice.FieldOption) (*lattice.Field, error) {
	return d.grid.NewField(d.shape, append([]lattice.FieldOption{d.precision}, options...)...)
}

// accepts returns why a field is not a quark field on some of the given sites.
func (d *Dirac) accepts(f *lattice.Field, parities ...lattice.Parity) error {
	switch {
	case f.Grid() != d.grid:
		return errors.New("the quark field is on another grid than the gauge field")
	case f.Shape() != d.shape || !slices.Contains(parities, f.Parity()):
		return fmt.Errorf("the operator takes a %v on %v sites, not a %v on %v sites", d.shape, parities[0], f.Shape(), f.Parity())
	case !f.Periodic():
		return errors.New("a quark field must be periodic: give its phases to the action, as a Boundary")
	}
	return nil
}

func (d *Dirac) operator(build func(c *chain, in *lattice.Field) *chain, parities ...lattice.Parity) solver.Operator {
	return func(in *lattice.Field) solver.Image {
		if err := d.accepts(in, parities...); err != nil {
			panic(lattice.UsageError(err.Error()))
		}
		return build(d.from(in, in.Parity()), in).image()
	}
}

func (d *Dirac) whole(adjoint bool) solver.Operator {
	return d.operator(func(c *chain, in *lattice.Field) *chain { return c.across(adjoint).plus(1, in, adjoint) }, lattice.Both)
}

// Operator returns D.
func (d *Dirac) Operator() solver.Operator { return d.whole(false) }

// Adjoint returns D†.
func (d *Dirac) Adjoint() solver.Operator { return d.whole(true) }

// Hop returns Grid's Dhop, the four-dimensional hopping term, on each slice of a
// domain wall. It takes a half field to the other colour.
func (d *Dirac) Hop() solver.Operator {
	return d.operator(func(c *chain, _ *lattice.Field) *chain { return c.shift(false) }, lattice.Both, lattice.Even, lattice.Odd)
}

// checkRedBlack returns why the operator has no Schur complement, if it has none.
func (d *Dirac) checkRedBlack() error { return checkRedBlack(d.grid, d.inverse == nil) }

func checkRedBlack(g *lattice.Grid, singular bool) error {
	if !checkered(g) {
		return fmt.Errorf("the red-black form needs even extents, not %v", g.Extents())
	}
	if singular {
		return errors.New("the operator has no red-black form, since its term on a site cannot be inverted: try another mass")
	}
	return nil
}

func (d *Dirac) schur(adjoint bool) solver.Operator {
	return d.operator(func(c *chain, in *lattice.Field) *chain {
		if err := d.checkRedBlack(); err != nil {
			panic(lattice.UsageError(err.Error()))
		}
		return c.schur(in, adjoint)
	}, lattice.Odd)
}

// Schur returns S = Doo - Doe Dee⁻¹ Deo, on odd fields.
func (d *Dirac) Schur() solver.Operator { return d.schur(false) }

// SchurAdjoint returns S†.
func (d *Dirac) SchurAdjoint() solver.Operator { return d.schur(true) }

// Positive returns the positive operator that a CG solve inverts, whose eigenvectors
// deflate it: S†S, or S for staggered quarks. It takes an odd field for scratch.
func (d *Dirac) Positive(scratch *lattice.Field) solver.Operator {
	if d.hermitian {
		return d.Schur()
	}
	return solver.Normal(d.Schur(), d.SchurAdjoint(), scratch)
}
