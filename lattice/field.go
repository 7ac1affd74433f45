package lattice

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice/internal/mesh"
	"github.com/weft-hpc/weft/simd"
)

// Field is a tensor at each site of a grid. It stands for that value in an
// expression.
type Field struct {
	grid   *Grid
	data   *mesh.Field
	symbol *expr.Symbol
}

// NewField returns a field of zeros. Unless options say otherwise, it is in
// double precision, periodic, and on all sites:
//
//	psi, err := g.NewField(expr.SpinColourVector, lattice.Single, lattice.Antiperiodic.Along(3))
func (g *Grid) NewField(shape expr.Shape, options ...FieldOption) (*Field, error) {
	return g.newField(shape, fieldSettings{
		mesh.Format{Type: simd.F64, Components: shape.Size(), Copies: shape.Copies(), Complex: shape.IsComplex()},
		slices.Repeat([]mesh.Boundary{Periodic.edge}, g.Dimensions())}, options)
}

// Like returns a field of zeros with f's grid, shape and options, changed by any
// that are given.
func (f *Field) Like(options ...FieldOption) (*Field, error) {
	return f.grid.newField(f.Shape(), fieldSettings{f.data.Format, slices.Clone(f.data.Boundaries)}, options)
}

func (g *Grid) newField(shape expr.Shape, s fieldSettings, options []FieldOption) (*Field, error) {
	g.mustBeOpen()
	for _, o := range options {
		if err := o.apply(&s); err != nil {
			return nil, err
		}
	}
	if s.format.Sites != mesh.All {
		if err := s.checkerboard(g.mesh.Extents); err != nil {
			return nil, err
		}
	}
	data, err := g.mesh.NewField(s.format, s.boundaries)
	if err := process.Agree(err); err != nil {
		return nil, fmt.Errorf("a field of %v on %v: %w", shape, g.mesh.Extents, err)
	}
	return &Field{g, data, g.symbol(fmt.Sprint("a field of ", shape), shape, data)}, nil
}

// Tensor implements [expr.Expr].
func (f *Field) Tensor() expr.Tensor { return f.symbol.Tensor() }

// Grid returns the field's grid.
func (f *Field) Grid() *Grid { return f.grid }

// Shape returns the shape of the value at a site.
func (f *Field) Shape() expr.Shape { return f.Tensor().Shape() }

// Precision returns Single or Double.
func (f *Field) Precision() Precision {
	if f.data.Type == simd.F32 {
		return Single
	}
	return Double
}

// Parity returns the sites that the field has.
func (f *Field) Parity() Parity { return Parity(f.data.Sites) }

// Periodic reports whether the field has the default boundary on every axis.
func (f *Field) Periodic() bool {
	return !slices.ContainsFunc(f.data.Boundaries, func(b mesh.Boundary) bool { return b != Periodic.edge })
}

// Bytes returns the memory that the field holds, with its padding and halo.
func (f *Field) Bytes() int { return f.data.Bytes() }

// FieldBytes returns the memory that a field would take in the process that holds the
// most of it, with its padding but no halo. It makes no field.
func (g *Grid) FieldBytes(shape expr.Shape, precision Precision, parity Parity) int {
	sites, _ := g.mesh.MostSites(parity != Both)
	return sites * shape.Size() * precision.element().Size()
}

// HaloBytes is like FieldBytes for what the field gets from other ranks, if a stencil
// reads its nearest neighbours. The field grows by at least that, and messages take about
// as much again.
func (g *Grid) HaloBytes(shape expr.Shape, precision Precision, parity Parity) int {
	_, sites := g.mesh.MostSites(parity != Both)
	return sites * shape.Size() * precision.element().Size()
}

// Free gives the field's memory back at once; the field may not be used again.
// Without it, the garbage collector does so once the field is dropped.
func (f *Field) Free() { f.data.Free() }

func (f *Field) mustBeLive() {
	f.grid.mustBeOpen()
	mustNotBeFreed(f.data)
}

func mustNotBeFreed(f *mesh.Field) {
	if f.Freed() {
		panic(UsageError("a field is used after Free"))
	}
}

// Set assigns an expression to the field, in one pass. The expression may read
// the field itself, also shifted. Set builds its kernel's description on each
// call, which takes tens of microseconds; [Grid.Prepare] does that once.
func (f *Field) Set(value expr.Expr) { f.grid.Prepare(Assign(f, value)).Run() }

// Swap exchanges the values of two fields of one grid, shape, precision and
// parity, without copying. Statements that name them see the change.
func (f *Field) Swap(other *Field) {
	if f.grid != other.grid || f.Shape() != other.Shape() || f.data.Format != other.data.Format {
		panic(UsageError("only fields of one grid, shape, precision and parity can be swapped"))
	}
	f.mustBeLive()
	other.mustBeLive()
	f.data.Swap(other.data)
}

func (f *Field) target() target { return target{f.symbol, f.data.Sites} }

// Checkerboard is the sites of one colour of a field, to be assigned to.
type Checkerboard struct {
	field  *Field
	parity Parity
}

// On returns one colour of the field. Assigning to it leaves the other colour as
// it is. It panics if a periodic extent is odd, or the field lacks those sites.
func (f *Field) On(p Parity) Checkerboard {
	if f.Parity() != Both && f.Parity() != p {
		panic(UsageError(fmt.Sprintf("an %v field has no %v sites", f.Parity(), p)))
	}
	if err := (&fieldSettings{f.data.Format, f.data.Boundaries}).checkerboard(f.grid.mesh.Extents); err != nil && p != Both {
		panic(UsageError(err.Error()))
	}
	return Checkerboard{f, p}
}

// Set assigns an expression to the sites of this colour.
func (c Checkerboard) Set(value expr.Expr) { c.field.grid.Prepare(Assign(c, value)).Run() }

func (c Checkerboard) target() target { return target{c.field.symbol, mesh.Sites(c.parity)} }

// At returns the value at a site.
func (f *Field) At(site ...int) expr.Value {
	v := expr.NewValue(f.Shape())
	f.site(site, v.Data, mesh.ToHost)
	process.Merge(v.Data)
	return v
}

// SetAt sets the value at a site to an expression that names no field.
func (f *Field) SetAt(value expr.Expr, site ...int) {
	f.site(site, expr.Eval(expr.Convert(value, f.Shape())).Data, mesh.FromHost)
}

func (f *Field) site(site []int, value []float64, d mesh.Direction) {
	f.mustBeLive()
	extents, inside := f.grid.mesh.Extents, len(site) == f.grid.Dimensions()
	for axis := 0; inside && axis < len(site); axis++ {
		inside = 0 <= site[axis] && site[axis] < extents[axis]
	}
	if !inside || !f.has(site) {
		panic(UsageError(fmt.Sprintf("%v is not among %v sites of the grid %v", slices.Clone(site), f.Parity(), extents)))
	}
	f.data.Site(site, value, d)
	runtime.KeepAlive(f)
}

// has reports whether a site is of the field's parity.
func (f *Field) has(site []int) bool {
	var offset expr.Offset
	copy(offset[:], site)
	return f.data.Sites == mesh.All || mesh.Even.Shifted(offset) == f.data.Sites
}
