package bench

import (
	"context"
	"fmt"
	"math/cmplx"

	"github.com/weft-hpc/weft/comms/process"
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

// prepare returns the case's output and inputs, and its statement, checked.
func (c *fieldCase) prepare(g *lattice.Grid, precision Precision) (fields []*lattice.Field, statement *lattice.Statement, err error) {
	rng := g.NewRandom(1)
	for _, shape := range append([]expr.Shape{c.output}, c.inputs...) {
		f, err := g.NewField(shape, [...]lattice.Precision{Single: lattice.Single, Double: lattice.Double}[precision])
		if err != nil {
			return fields, nil, err
		}
		f.Set(rng.Uniform(shape))
		fields = append(fields, f)
	}
	statement = g.Prepare(lattice.Assign(fields[0], c.value(fields[1:])))
	statement.Run()
	got, want := origin(fields[0]).Complex(make([]int, len(c.output.Dims()))...), c.want(fields[1:])
	if !(cmplx.Abs(got-want) < [...]float64{Single: 1e-4, Double: 1e-12}[precision]) {
		err = fmt.Errorf("the result at the origin is %v, not %v", got, want)
	}
	return fields, statement, err
}

func free(fields []*lattice.Field) {
	for _, f := range fields {
		f.Free()
	}
}

// run measures the case. Its ceiling is the lower of what the arithmetic allows
// and what a plain triad over as many bytes reaches.
func (c *fieldCase) run(s *Suite, ctx context.Context, r *Result) error {
	g, err := lattice.NewWith(r.Grid, s.options)
	if err != nil {
		return err
	}
	defer g.Close()
	fields, statement, err := c.prepare(g, r.Precision)
	defer free(fields)
	if err != nil {
		return err
	}
	numbers := 0
	for _, f := range fields {
		numbers += f.Shape().Size()
	}
	repeats := max(1, 1<<20/(numbers*g.Volume()))
	seconds, err := s.median(ctx, func() error {
		for range repeats {
			statement.Run()
		}
		return nil
	})
	if err != nil {
		return err
	}
	r.Seconds, r.Layout = seconds/float64(repeats), g.String()
	s.profile(r, g.Profile)

	triad := Result{Grid: []int{max(1, numbers*g.Volume()/3/process.Count())}, Precision: r.Precision, Threads: r.Threads}
	if err := s.bandwidth(ctx, &triad); err != nil {
		return err
	}
	flops, err := s.peak(ctx, r.Precision)
	bytes := float64(numbers * r.Precision.lane().Size())
	perSite := 1e-6
	if r.Unit = "Msites/s"; c.counted {
		r.Unit, perSite = "GB/s", 1e-9*bytes
	}
	r.Rate, r.Ceiling = perSite*float64(g.Volume())/r.Seconds, perSite*float64(process.Count())*min(1e9*triad.Rate/bytes, flops*float64(r.Threads)/c.flops)
	return err
}
