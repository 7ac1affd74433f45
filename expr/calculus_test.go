package expr_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/weft-hpc/weft/expr"
)

var variable = expr.NewSymbol("r", expr.Real)

func inVariable(t *testing.T, formula string) expr.Tensor {
	t.Helper()
	e, err := expr.Parse(formula, map[string]expr.Expr{"r": variable, "a": expr.NewParam(1.5)})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func valueAt(e expr.Expr, r float64) complex128 {
	return expr.Eval(expr.Substitute(e, variable, expr.Const(r))).Complex()
}

func TestDerivativeEqualsFiniteDifferences(t *testing.T) {
	for _, formula := range []string{
		"a", "r", "-r", "a-r*r", "4*(r^-12-r^-6)", "(r+a)/(r*r+1)", "a/r", "r^2.5", "a^r", "r^r", "r^a", "sqrt(1+r^2)", "exp(-a*r)/r", "log(r)",
		"sin(r^2)", "cos(a*r)", "tanh(r-1)", "abs(r-1)", "floor(r)*r", "mod(r*r,a)", "min(r,1/r)", "max(r,1/r)", "atan2(r,1-r^2)",
		"where(r<1,r^3,sin(r))", "(r>1)*r", "exp(I*r)", "sqrt(r+I)", "log(r*I-1)", "abs(r+I*r^2)", "tanh(r+I*r)", "sin(r*I+1)/(r+I)", "(r+I)^(I*r)",
		"tr((r*GammaX+a)^3)",
	} {
		e := inVariable(t, formula)
		slope := expr.Derivative(e, variable)
		for _, r := range []float64{0.7, 1.3, 2.2} {
			difference := func(h float64) complex128 { return (valueAt(e, r+h) - valueAt(e, r-h)) / complex(2*h, 0) }
			// Halving the step removes three quarters of the truncation error.
			const h = 0x1p-16
			want := difference(h)
			bound := cmplx.Abs(difference(2*h)-want) + 16*ulp*(1+cmplx.Abs(valueAt(e, r)))/h
			if got := valueAt(slope, r); !(cmplx.Abs(got-want) <= bound) {
				t.Errorf("the derivative of %s at %v is %v, want %v within %g", formula, r, got, want, bound)
			}
		}
	}
}

func TestLaurent(t *testing.T) {
	type term struct {
		power       int
		coefficient float64
	}
	for formula, want := range map[string][]term{
		"a":                       {{0, 1.5}},
		"r":                       {{1, 1}},
		"r/r":                     {{0, 1}},
		"exp(0*a)-r":              {{0, 1}, {1, -1}},
		"4*((2/r)^12-(2/r)^6)":    {{-12, 16384}, {-6, -256}},
		"-(r^2+a*r-3)/(2*r^3)":    {{-3, 1.5}, {-2, -0.75}, {-1, -0.5}},
		"r*(r+1)+r*r-(a*r^-2)^2":  {{-4, -2.25}, {1, 1}, {2, 2}},
		"where(a>1,a,0)*r":        {{1, 1.5}},
		"(r+1)*(r-1)":             nil,
		"(r+1)^2":                 nil,
		"1/(r+1)":                 nil,
		"r^2.5":                   nil,
		"r^a":                     nil,
		"r+exp(r)":                nil,
		"a*sqrt(r)":               nil,
		"where(a>1,r,0)":          nil,
		"where(a>1,0,r)":          nil,
		"where(a>1,0,exp(r))+1/r": nil,
	} {
		terms, ok := expr.Laurent(inVariable(t, formula), variable)
		var got []term
		for _, x := range terms {
			got = append(got, term{x.Power, expr.Eval(x.Coefficient).Real()})
		}
		if ok != (want != nil) || !slices.Equal(got, want) {
			t.Errorf("%s is %v, %v; want %v", formula, got, ok, want)
		}
	}
}

func TestSubstituteKeepsShifts(t *testing.T) {
	u, v := expr.NewSourceSymbol("u", expr.Real, directions(2)), expr.NewSourceSymbol("v", expr.Real, directions(2))
	got := expr.Reads(expr.Substitute(expr.At(u, 1, 2), u, expr.Exp(expr.Shift(v, 1, 3))))
	if want := []expr.Read{{Symbol: v, Offset: expr.Offset{1, 5}}}; !slices.Equal(got, want) {
		t.Errorf("it reads %v, want %v", got, want)
	}
	if got := valueAt(expr.Scale(0, variable), math.NaN()); got != 0 {
		t.Errorf("zero times NaN is %v", got)
	}
}
