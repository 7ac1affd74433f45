package expr_test

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/weft-hpc/weft/expr"
)

const ulp = 0x1p-52

// Each argument is tried as a parameter, and as a constant that may fold.
func TestComplexFunctionsEqualCmplx(t *testing.T) {
	parts := []float64{0, 1, -1, 1e-9, -0.3, 2.5, -7, 30}
	const w = 0.75 - 0.5i
	for name, c := range map[string]struct {
		f     func(expr.Expr) expr.Tensor
		want  func(complex128) complex128
		floor float64 // the size below which the error is absolute
	}{
		"sqrt":    {expr.Sqrt, cmplx.Sqrt, 0},
		"exp":     {expr.Exp, cmplx.Exp, 0},
		"log":     {expr.Log, cmplx.Log, 1},
		"sin":     {expr.Sin, cmplx.Sin, 0},
		"cos":     {expr.Cos, cmplx.Cos, 0},
		"tanh":    {expr.Tanh, func(z complex128) complex128 { return cmplx.Sinh(z) / cmplx.Cosh(z) }, 0},
		"abs":     {expr.Abs, func(z complex128) complex128 { return complex(cmplx.Abs(z), 0) }, 0},
		"divide":  {func(x expr.Expr) expr.Tensor { return expr.Div(expr.ComplexConst(w), x) }, func(z complex128) complex128 { return w / z }, 0},
		"pow -3":  {func(x expr.Expr) expr.Tensor { return expr.Pow(x, -3) }, func(z complex128) complex128 { return 1 / (z * z * z) }, 0},
		"pow 0.3": {func(x expr.Expr) expr.Tensor { return expr.Pow(x, 0.3) }, func(z complex128) complex128 { return cmplx.Pow(z, 0.3) }, 0},
		"raise":   {func(x expr.Expr) expr.Tensor { return expr.Raise(x, expr.ComplexConst(w)) }, func(z complex128) complex128 { return cmplx.Pow(z, w) }, 0},
	} {
		for i := range len(parts) * len(parts) {
			z := complex(parts[i/len(parts)], parts[i%len(parts)])
			want := c.want(z)
			for _, x := range []expr.Expr{expr.ComplexConst(z), &expr.ComplexParam{Value: z}} {
				// A power magnifies the rounding of its logarithm, which is at most 21 here.
				if got := expr.Eval(c.f(x)).Complex(); !cmplx.IsInf(want) && !cmplx.IsNaN(want) && !(cmplx.Abs(got-want) <= 24*ulp*max(c.floor, cmplx.Abs(want))) {
					t.Errorf("%s of the %T %v is %v, want %v", name, x, z, got, want)
				}
			}
		}
	}
}

func TestExtremeArguments(t *testing.T) {
	z := func(z complex128) expr.Expr { return &expr.ComplexParam{Value: z} }
	nan, inf := expr.NewParam(math.NaN()), math.Inf(1)
	for name, c := range map[string]struct {
		e    expr.Expr
		want complex128
	}{
		"huge abs":       {expr.Abs(z(3e300 + 4e300i)), 5e300},
		"tiny abs":       {expr.Abs(z(3e-300 + 4e-300i)), 5e-300},
		"huge quotient":  {expr.Div(z(2e300i), z(1e300+1e300i)), 1 + 1i},
		"tiny quotient":  {expr.Div(z(2e-300i), z(1e-300+1e-300i)), 1 + 1i},
		"huge tanh":      {expr.Tanh(z(-1000 + 1i)), -1},
		"zero to zero":   {expr.Raise(z(0), z(0)), 1},
		"untaken NaN":    {expr.Where(expr.NewParam(0), nan, expr.Const(2)), 2},
		"NaN is unequal": {expr.NotEqual(nan, nan), 1},
		"NaN is no more": {expr.GreaterEqual(nan, expr.Const(0)), 0},
	} {
		if got := expr.Eval(c.e).Complex(); !(cmplx.Abs(got-c.want) <= 4*ulp*cmplx.Abs(c.want)) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
	for _, other := range []float64{0, inf, -inf} {
		x := expr.Const(other)
		for i, e := range []expr.Expr{expr.Min(nan, x), expr.Min(x, nan), expr.Max(nan, x), expr.Max(x, nan)} {
			if got := expr.Eval(e).Real(); !math.IsNaN(got) {
				t.Errorf("extreme %d of NaN and %v is %v", i, other, got)
			}
		}
	}
}
