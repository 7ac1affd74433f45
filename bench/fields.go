package bench

import (
	"context"
	"math/cmplx"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// fieldCase is one statement on random fields, written as a user would.
type fieldCase struct {
	inputs []expr.Shape
	output expr.Shape
	value  func(x []*lattice.Field) expr.Expr
	// want is the first number of the result at the origin, from plain arithmetic
	// on the inputs.
	want func(x []*lattice.Field) complex128
	// options are those of all fields, besides the precision.
	options []lattice.FieldOption
}

func origin(f *lattice.Field) expr.Value { return f.At(make([]int, f.Grid().Dimensions())...) }

var axpy = fieldCase{
	inputs: []expr.Shape{expr.SpinColourVector, expr.SpinColourVector}, output: expr.SpinColourVector,
	value: func(x []*lattice.Field) expr.Expr { return expr.Add(expr.Scale(0.3, x[0]), x[1]) },
	want: func(x []*lattice.Field) complex128 {
		return 0.3*origin(x[0]).Complex(0, 0) + origin(x[1]).Complex(0, 0)
	},
}

var su3 = fieldCase{
	inputs: []expr.Shape{expr.ColourMatrix, expr.ColourMatrix}, output: expr.ColourMatrix,
	value: func(x []*lattice.Field) expr.Expr { return expr.Mul(x[0], x[1]) },
	want: func(x []*lattice.Field) (sum complex128) {
		for k := range 3 {
			sum += origin(x[0]).Complex(0, k) * origin(x[1]).Complex(k, 0)
		}
		return sum
	},
}

// laplacianWith takes the value that a boundary gives to the site before the origin,
// from the first and the last value on that axis.
func laplacianWith(boundary lattice.Boundary, before func(first, last complex128) complex128) fieldCase {
	return fieldCase{
		inputs: []expr.Shape{expr.Real}, output: expr.Real, options: []lattice.FieldOption{boundary},
		value: func(x []*lattice.Field) expr.Expr { return expr.Laplacian(x[0]) },
		want: func(x []*lattice.Field) (sum complex128) {
			for axis, n := range x[0].Grid().Extents() {
				site := make([]int, x[0].Grid().Dimensions())
				at := func(i int) complex128 { site[axis] = i; return x[0].At(site...).Complex() }
				outside := before(at(0), at(n-1))
				if sum += outside - 2*at(0); n > 1 {
					sum += at(1)
				} else {
					sum += outside
				}
			}
			return sum
		},
	}
}

var (
	laplacian       = laplacianWith(lattice.Periodic, func(_, last complex128) complex128 { return last })
	laplacianFixed  = laplacianWith(lattice.Fixed(2), func(_, _ complex128) complex128 { return 2 })
	laplacianMirror = laplacianWith(lattice.ZeroGradient, func(first, _ complex128) complex128 { return first })
)

// seriesFlops is a nominal count for a transcendental function: the reduction of its
// argument, and a short polynomial.
const seriesFlops = 20

// function returns the case that applies f to each number of a real field.
func function(f func(expr.Expr) expr.Tensor, plain func(float64) float64) prepareFunc {
	return (&fieldCase{
		inputs: []expr.Shape{expr.Real}, output: expr.Real,
		value: func(x []*lattice.Field) expr.Expr { return f(x[0]) },
		want:  func(x []*lattice.Field) complex128 { return complex(plain(origin(x[0]).Real()), 0) },
	}).prepare
}

// mesonLine is a two-point function as Grid's users write it.
const mesonLine = "tr(g5*gSnk*q1*adj(gSrc)*g5*adj(q2))"

var meson = fieldCase{
	inputs: []expr.Shape{expr.SpinColourMatrix, expr.SpinColourMatrix}, output: expr.Complex,
	value: func(x []*lattice.Field) expr.Expr {
		return expr.MustParse(mesonLine, expr.Names{"g5": expr.Gamma5, "gSnk": expr.GammaT, "gSrc": expr.GammaT, "q1": x[0], "q2": x[1]})
	},
	// GammaT swaps the upper and the lower spins, and Gamma5 negates the lower ones.
	want: func(x []*lattice.Field) (sum complex128) {
		q1, q2 := origin(x[0]), origin(x[1])
		for i := range 144 {
			row, column, a, b := i/36, i/9%4, i/3%3, i%3
			sign := complex(float64((1-row&2)*(1-column&2)), 0)
			sum += sign * q1.Complex(row^2, column^2, a, b) * cmplx.Conj(q2.Complex(row, column, a, b))
		}
		return sum
	},
}

// noise returns a field of uniform random numbers.
func noise(g *lattice.Grid, rng *lattice.Random, shape expr.Shape, options ...lattice.FieldOption) (*lattice.Field, error) {
	f, err := g.NewField(shape, options...)
	if err == nil {
		f.Set(rng.Uniform(shape))
	}
	return f, err
}

func (c *fieldCase) prepare(_ context.Context, g *lattice.Grid, p Precision) (trial, error) {
	rng, options := g.NewRandom(1), append([]lattice.FieldOption{p.field()}, c.options...)
	out, err := g.NewField(c.output, options...)
	in := make([]*lattice.Field, len(c.inputs))
	for i := 0; i < len(in) && err == nil; i++ {
		in[i], err = noise(g, rng, c.inputs[i], options...)
	}
	if err != nil {
		return trial{}, err
	}
	t := started(g, lattice.Assign(out, c.value(in)))
	got := origin(out).Complex(make([]int, len(c.output.Dims()))...)
	return t, p.near("the error at the origin", cmplx.Abs(got-c.want(in)), 0)
}
