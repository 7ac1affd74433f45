package expr_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/simd"
)

type spinMatrix [4][4]complex128

func (m spinMatrix) times(n spinMatrix) (product spinMatrix) {
	for i := range 64 {
		product[i/16][i/4%4] += m[i/16][i%4] * n[i%4][i/4%4]
	}
	return product
}

func diagonal(z complex128) spinMatrix { return spinMatrix{{0: z}, {1: z}, {2: z}, {3: z}} }

func matrixOf(e expr.Expr) (m spinMatrix) {
	v := expr.Eval(e)
	for i := range 16 {
		m[i/4][i%4] = v.Complex(i/4, i%4)
	}
	return m
}

func signedGammas() (all []expr.Gamma) {
	for _, g := range expr.Gammas() {
		all = append(all, g, g.Neg())
	}
	return all
}

// The matrices are those that Grid prints.
func TestGammasAreGrids(t *testing.T) {
	x := spinMatrix{{0, 0, 0, 1i}, {0, 0, 1i, 0}, {0, -1i, 0, 0}, {-1i, 0, 0, 0}}
	y := spinMatrix{{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}}
	z := spinMatrix{{0, 0, 1i, 0}, {0, 0, 0, -1i}, {-1i, 0, 0, 0}, {0, 1i, 0, 0}}
	time := spinMatrix{{0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}}
	five := spinMatrix{{0: 1}, {1: 1}, {2: -1}, {3: -1}}
	want := map[expr.Gamma]spinMatrix{
		expr.Identity: diagonal(1), expr.GammaX: x, expr.GammaY: y, expr.GammaZ: z, expr.GammaT: time, expr.Gamma5: five,
		expr.GammaXGamma5: x.times(five), expr.GammaYGamma5: y.times(five), expr.GammaZGamma5: z.times(five), expr.GammaTGamma5: time.times(five),
		expr.SigmaXY: x.times(y), expr.SigmaXZ: x.times(z), expr.SigmaXT: x.times(time),
		expr.SigmaYZ: y.times(z), expr.SigmaYT: y.times(time), expr.SigmaZT: z.times(time),
	}
	if len(expr.Gammas()) != len(want) {
		t.Fatalf("%d matrices", len(expr.Gammas()))
	}
	for _, g := range expr.Gammas() {
		if matrixOf(g) != want[g] || matrixOf(g.Neg()) != want[g].times(diagonal(-1)) {
			t.Errorf("%v is %v and %v is %v, want ±%v", g, matrixOf(g), g.Neg(), matrixOf(g.Neg()), want[g])
		}
	}
}

func TestCliffordRelations(t *testing.T) {
	all := []expr.Gamma{expr.GammaMu(0), expr.GammaMu(1), expr.GammaMu(2), expr.GammaMu(3), expr.Gamma5}
	for _, g := range all {
		if matrixOf(expr.Adj(g)) != matrixOf(g) {
			t.Errorf("%v is not Hermitian", g)
		}
		for _, h := range all {
			var want spinMatrix
			if g == h {
				want = diagonal(2)
			}
			if got := matrixOf(expr.Add(expr.Mul(g, h), expr.Mul(h, g))); got != want {
				t.Errorf("{%v, %v} is %v", g, h, got)
			}
		}
	}
	if got := all[0].Times(all[1]).Times(all[2]).Times(all[3]); got != expr.Gamma5 {
		t.Errorf("the product of the four directions is %v", got)
	}
}

func TestTimesIsTheMatrixProduct(t *testing.T) {
	for _, g := range signedGammas() {
		for _, h := range signedGammas() {
			if matrixOf(g.Times(h)) != matrixOf(g).times(matrixOf(h)) {
				t.Errorf("%v times %v is not %v", g, h, g.Times(h))
			}
		}
	}
}

func TestGammaNames(t *testing.T) {
	for i, g := range signedGammas() {
		if got, ok := expr.ParseGamma(g.String()); !ok || got != g || strings.HasPrefix(g.String(), "Minus") != (i%2 == 1) {
			t.Errorf("%v parses as %v, %v", g, got, ok)
		}
	}
	for _, name := range []string{"", "Minus", "gammax", "MinusMinusGammaX", "SigmaYX"} {
		if g, ok := expr.ParseGamma(name); ok {
			t.Errorf("%q parses as %v", name, g)
		}
	}
}

// products counts the multiplications in the program that stores e.
func products(e expr.Expr) (count int) {
	b := simd.NewBuilder("products", simd.AVX2)
	in, out, size := b.Buffer(), b.Buffer(), simd.AVX2.Bytes()
	load := func(_ expr.Read, c int) simd.Vec { return in.Start().Plus(c * size).Load(simd.F64) }
	for c, x := range expr.NewLowerer(b, simd.F64).Lower(e, load) {
		out.Start().Plus(c * size).Store(x)
	}
	for _, inst := range b.Finish().Code {
		if slices.Contains([]simd.Op{simd.OpMul, simd.OpFMA, simd.OpFNMA, simd.OpDiv}, inst.Op) {
			count++
		}
	}
	return count
}

func TestGammasCostNoMultiplication(t *testing.T) {
	psi, q := expr.NewSymbol("psi", expr.SpinColourVector), expr.NewSymbol("q", expr.SpinColourMatrix)
	for _, g := range signedGammas() {
		for i, e := range []expr.Expr{expr.Mul(g, psi), expr.Mul(expr.Sub(expr.Const(1), expr.GammaY), expr.I, g, psi), expr.Mul(expr.Gamma5, q, expr.Adj(g))} {
			if n := products(e); n != 0 {
				t.Errorf("%v: expression %d has %d multiplications", g, i, n)
			}
		}
		// Only the diagonal of the product is needed: 144 complex multiplications.
		if n := products(expr.Trace(expr.Mul(expr.Gamma5, g, q, expr.Adj(g), expr.Gamma5, expr.Adj(q)))); n == 0 || n > 4*144 {
			t.Errorf("%v: the meson line has %d multiplications", g, n)
		}
	}
}
