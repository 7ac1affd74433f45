package qcd_test

import (
	"math"
	"testing"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/qcdtest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
)

func taylorExp(a qcdtest.Matrix) qcdtest.Matrix {
	sum := qcdtest.Unit
	for n := 50.0; n > 0; n-- {
		sum = qcdtest.Unit.Plus(complex(1/n, 0), a.Times(sum))
	}
	return sum
}

func TestExpSU3EqualsItsSeries(t *testing.T) {
	g := qcdtest.Grid(t, lattice.Options{}, 2, 2, 2, 4)
	omega, size, other := randomTransformation(g), expr.NewParam(0), expr.NewParam(0)
	eigenvalues := expr.Convert(expr.Const(0), expr.ColourMatrix)
	for i, x := range []expr.Expr{expr.Const(1), other, expr.Sub(expr.Const(-1), other)} {
		eigenvalues = expr.Poke(eigenvalues, expr.Mul(expr.I, size, x), expr.Colour, i, i)
	}
	for precision, tolerance := range matrixTolerance {
		a, e := lattice.Must(omega.Like(precision)), lattice.Must(omega.Like(precision))
		draw := g.Prepare(lattice.Assign(a, expr.Mul(omega, eigenvalues, expr.Adj(omega))), lattice.Assign(e, qcd.ExpSU3(a)))
		for _, size.Value = range []float64{0, 1e-200, -1e-30, 1e-14, 5e-7, -2e-6, 1e-4, -0.01, 0.5, -1.3, 1.7} {
			for _, other.Value = range []float64{0, 1, -0.5, 1 - 1e-7, 0.3} { // some with two equal eigenvalues
				draw.Run()
				got := qcdtest.Matrices(e)
				for i, m := range qcdtest.Matrices(a) {
					if off := got[i].Distance(taylorExp(m)); !(off < tolerance) {
						t.Fatalf("%v, size %v, ratio %v: off by %v", precision, size.Value, other.Value, off)
					}
				}
			}
		}
	}
}

func TestStoutEqualsThePlainFormula(t *testing.T) {
	const rho = 0.12
	qcdtest.OnLayouts(t, []int{3, 4, 2, 5}, func(t *testing.T, g *lattice.Grid) {
		for precision, tolerance := range matrixTolerance {
			u := qcdtest.Reference(g, precision)
			links := qcdtest.CopyLinks(u)
			if err := qcd.Stout(u, rho, 1); err != nil {
				t.Fatal(err)
			}
			smeared := qcdtest.CopyLinks(u)
			for _, x := range qcdtest.Sites(g) {
				for mu := range 4 {
					var loops qcdtest.Matrix
					for nu := range 4 {
						if nu != mu {
							loops = loops.Plus(rho/2, links.Path(x, nu, mu, ^nu, ^mu)).Plus(rho/2, links.Path(x, ^nu, mu, nu, ^mu))
						}
					}
					a := loops.Plus(-1, loops.Adj())
					want := taylorExp(a.Plus(-a.Trace()/3, qcdtest.Unit)).Times(links.Path(x, mu))
					if off := smeared.Path(x, mu).Distance(want); !(off < tolerance) {
						t.Fatalf("%v: link %d of %v is off by %v", precision, mu, x, off)
					}
				}
			}
		}
	})
}

func TestStoutIsCovariantAndKeepsAPureGauge(t *testing.T) {
	g := qcdtest.Grid(t, lattice.Options{}, 4, 3, 2, 4)
	omega, u, v := randomTransformation(g), qcdtest.Reference(g), qcdtest.Reference(g)
	pure, kept := lattice.Must(qcd.NewGauge(g)), lattice.Must(qcd.NewGauge(g))
	qcd.Transform(v, omega)
	qcd.Transform(pure, omega)
	kept.Set(pure)
	before := qcd.Plaquette(u)
	for _, f := range []*lattice.Field{u, v, pure} {
		if err := qcd.Stout(f, 0.1, 3); err != nil {
			t.Fatal(err)
		}
	}
	qcd.Transform(u, omega)
	if !(linkDistance(u, v) < 5e-14 && linkDistance(pure, kept) < 5e-14 && qcd.Plaquette(u) > before) {
		t.Errorf("off by %v and %v; the plaquette went from %v to %v", linkDistance(u, v), linkDistance(pure, kept), before, qcd.Plaquette(u))
	}
	if qcd.Stout(u, math.NaN(), 1) == nil || qcd.Stout(u, 0.1, -1) == nil || qcd.Stout(omega, 0.1, 1) == nil {
		t.Error("bad arguments are accepted")
	}
}
