package lattice_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/simd"
)

func errorOf[T any](_ T, err error) error { return err }

func TestBadRequestsAreErrors(t *testing.T) {
	g := openGrid(t, lattice.Options{}, 4, 5)
	u, z := must(g.NewField(expr.Real)), must(g.NewField(expr.Complex))
	grid := func(o lattice.Options, extents ...int) error { return errorOf(lattice.NewWith(extents, o)) }
	field := func(options ...lattice.FieldOption) error { return errorOf(g.NewField(expr.Real, options...)) }
	for _, c := range []struct {
		err  error
		want string
	}{
		{grid(lattice.Options{}), "1 to 5 directions, not 0"},
		{grid(lattice.Options{}, 1, 1, 1, 1, 1, 1), "not 6"},
		{grid(lattice.Options{}, 4, 0), "must be positive"},
		{grid(lattice.Options{}, -2, -2), "must be positive"},
		{grid(lattice.Options{}, 1<<32, 1<<32), "at most"},
		{grid(lattice.Options{Threads: -1}, 4), "-1 threads"},
		{grid(lattice.Options{Decomposition: []int{2, 2}}, 4), "2 directions and the job has 1"},
		{grid(lattice.Options{Decomposition: []int{0}}, 4), "from 1 to 4096 ranks"},
		{errorOf(openGrid(t, lattice.Options{}, 1<<18, 1<<18).NewField(expr.SpinColourMatrix)), "GB of memory"},
		{field(lattice.Mixed), "not mixed"},
		{field(lattice.Twisted(1)), "a real field cannot"},
		{field(lattice.Phase(0)), "other than 0"},
		{field(lattice.Boundary{}), "other than 0"},
		{field(lattice.FixedEnds(0, math.NaN())), "finite"},
		{field(lattice.Antiperiodic.Along(2)), "no axis 2"},
		{field(lattice.Even), "odd extent 5"},
		{field(lattice.Odd, lattice.ZeroGradient), "zero gradient"},
		{u.FFT(), "needs a complex field"},
		{must(z.Like(lattice.Even, lattice.Fixed(0))).FFT(), "on even sites"},
		{z.FFT(2), "axes [2]"},
		{z.InverseFFT(0, 0), "at most once"},
		{errorOf(z.Image()), "cannot draw"},
		{errorOf(u.Image(lattice.Across, 1)), "no plane"},
		{errorOf(u.Image(lattice.Across, lattice.Across, 0)), "no plane"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("the error is %v, want one with %q", c.err, c.want)
		}
	}
	for _, target := range simd.Targets() {
		if err := (lattice.Options{Target: target}).Check(2); (err == nil) != target.Supported() {
			t.Errorf("%v: %v", target, err)
		}
	}
}

func TestMistakesOnGridsPanicWithAReason(t *testing.T) {
	g, odd, closed := openGrid(t, lattice.Options{}, 4, 6), openGrid(t, lattice.Options{}, 4, 5), openGrid(t, lattice.Options{}, 4)
	u, z, even := must(g.NewField(expr.Real)), must(g.NewField(expr.Complex)), must(g.NewField(expr.Real, lattice.Even))
	foreign, freed, orphan := must(odd.NewField(expr.Real)), must(u.Like()), must(closed.NewField(expr.Real))
	stale, late := g.Prepare(lattice.Assign(u, freed)), closed.Prepare(lattice.Assign(orphan, expr.Const(1)))
	freed.Free()
	closed.Close()
	for _, c := range []struct {
		want    string
		mistake func()
	}{
		{"does not belong", func() { u.Set(foreign) }},
		{"does not belong", func() { u.Set(odd.Coordinate(0)) }},
		{"does not belong", func() { u.Set(odd.NewRandom(1).Uniform(expr.Real)) }},
		{"does not belong", func() { g.Prepare(lattice.Assign(foreign, u)) }},
		{"r does not belong", func() { u.Set(expr.NewSymbol("r", expr.Real)) }},
		{"cannot use a complex as a real", func() { u.Set(z) }},
		{"cannot use a complex as a real", func() { lattice.Max(z) }},
		{"real vector(2) as a real", func() { u.Set(expr.VectorOf(u, u)) }},
		{"along axis 2", func() { expr.Shift(u, 2, 1) }},
		{"no axis 2", func() { g.Coordinate(2) }},
		{"no axis -1", func() { lattice.SliceSum(u, -1) }},
		{"depends on no field", func() { lattice.Sum(expr.Const(1)) }},
		{"depends on a field", func() { u.SetAt(u, 0, 0) }},
		{"[4 0] is not among", func() { u.At(4, 0) }},
		{"[0 -1] is not among", func() { u.At(0, -1) }},
		{"[0] is not among", func() { u.At(0) }},
		{"not among even sites", func() { even.At(0, 1) }},
		{"takes 24 of float64, not 2", func() { lattice.FromSlice(u, []float64{1, 2}) }},
		{"needs a slice of reals", func() { lattice.ToSlice[complex128](u) }},
		{"CDense", func() { z.Dense() }},
		{"4x6 matrix, not 6x4", func() { u.SetDense(mat.NewDense(6, 4, nil)) }},
		{"can be swapped", func() { u.Swap(z) }},
		{"can be swapped", func() { u.Swap(even) }},
		{"can be swapped", func() { u.Swap(foreign) }},
		{"can be swapped", func() { u.Swap(must(u.Like(lattice.Single))) }},
		{"odd extent 5", func() { foreign.On(lattice.Even) }},
		{"has no odd sites", func() { even.On(lattice.Odd) }},
		{"covers only even", func() { u.Set(even) }},
		{"covers only odd", func() { even.Set(expr.Shift(even, 0, 1)) }},
		{"covers only even", func() { u.On(lattice.Odd).Set(even) }},
		{"half field", func() { lattice.Sum(expr.Laplacian(even)) }},
		{"after Free", stale.Run},
		{"after Free", func() { freed.Set(u) }},
		{"after Free", func() { freed.At(0, 0) }},
		{"after Free", func() { lattice.ToSlice[float64](freed) }},
		{"after Free", func() { must(u.Like()).Swap(freed) }},
		{"closed", late.Run},
		{"closed", func() { orphan.At(0) }},
		{"closed", func() { must(orphan.Like()) }},
	} {
		func() {
			defer func() {
				r := recover()
				_, usage := r.(lattice.UsageError)
				_, shape := r.(expr.ShapeError)
				if !usage && !shape || !strings.Contains(fmt.Sprint(r), c.want) {
					t.Errorf("the panic is %T %q, want one with %q", r, fmt.Sprint(r), c.want)
				}
			}()
			c.mistake()
		}()
	}
}
