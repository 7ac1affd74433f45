package bench

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
	"github.com/weft-hpc/weft/solver"
)

const (
	// hopFlops is the customary count for the Wilson hopping term at a site.
	hopFlops = 1320
	// wallSlices is Ls in the dwf case.
	wallSlices = 16
	// A fermion and two rows of each of a site's links have so many real numbers.
	fermionNumbers, linkNumbers = 24, 48
)

// onGauge returns the case that prepares a trial on a random gauge field.
func onGauge(prepare func(ctx context.Context, u *lattice.Field, rng *lattice.Random, precision Precision) (trial, error)) prepareFunc {
	return func(ctx context.Context, g *lattice.Grid, precision Precision) (trial, error) {
		u, err := qcd.NewGauge(g, precision.field())
		if err != nil {
			return trial{}, err
		}
		rng := g.NewRandom(1)
		qcd.Randomize(u, rng)
		return prepare(ctx, u, rng, precision)
	}
}

// near returns an error unless two results agree to the rounding of a precision.
func near(what string, got, want float64, precision Precision) error {
	if !(math.Abs(got-want) < [...]float64{Single: 1e-4, Double: 1e-11}[precision]*max(1, math.Abs(want))) {
		return fmt.Errorf("%s is %v, not %v", what, got, want)
	}
	return nil
}

// plaquette checks itself on a gauge transformation of the unit field.
func plaquette(_ context.Context, u *lattice.Field, rng *lattice.Random, precision Precision) (trial, error) {
	omega, err := u.Grid().NewField(expr.ColourMatrix, precision.field())
	if err != nil {
		return trial{}, err
	}
	defer omega.Free()
	omega.Set(qcd.RandomSU3(rng))
	one := expr.Convert(expr.Const(1), expr.ColourMatrix)
	u.Set(expr.Stack(expr.Lorentz, one, one, one, one))
	qcd.Transform(u, omega)
	var mean float64
	statement := u.Grid().Prepare(qcd.PlaquetteInto(&mean, u))
	statement.Run()
	return trial{run: running(statement), numbers: 72, flops: 6 * (2*198 + 36), perSite: 1e-6, unit: "Msites/s"}, near("the plaquette", mean, 1, precision)
}

// quarks returns an operator, a random field and a field of zeros.
func quarks(u *lattice.Field, rng *lattice.Random, action qcd.Action) (d *qcd.Dirac, in, out *lattice.Field, err error) {
	if d, err = qcd.NewDirac(u, action, u.Precision()); err != nil {
		return nil, nil, nil, err
	}
	in, errIn := d.NewField()
	out, errOut := d.NewField()
	if err = errors.Join(errIn, errOut); err == nil {
		in.Set(rng.Uniform(d.Shape()))
	}
	return d, in, out, err
}

// hopping checks the result against the formula, with no spin projection.
func hopping(action qcd.Action) func(context.Context, *lattice.Field, *lattice.Random, Precision) (trial, error) {
	return func(_ context.Context, u *lattice.Field, rng *lattice.Random, precision Precision) (trial, error) {
		d, in, out, err := quarks(u, rng, action)
		if err != nil {
			return trial{}, err
		}
		statement := u.Grid().Prepare(lattice.Assign(out, d.Hop()(in).Value))
		statement.Run()
		copies, site := d.Shape().Copies(), []int{0, 0, 0, 0}
		off := out.At(site...).Tensor()
		for mu, n := range u.Grid().Extents() {
			link := qcd.Link(u.At(site...), mu)
			site[mu] = 1 % n
			off = expr.Add(off, expr.Mul(expr.Scale(0.5, expr.Sub(expr.Const(1), expr.GammaMu(mu))), link, in.At(site...)))
			site[mu] = n - 1
			off = expr.Add(off, expr.Mul(expr.Scale(0.5, expr.Add(expr.Const(1), expr.GammaMu(mu))), expr.Adj(qcd.Link(u.At(site...), mu)), in.At(site...)))
			site[mu] = 0
		}
		flops := float64(copies * hopFlops)
		return trial{run: running(statement), numbers: float64(2*copies*fermionNumbers + linkNumbers), flops: flops, perSite: 1e-9 * flops, unit: "GFlop/s"},
			near("the error at the origin", math.Sqrt(expr.Eval(expr.Norm2(off)).Real()), 0, precision)
	}
}

// cg times iterations on the red-black normal equations, with all else that a solve of
// so many does. Each moves the links four times and half a fermion field 17 times.
func cg(ctx context.Context, u *lattice.Field, rng *lattice.Random, precision Precision) (trial, error) {
	const iterations = 100
	d, b, x, err := quarks(u, rng, qcd.Wilson{Mass: -1.6, Boundary: qcd.Antiperiodic})
	if err != nil {
		return trial{}, err
	}
	s, err := d.NewCG(x, b)
	if err != nil {
		return trial{}, err
	}
	if _, err := s.Solve(ctx, solver.Goal{Tolerance: 1e-4}); err != nil {
		return trial{}, err
	}
	forget := u.Grid().Prepare(lattice.Assign(x, expr.Const(0)))
	return trial{times: iterations, numbers: 4*linkNumbers + 17*fermionNumbers/2, flops: 2 * hopFlops, perSite: 2e-9 * hopFlops, unit: "GFlop/s", run: func() error {
		forget.Run()
		if result, err := s.Solve(ctx, solver.Goal{Tolerance: 1e-30, Iterations: iterations}); result.Iterations != iterations {
			return fmt.Errorf("the solve took %d iterations: %w", result.Iterations, err)
		}
		return nil
	}}, nil
}
