package solver

import (
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// descent moves a residual r along the image of a direction. It holds the image's
// Value in one statement.
type descent struct {
	image Image
	store *lattice.Statement // nil if Value goes straight into move
	move  *lattice.Statement

	length expr.Param
	norm2  float64
}

func newDescent(image Image, r *lattice.Field) *descent {
	d := &descent{image: image}
	d.move = r.Grid().Prepare(lattice.Assign(r, minus(r, &d.length, image.Value)), norm2Into(&d.norm2, r))
	return d
}

// newCurvedDescent returns a descent whose image has an Inner. If the operator
// gives none, that takes a field for A p.
func newCurvedDescent(a Operator, p, r *lattice.Field, w *workspace) *descent {
	image := a(p)
	if image.Inner != nil {
		return newDescent(image, r)
	}
	q, inner := w.like(p), new(float64)
	if w.err != nil {
		return nil
	}
	d := newDescent(Image{Before: image.Before, Value: q, Inner: inner}, r)
	d.store = p.Grid().Prepare(lattice.Assign(q, image.Value), realInnerInto(inner, p, q))
	return d
}

func (d *descent) apply() {
	d.image.runBefore()
	if d.store != nil {
		d.store.Run()
	}
}

// advance does r -= length A p after apply, and returns |r|².
func (d *descent) advance(length float64) float64 {
	d.length.Value = length
	d.move.Run()
	return d.norm2
}

func (d *descent) subtractImage(c float64) float64 {
	d.apply()
	return d.advance(c)
}
