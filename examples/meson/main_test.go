package main

import (
	"math/cmplx"
	"testing"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// matrix has the row or column 3*spin + colour.
type matrix [12][12]complex128

func product(a matrix, more ...matrix) matrix {
	for _, b := range more {
		var c matrix
		for i := range 12 * 12 * 12 {
			c[i/144][i%12] += a[i/144][i/12%12] * b[i/12%12][i%12]
		}
		a = c
	}
	return a
}

func matrixOf(element func(i, j int) complex128) (m matrix) {
	for i := range 12 * 12 {
		m[i/12][i%12] = element(i/12, i%12)
	}
	return m
}

func adj(m matrix) matrix {
	return matrixOf(func(i, j int) complex128 { return cmplx.Conj(m[j][i]) })
}

func spin(g [4][4]complex128) matrix {
	return matrixOf(func(i, j int) complex128 {
		if i%3 != j%3 {
			return 0
		}
		return g[i/3][j/3]
	})
}

func TestAgainstDenseMatrices(t *testing.T) {
	x := spin([4][4]complex128{{3: 1i}, {2: 1i}, {1: -1i}, {0: -1i}})
	y := spin([4][4]complex128{{3: -1}, {2: 1}, {1: 1}, {0: -1}})
	g5 := spin([4][4]complex128{{0: 1}, {1: 1}, {2: -1}, {3: -1}})
	dense := map[expr.Gamma]matrix{expr.Gamma5: g5, expr.GammaX: x, expr.SigmaXY: product(x, y)}

	g := lattice.Must(lattice.New([]int{2, 3, 2, 5}))
	q1 := lattice.Must(g.NewField(expr.SpinColourMatrix))
	q2 := lattice.Must(q1.Like())
	noise := g.NewRandom(1).Gaussian(expr.SpinColourMatrix)
	q1.Set(noise)
	q2.Set(noise)
	at := func(q *lattice.Field, site int) matrix {
		v := q.At(site/30, site/10%3, site/5%2, site%5)
		return matrixOf(func(i, j int) complex128 { return v.Complex(i/3, j/3, i%3, j%3) })
	}
	for _, pair := range [][2]expr.Gamma{{expr.Gamma5, expr.Gamma5}, {expr.GammaX, expr.GammaX}, {expr.SigmaXY, expr.GammaX}} {
		source, sink := pair[0], pair[1]
		var want [5]complex128
		for site := range g.Volume() {
			m := product(g5, dense[sink], at(q1, site), adj(dense[source]), g5, adj(at(q2, site)))
			for i := range m {
				want[site%5] += m[i][i]
			}
		}
		got := meson(q1, q2, source, sink)
		for time, w := range want {
			if !(cmplx.Abs(got[time].Complex()-w) < 1e-11) {
				t.Errorf("%v to %v at time %d: got %v, want %v", source, sink, time, got[time], w)
			}
		}
	}
}

func TestQuarkSolvesWilsonEquation(t *testing.T) {
	const mass = 0.1
	g := lattice.Must(lattice.New([]int{2, 3, 4, 5}))
	q := freeQuark(g, mass)
	source := lattice.Must(q.Like())
	source.SetAt(expr.Const(1), 0, 0, 0, 0)
	dq, one := expr.Scale(4+mass, q), expr.Const(1)
	for mu := range 4 {
		forward := expr.Mul(expr.Sub(one, expr.GammaMu(mu)), expr.Shift(q, mu, 1))
		backward := expr.Mul(expr.Add(one, expr.GammaMu(mu)), expr.Shift(q, mu, -1))
		dq = expr.Sub(dq, expr.Scale(0.5, expr.Add(forward, backward)))
	}
	if r2 := lattice.Norm2(expr.Sub(dq, source)); !(r2 < 1e-26) {
		t.Errorf("|Dq - δ|² = %g", r2)
	}
}

func Example() {
	main()
	// Output:
	// t  pion        rho
	// 0  9.2075e-01  8.6164e-01
	// 1  9.9412e-02  9.4529e-02
	// 2  4.8796e-02  4.8301e-02
	// 3  3.4008e-02  3.3941e-02
	// 4  2.9966e-02  2.9941e-02
	// 5  3.4008e-02  3.3941e-02
	// 6  4.8796e-02  4.8301e-02
	// 7  9.9412e-02  9.4529e-02
}
