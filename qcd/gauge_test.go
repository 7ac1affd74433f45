package qcd_test

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/qcdtest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
)

// matrixTolerance is what rounding may do to a few products of unitary matrices.
var matrixTolerance = map[lattice.Precision]float64{lattice.Double: 1e-14, lattice.Single: 4e-6}

func randomTransformation(g *lattice.Grid) *lattice.Field {
	omega := lattice.Must(g.NewField(expr.ColourMatrix))
	omega.Set(qcd.RandomSU3(g.NewRandom(7)))
	return omega
}

func linkDistance(u, v expr.Expr) float64 { return math.Sqrt(lattice.Max(expr.Norm2(expr.Sub(u, v)))) }

func checkSU3(t *testing.T, u *lattice.Field) {
	t.Helper()
	for i, m := range qcdtest.Matrices(u) {
		if off := m.Times(m.Adj()).Distance(qcdtest.Unit) + cmplx.Abs(m.Det()-1); !(off < matrixTolerance[u.Precision()]) {
			t.Fatalf("matrix %d is %v from SU(3)", i, off)
		}
	}
}

func TestGaugeFieldsAreChecked(t *testing.T) {
	g := qcdtest.Grid(t, lattice.Options{}, 2, 2, 2, 2)
	u := lattice.Must(qcd.NewGauge(g, lattice.Antiperiodic))
	if p, l, loop := qcd.Plaquette(u), qcd.LinkTrace(u), qcd.Polyakov(u); p != 1 || l != 1 || loop != 1 {
		t.Errorf("the unit field has the plaquette %v, link trace %v and Polyakov loop %v", p, l, loop)
	}
	_, half := qcd.NewGauge(g, lattice.Even)
	_, flat := qcd.NewGauge(qcdtest.Grid(t, lattice.Options{}, 4, 4))
	for i, err := range []error{half, flat, qcd.CheckGauge(nil), qcd.CheckGauge(randomTransformation(g))} {
		if err == nil {
			t.Errorf("case %d is taken for a gauge field", i)
		}
	}
}

// The means of powers of the trace count the singlets in products of triplets.
func TestRandomLinksHaveHaarMoments(t *testing.T) {
	g := qcdtest.Grid(t, lattice.Options{}, 8, 8, 8, 8)
	u := lattice.Must(qcd.NewGauge(g))
	qcd.Randomize(u, g.NewRandom(1))
	checkSU3(t, u)
	links := qcdtest.Matrices(u)
	for _, c := range []struct{ plain, conjugate, want, variance float64 }{{1, 0, 0, 1}, {2, 0, 0, 2}, {1, 1, 1, 1}, {3, 0, 1, 5}, {2, 2, 2, 19}} {
		var mean complex128
		for _, m := range links {
			r, angle := cmplx.Polar(m.Trace())
			mean += cmplx.Rect(math.Pow(r, c.plain+c.conjugate)/float64(len(links)), (c.plain-c.conjugate)*angle)
		}
		if !(cmplx.Abs(mean-complex(c.want, 0)) < 4*math.Sqrt(c.variance/float64(len(links)))) {
			t.Errorf("%+v: the mean is %v", c, mean)
		}
	}
	if p := qcd.Plaquette(u); !(math.Abs(p) < 4/math.Sqrt(18*6*8*8*8*8)) {
		t.Errorf("the plaquette is %v", p)
	}
}

func TestReunitarize(t *testing.T) {
	g := qcdtest.Grid(t, lattice.Options{}, 3, 2, 2, 3)
	u, before := qcdtest.Reference(g), qcdtest.Reference(g)
	u.Set(expr.Add(u, expr.Scale(1e-4, g.NewRandom(1).Uniform(u.Shape()))))
	qcd.Reunitarize(u)
	if checkSU3(t, u); !(linkDistance(u, before) < 2e-3) {
		t.Errorf("the links moved by %v", linkDistance(u, before))
	}
}
