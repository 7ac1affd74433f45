package qcd_test

import (
	"math/cmplx"
	"testing"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/internal/qcdtest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
)

// quarkMatrix is a propagator at one site, by spin.
type quarkMatrix [4][4]qcdtest.Matrix

// noiseQuark returns a propagator of random numbers, and its copy.
func noiseQuark(g *lattice.Grid, seed uint64, options ...lattice.FieldOption) (*lattice.Field, []quarkMatrix) {
	q, plain := lattice.Must(g.NewField(expr.SpinColourMatrix, options...)), make([]quarkMatrix, g.Volume())
	q.Set(expr.Scale(0.2, g.NewRandom(seed).Gaussian(q.Shape())))
	for i, m := range qcdtest.Matrices(q) {
		plain[i/16][i/4%4][i%4] = m
	}
	return q, plain
}

// between returns left q right.
func (q *quarkMatrix) between(left, right expr.Expr) (product quarkMatrix) {
	l, r := expr.Eval(left), expr.Eval(right)
	for i := range 256 {
		a, b, c, d := i/64, i/16%4, i/4%4, i%4
		if z := l.Complex(a, b) * r.Complex(c, d); z != 0 {
			product[a][d] = product[a][d].Plus(z, q[b][c])
		}
	}
	return product
}

func sameCorrelator(t *testing.T, what any, got, want []complex128, tolerance float64) {
	t.Helper()
	for time := range want {
		if len(got) != len(want) || !(cmplx.Abs(got[time]-want[time]) < tolerance) || want[time] == 0 {
			t.Fatalf("%v: the correlator is %v, want %v", what, got, want)
		}
	}
}

func TestMesonEqualsThePlainTrace(t *testing.T) {
	pairs := []qcd.GammaPair{{Sink: expr.GammaY.Neg(), Source: expr.SigmaXT}, {Sink: expr.Gamma5, Source: expr.Gamma5}}
	for i := 0; i < 256 && !mpitest.Launched(); i++ {
		pairs = append(pairs, qcd.GammaPair{Sink: expr.Gammas()[i/16], Source: expr.Gammas()[i%16]})
	}
	p, extents := [4]float64{1, 0, -1}, []int{3, 1, 2, 3}
	g := qcdtest.Grid(t, lattice.Options{}, extents...)
	_, one := noiseQuark(g, 1)
	_, two := noiseQuark(g, 2)
	want := make([][]complex128, len(pairs))
	for i, pair := range pairs {
		want[i] = make([]complex128, 3)
		left, right := expr.Eval(expr.Mul(expr.Gamma5, pair.Sink)), expr.Eval(expr.Mul(expr.Adj(pair.Source), expr.Gamma5))
		for site, x := range qcdtest.Sites(g) {
			m := one[site].between(left, right)
			for s := range 16 {
				want[i][x[3]] += planeWave(g, p, x) * m[s/4][s%4].Times(two[site][s/4][s%4].Adj()).Trace()
			}
		}
	}
	compare := func(t *testing.T, g *lattice.Grid, count int, precision lattice.Precision) {
		q1, _ := noiseQuark(g, 1, precision)
		q2, _ := noiseQuark(g, 2, precision)
		got := qcd.Meson(q1, q2, pairs[:count], qcd.Phase(g, p))
		for i := range count {
			sameCorrelator(t, pairs[i], got[i], want[i], matrixTolerance[precision])
		}
	}
	compare(t, g, len(pairs), lattice.Double)
	compare(t, g, 1, lattice.Single)
	qcdtest.OnLayouts(t, extents, func(t *testing.T, g *lattice.Grid) { compare(t, g, 2, lattice.Double) })
}
