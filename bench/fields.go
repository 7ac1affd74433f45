package bench

import (
	"context"
	"fmt"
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
	// flops is the work at a site, and counted says that the rate is in bytes.
	flops   float64
	counted bool
}

func origin(f *lattice.Field) expr.Value { return f.At(make([]int, f.Grid().Dimensions())...) }

var axpy = fieldCase{
	inputs: []expr.Shape{expr.SpinColourVector, expr.SpinColourVector}, output: expr.SpinColourVector, flops: 48, counted: true,
	value: func(x []*lattice.Field) expr.Expr { return expr.Add(expr.Scale(0.3, x[0]), x[1]) },
	want: func(x []*lattice.Field) complex128 {
		return 0.3*origin(x[0]).Complex(0, 0) + origin(x[1]).Complex(0, 0)
	},
}

var su3 = fieldCase{
	inputs: []expr.Shape{expr.ColourMatrix, expr.ColourMatrix}, output: expr.ColourMatrix, flops: 198, counted: true,
	value: func(x []*lattice.Field) expr.Expr { return expr.Mul(x[0], x[1]) },
	want: func(x []*lattice.Field) (sum complex128) {
		for k := range 3 {
			sum += origin(x[0]).Complex(0, k) * origin(x[1]).Complex(k, 0)
		}
		return sum
	},
}

var laplacian = fieldCase{
	inputs: []expr.Shape{expr.Real}, output: expr.Real, flops: 7,
	value: func(x []*lattice.Field) expr.Expr { return expr.Laplacian(x[0]) },
	want: func(x []*lattice.Field) (sum complex128) {
		for axis, n := range x[0].Grid().Extents() {
			site := make([]int, x[0].Grid().Dimensions())
			for _, site[axis] = range []int{1 % n, n - 1} {
				sum += x[0].At(site...).Complex() - origin(x[0]).Complex()
			}
		}
		return sum
	},
}

// mesonLine is a two-point function as Grid's users write it.
const mesonLine = "tr(g5*gSnk*q1*adj(gSrc)*g5*adj(q2))"

var meson = fieldCase{
	inputs: []expr.Shape{expr.SpinColourMatrix, expr.SpinColourMatrix}, output: expr.Complex, flops: 144 * 8,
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

func (c *fieldCase) prepare(_ context.Context, g *lattice.Grid, precision Precision) (trial, error) {
	rng := g.NewRandom(1)
	var fields []*lattice.Field
	t := trial{flops: c.flops, perSite: 1e-6, unit: "Msites/s"}
	for _, shape := range append([]expr.Shape{c.output}, c.inputs...) {
		f, err := g.NewField(shape, precision.field())
		if err != nil {
			return t, err
		}
		f.Set(rng.Uniform(shape))
		fields, t.numbers = append(fields, f), t.numbers+float64(shape.Size())
	}
	statement := g.Prepare(lattice.Assign(fields[0], c.value(fields[1:])))
	statement.Run()
	if t.run = running(statement); c.counted {
		t.perSite, t.unit = 1e-9*t.numbers*float64(precision.lane().Size()), "GB/s"
	}
	got, want := origin(fields[0]).Complex(make([]int, len(c.output.Dims()))...), c.want(fields[1:])
	if !(cmplx.Abs(got-want) < [...]float64{Single: 1e-4, Double: 1e-12}[precision]) {
		return t, fmt.Errorf("the result at the origin is %v, not %v", got, want)
	}
	return t, nil
}
