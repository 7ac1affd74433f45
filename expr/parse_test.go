package expr_test

import (
	"errors"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/weft-hpc/weft/expr"
)

// directions is the source of a symbol that can be shifted.
type directions int

func (d directions) Dimensions() int { return int(d) }

var names = map[string]expr.Expr{
	"x": expr.NewParam(3), "y": expr.NewParam(2), "β": expr.Const(0.5), "z": &expr.ComplexParam{Value: 1 + 2i},
	"v": expr.NewValue(expr.Vector(2), 1, 2), "m": expr.NewValue(expr.Matrix(2), 1, 2, 3, 4),
	"u": expr.NewSourceSymbol("u", expr.Real, directions(3)),
	"q": expr.NewSourceSymbol("q", expr.SpinColourMatrix, directions(3)),
}

func parse(t *testing.T, formula string) expr.Tensor {
	t.Helper()
	e, err := expr.Parse(formula, names)
	if err != nil {
		t.Fatalf("%.60s: %v", formula, err)
	}
	return e
}

func TestFormulasMeanWhatTheySay(t *testing.T) {
	for formula, want := range map[string]complex128{
		"-x^2": -9, "-2^2": -4, "(-x)^2": 9, "2^3^2": 512, "y^x^y": 512, "2**3**2": 512, "y^-2": 0.25, "-y^-y": -0.25, "2^-1^2": 0.5,
		"2*x^2": 18, "x^2*2": 18, "x-y-1": 0, "12/x/y": 2, "12/x*y": 8, "1+x*y": 7, "x--y": 5, "x*-y": -6, "+x": 3, " ( x\t+\n1 ) ": 4,
		"1+1<x": 1, "x<y": 0, "x<=3": 1, "x>3": 0, "x>=3": 1, "x==3": 1, "x!=3": 0, "!x": 0, "!!x": 1, "!x+1": 1,
		"1||x&&0": 1, "(1||x)&&0": 0, "y<x&&x<4": 1, "x&&y": 1, "0||y": 1,
		"1e2": 100, "1.5E-1": 0.15, ".5": 0.5, "5.": 5, "β": 0.5, "pi": math.Pi, "I^2": -1, "z^2": -3 + 4i, "z^-1": 0.2 - 0.4i, "z^0": 1,
		"sqrt(x+1)": 2, "4^β": 2, "EXP(0)": 1, "ln(exp(y))": 2, "log(1)": 0, "sin(pi/2)": 1, "cos(pi)": -1, "tanh(99)": 1,
		"abs(-x)": 3, "abs(z^2)": 5, "floor(-β)": -1, "mod(-1,x)": 2, "min(x,y)": 2, "max(x,y)": 3, "atan2(1,0)": math.Pi / 2, "pow(y,x)": 8,
		"re(z)": 1, "im(z)": 2, "conj(z)": 1 - 2i, "adj(z)": 1 - 2i, "timesI(z)": -2 + 1i, "localNorm2(z)": 5, "where(x<y,1,z)": 1 + 2i,
		"tr(m)": 5, "tr(m^2)": 29, "tr(m+1)": 7, "peek(m,0,1)": 2, "peek(transpose(m),0,1)": 3, "peek(m*v,1)": 11, "peek(v*m,1)": 10,
		"tr(poke(m,9,0,0))": 13, "dot(z*v,v)": 5 + 10i, "inner(z*v,v)": 5 - 10i, "peek(outer(v,z*v),0,1)": 2 - 4i,
		"tr(Gamma5*Gamma5)": 4, "peekSpin(MinusGammaX,0,3)": -1i, "peekSpin(transposeSpin(GammaX),0,3)": -1i, "tr(traceSpin(Identity*m))": 20,
	} {
		if got := expr.Eval(parse(t, formula)).Complex(); !(cmplx.Abs(got-want) <= 4*ulp*cmplx.Abs(want)) {
			t.Errorf("%q is %v, want %v", formula, got, want)
		}
	}
	if e, err := expr.Parse("pi*I", map[string]expr.Expr{"pi": expr.Const(3), "I": expr.Const(2)}); err != nil || expr.Eval(e).Real() != 6 {
		t.Errorf("the names do not override the constants: %v", err)
	}
}

func TestFormulasShift(t *testing.T) {
	for formula, want := range map[string][]expr.Offset{
		"shift(u,1,-2)":            {{0, -2}},
		"Cshift(at(u,1,0,3),0,-1)": {{0, 0, 3}},
		"neighbours(u)":            {{-1}, {1}, {0, -1}, {0, 1}, {0, 0, -1}, {0, 0, 1}},
	} {
		var got []expr.Offset
		for _, r := range expr.Reads(parse(t, formula)) {
			got = append(got, r.Offset)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q reads at %v, want %v", formula, got, want)
		}
	}
}

var mistakes = []struct {
	formula string
	column  int
	cause   string
}{
	{"", 1, "ends where a value"},
	{"x +", 4, "ends where a value"},
	{"x + * y", 5, `"*" stands where a value`},
	{"2 x", 3, "an operator"},
	{"(x", 3, ")"},
	{"x)", 2, `")"`},
	{"β + β $", 7, `"$"`},
	{"x + \xff", 5, "a value"},
	{"x = 1", 3, `"="`},
	{"1 + w", 5, `"w" is not known`},
	{"1 + x(2)", 5, `no function "x"`},
	{"1 + sin(x, y)", 5, "2 arguments"},
	{"sin()", 5, "a value"},
	{"2*1e999", 3, "out of range"},
	{"1 < x < 2", 7, "do not chain"},
	{"(x) + v", 5, "a real and a real vector(2)"},
	{"v * v", 3, "Inner or Outer"},
	{"1 / m", 3, "cannot divide"},
	{"m ^ 0.5", 3, "cannot raise"},
	{"1 + !z", 5, "not a real"},
	{" peek(v, 2)", 2, "no plain element [2]"},
	{" shift(u, 3, 1)", 2, "3 directions"},
	{" shift(u, 0, x)", 2, "whole number"},
	{" shift(u, 0, 1e300)", 2, "whole number"},
	{" laplacian(x)", 2, "neighbours"},
}

func TestErrorsGiveTheColumn(t *testing.T) {
	for _, m := range mistakes {
		var syntax *expr.SyntaxError
		if _, err := expr.Parse(m.formula, names); !errors.As(err, &syntax) || syntax.Column != m.column || !strings.Contains(syntax.Cause, m.cause) {
			t.Errorf("%q: %v; want column %d and %q", m.formula, err, m.column, m.cause)
		}
	}
}

func nested(open string, depth int, inside, end string) string {
	return strings.Repeat(open, depth) + inside + strings.Repeat(end, depth)
}

// parseInTime also checks that an error is a SyntaxError within the formula. Its
// deadline allows for a busy emulator: what it guards against takes hours.
func parseInTime(t *testing.T, formula string) error {
	t.Helper()
	done := make(chan error, 1)
	go func() {
		_, err := expr.Parse(formula, names)
		done <- err
	}()
	select {
	case err := <-done:
		var syntax *expr.SyntaxError
		if err != nil && (!errors.As(err, &syntax) || syntax.Column < 1 || syntax.Column > 1+utf8.RuneCountInString(formula)) {
			t.Errorf("%.60q: the error is %#v", formula, err)
		}
		return err
	case <-time.After(30 * time.Second):
		t.Fatalf("%.60q takes too long", formula)
		return nil
	}
}

func TestLimitsAreRefusedQuickly(t *testing.T) {
	for _, c := range []struct{ formula, cause string }{
		{nested("(", expr.MaxNesting-1, "u", ")"), ""},
		{nested("u+", expr.MaxFormula/2-1, "u", ""), ""},
		{nested("laplacian(", 3, "u", ")"), ""},
		{"tr(Gamma5*q*Gamma5*adj(q)*q*q)", ""},
		{nested("(", expr.MaxNesting, "u", ")"), "nested"},
		{nested("-", 50000, "u", ""), "nested"},
		{nested("u^", 30000, "u", ""), "nested"},
		{nested("sin(", 10000, "u", ")"), "nested"},
		{nested("u+", expr.MaxFormula/2, "u", ""), "bytes"},
		// These are short or shallow, but expand without measure.
		{nested("laplacian(", 30, "u", ")"), "operations"},
		{nested("q*", 30000, "q", ""), "operations"},
		{nested("(", 150, "q", "^65535)"), "operations"},
	} {
		if err := parseInTime(t, c.formula); (err == nil) != (c.cause == "") || err != nil && !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%.60s: the error is %v, want %q", c.formula, err, c.cause)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, m := range mistakes {
		f.Add(m.formula)
	}
	f.Add("where(u<1 && !x, -u^-2.5e0, laplacian(at(u,1,-1))) / abs(z**z)")
	f.Add("traceColour(pokeSpin(GammaT*q, peekSpin(adj(q),0,1), 2, 3)) + tr(outer(v,m*v)^3)")
	f.Fuzz(func(t *testing.T, formula string) { _ = parseInTime(t, formula) })
}
