package qcd_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/qcdtest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
	"github.com/weft-hpc/weft/solver"
)

func caseOn(t *testing.T, u *lattice.Field, action qcd.Action) randomCase {
	r := randomCase{Dirac: lattice.Must(qcd.NewDirac(u, action, lattice.Double)), action: action, u: u, rng: u.Grid().NewRandom(1), precision: lattice.Double, tolerance: 1e-13}
	t.Cleanup(r.Free)
	return r
}

// wilsonHop is the formula, on the slices of a domain wall too.
func (r randomCase) wilsonHop(x *lattice.Field) *lattice.Field {
	phased, sum := r.field(x, lattice.Antiperiodic.Along(3)), r.field(expr.Const(0))
	for mu := range 4 {
		sum.Set(expr.MustParse("sum - ((1 - g)*up + (1 + g)*down)/2", expr.Names{"sum": sum, "g": expr.GammaMu(mu),
			"up": expr.Mul(qcd.Link(r.u, mu), expr.Shift(phased, mu, 1)), "down": expr.Shift(expr.Mul(expr.Adj(qcd.Link(r.u, mu)), phased), mu, -1)}))
	}
	return sum
}

func TestHopOnAwkwardLinksAndExtents(t *testing.T) {
	for i, extents := range [][]int{{2, 2, 2, 2}, {1, 3, 2, 1}, {2, 4, 2, 6}} {
		g := qcdtest.Grid(t, lattice.Options{}, extents...)
		single, completed, smeared := qcdtest.Reference(g, lattice.Single), lattice.Must(qcd.NewGauge(g)), qcdtest.Reference(g)
		// A file of two rows in single precision gives links whose third row follows
		// from the others, but whose third column does not.
		for mu := range 4 {
			completed.Set(expr.Poke(completed, qcd.CompleteSU3(qcd.Link(single, mu)), expr.Lorentz, mu))
		}
		if err := qcd.Stout(smeared, 0.1, 1); err != nil {
			t.Fatal(err)
		}
		for name, u := range map[string]*lattice.Field{"single": single, "completed": completed, "smeared": smeared} {
			r := caseOn(t, u, []qcd.Action{qcd.Wilson{Boundary: qcd.Antiperiodic}, qcd.DomainWall{Ls: 2, Boundary: qcd.Antiperiodic}}[i%2])
			x := r.noise()
			want := r.wilsonHop(x)
			r.same(t, fmt.Sprint(name, extents), r.apply(r.Hop(), x), want)
			x.Set(r.Hop()(x).Value)
			r.same(t, fmt.Sprint(name, extents, " in place"), x, want)
		}
	}
}

func TestLinksMustBeFinite(t *testing.T) {
	g := qcdtest.Grid(t, lattice.Options{}, 2, 2, 2, 4)
	for i := range 72 {
		u := qcdtest.Reference(g)
		link := u.At(1, 0, 1, 2)
		link.Data[i] = []float64{math.NaN(), math.NaN(), math.Inf(1)}[i%3]
		u.SetAt(link, 1, 0, 1, 2)
		if _, err := qcd.NewDirac(u, qcd.Wilson{}, lattice.Double); err == nil || !strings.Contains(err.Error(), "not finite") {
			t.Errorf("with %v as number %d: %v", link.Data[i], i, err)
		}
	}
}

func TestDomainWallsOfAnyLength(t *testing.T) {
	g := qcdtest.Grid(t, lattice.Options{}, 2, 2, 2, 2)
	for _, w := range []qcd.DomainWall{
		{Ls: 2, Mass: 0.5, M5: 1, B: 1.5, C: 0.5}, {Ls: 2, Mass: -0.2, M5: 1.8}, {Ls: 5, Mass: 1, M5: 1.2, B: 1, C: 1}, {Ls: 48, Mass: 0.1, M5: 1.4}, {Ls: 256, Mass: 0.1, M5: 1.4},
	} {
		if w.Ls > 5 && runtime.GOARCH != "amd64" { // which is tested under a slow emulator
			continue
		}
		w.Boundary = qcd.Antiperiodic
		r := caseOn(t, qcdtest.Reference(g), w)
		r.tolerance = 1e-10
		x, b := r.field(expr.Const(0)), r.noise()
		if result, err := lattice.Must(r.NewCG(x, b)).Solve(t.Context(), solver.Goal{Tolerance: 1e-11}); err != nil {
			t.Fatalf("%+v: %+v, %v", w, result, err)
		}
		if w.B == 0 {
			w.B = 1
		}
		slices := make([]expr.Expr, w.Ls)
		for s := range slices {
			slice := func(s int) expr.Expr {
				if s < 0 || s == w.Ls {
					return expr.Scale(-w.Mass, expr.Peek(x, expr.Batch, (s+w.Ls)%w.Ls))
				}
				return expr.Peek(x, expr.Batch, s)
			}
			slices[s] = expr.MustParse("((1 - g5)*up + (1 + g5)*down)/2", expr.Names{"g5": expr.Gamma5, "up": slice(s + 1), "down": slice(s - 1)})
		}
		h := r.field(expr.Stack(expr.Batch, slices...))
		mixed := r.field(expr.Add(expr.Scale(w.B, x), expr.Scale(w.C, h)))
		r.same(t, fmt.Sprintf("D x of %+v", w), expr.Add(expr.Scale(4-w.M5, mixed), r.wilsonHop(mixed), expr.Sub(x, h)), b)
	}
}

func TestSolversOnAwkwardSources(t *testing.T) {
	g := qcdtest.Grid(t, lattice.Options{}, 2, 2, 2, 4)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, action := range []qcd.Action{qcd.Wilson{Mass: 0.5}, qcd.Staggered{Mass: -0.5}} {
		r := caseOn(t, qcdtest.Reference(g), action)
		x, b, goal := r.noise(), r.noise(), solver.Goal{Tolerance: 5e-14}
		single := lattice.Must(qcd.NewDirac(r.u, action, lattice.Single))
		// They share the operator's scratch fields.
		for i, s := range []*qcd.Solver{lattice.Must(r.NewCG(x, b)), lattice.Must(r.NewBiCGSTAB(x, b)), lattice.Must(r.NewMixedCG(single, x, b))} {
			what := fmt.Sprintf("solver %d of %T", i, action)
			b.Set(expr.Const(0))
			if result, err := s.Solve(t.Context(), goal); err != nil || result.Residual != 0 || lattice.Norm2(x) != 0 {
				t.Errorf("%s, without a source: %+v, %v, and |x|² is %v", what, result, err, lattice.Norm2(x))
			}
			b.Set(expr.Scale(math.NaN(), r.noise()))
			if result, err := s.Solve(t.Context(), goal); err == nil || result.Iterations > 1 {
				t.Errorf("%s, on NaN: %+v, %v", what, result, err)
			} else {
				t.Log(err)
			}
			x.Set(expr.Const(0))
			b.Set(r.noise())
			if _, err := s.Solve(cancelled, goal); !errors.Is(err, context.Canceled) {
				t.Errorf("%s, cancelled: %v", what, err)
			}
			// The odd system of the last source has a right-hand side of exactly zero.
			for _, parity := range []lattice.Parity{lattice.Even, lattice.Odd, lattice.Both} {
				b.Set(expr.Const(0))
				if b.On(parity).Set(r.noise()); parity == lattice.Both {
					b.On(lattice.Odd).Set(expr.Const(0))
					b.Set(r.apply(r.Operator(), b))
				}
				if result, err := s.Solve(t.Context(), goal); err != nil {
					t.Errorf("%s, on %v sites: %+v, %v", what, parity, result, err)
				}
				r.same(t, what, r.apply(r.Operator(), x), b)
			}
			s.Free()
			s.Free()
		}
	}
}

// The propagator of a source S M is that of S, times M.
func TestPropagatorsOfMatrixSources(t *testing.T) {
	g := qcdtest.Grid(t, lattice.Options{}, 2, 2, 2, 4)
	for _, action := range []qcd.Action{qcd.Staggered{Mass: 0.5}, qcd.DomainWall{Mass: 0.3, M5: 1.2, Ls: 3, B: 1.5, C: 0.5}} {
		r := caseOn(t, qcdtest.Reference(g), action)
		r.tolerance = 1e-10
		cg, shape := lattice.Must(r.NewCG(r.noise(), r.noise())), r.PropagatorShape()
		solve := func(shape expr.Shape, source expr.Expr) *lattice.Field {
			q, from := lattice.Must(g.NewField(shape)), lattice.Must(g.NewField(source.Tensor().Shape()))
			from.Set(source)
			if _, err := cg.Propagator(t.Context(), q, from, solver.Goal{Tolerance: 1e-12}); err != nil {
				t.Fatal(err)
			}
			return q
		}
		source, m := lattice.Must(g.NewField(expr.Complex)), expr.NewValue(shape)
		source.Set(r.rng.Gaussian(expr.Complex))
		for i := range m.Data {
			m.Data[i] = math.Cos(float64(i * i))
		}
		q := solve(shape, source)
		r.same(t, "the product", solve(shape, expr.Mul(source, m)), expr.Mul(q, m))
		if n := r.Shape().Copies(); n > 1 {
			r.same(t, "the walls", qcd.OnWalls(solve(shape.Vector(expr.Batch, n), source)), q)
		}
	}
}

func TestPropagatorOfTheWrongLengthIsAnError(t *testing.T) {
	g := qcdtest.Grid(t, lattice.Options{}, 2, 2, 2, 2)
	r := caseOn(t, qcdtest.Reference(g), qcd.DomainWall{Ls: 57, M5: 1})
	q := lattice.Must(g.NewField(r.PropagatorShape().Vector(expr.Batch, 2)))
	if _, err := lattice.Must(r.NewCG(r.noise(), r.noise())).Propagator(t.Context(), q, lattice.Must(g.NewField(expr.Real)), solver.Goal{}); err == nil {
		t.Error("no error")
	}
}
