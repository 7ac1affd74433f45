package solver

import (
	"sync"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// Image is an operator applied to one field, ready to be evaluated again and again.
type Image struct {
	// Before, if not nil, runs whatever must precede Value: prepared statements
	// into the operator's own scratch fields, or any Go code.
	Before func()
	// Value is A times the field. It is valid right after Before, and until another
	// Image of that operator runs. It may read the field shifted. Solvers fuse it
	// into their own passes.
	Value expr.Expr
	// Inner, if not nil, is where Before leaves <in, A in>.
	Inner *float64
}

func (m Image) runBefore() {
	if m.Before != nil {
		m.Before()
	}
}

// Operator is a linear map A from fields to fields. A solver calls it once, as it
// is made, and then changes the values of in between the runs of the Image.
type Operator func(in *lattice.Field) Image

// Stencil returns the operator that is one expression in its argument.
func Stencil(f func(in expr.Expr) expr.Expr) Operator {
	return func(in *lattice.Field) Image { return Image{Value: f(in)} }
}

// Normal returns adjoint times a, which is Hermitian and not negative. Its Before
// stores a times the field in scratch, and sets Inner from the same pass.
func Normal(a, adjoint Operator, scratch *lattice.Field) Operator {
	outer := sync.OnceValue(func() Image { return adjoint(scratch) })
	return func(in *lattice.Field) Image {
		first, second, inner := a(in), outer(), new(float64)
		store := scratch.Grid().Prepare(lattice.Assign(scratch, first.Value), norm2Into(inner, scratch))
		return Image{Value: second.Value, Inner: inner, Before: func() {
			first.runBefore()
			store.Run()
			second.runBefore()
		}}
	}
}

// shifted returns a plus a multiple of the identity.
func shifted(a Operator, shift *expr.Param) Operator {
	return func(in *lattice.Field) Image {
		image := a(in)
		sum := Image{Before: image.Before, Value: plus(image.Value, shift, in)}
		if image.Inner != nil {
			var norm2 float64
			measure := in.Grid().Prepare(norm2Into(&norm2, in))
			sum.Inner = new(float64)
			sum.Before = func() {
				image.runBefore()
				measure.Run()
				*sum.Inner = *image.Inner + shift.Value*norm2
			}
		}
		return sum
	}
}
