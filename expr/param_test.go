package expr_test

import (
	"math"
	"slices"
	"testing"

	"github.com/weft-hpc/weft/expr"
)

func TestArgumentsFollowTheirParameters(t *testing.T) {
	a, b := expr.NewParam(0), expr.NewParam(0)
	args := expr.NewArguments(a, expr.Const(7), expr.MustParse("sqrt(a)/b + max(a, b)", expr.Names{"a": a, "b": b}), a)
	for _, x := range [][2]float64{{4, 8}, {9, -2}} {
		a.Value, b.Value = x[0], x[1]
		if got, want := args.Floats(), []float64{x[0], 7, math.Sqrt(x[0])/x[1] + max(x[0], x[1]), x[0]}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	if n := testing.AllocsPerRun(10, func() { args.Floats() }); n != 0 {
		t.Errorf("Floats allocates %v times", n)
	}
	defer func() {
		if _, ok := recover().(expr.ShapeError); !ok {
			t.Error("an argument may depend on a symbol")
		}
	}()
	expr.NewArguments(expr.NewSymbol("r", expr.Real))
}

func TestSeparateKeepsTheValue(t *testing.T) {
	r, a, b, shared := expr.NewSymbol("r", expr.Real), expr.NewParam(1.5), expr.NewParam(0.25), expr.NewParam(3)
	for formula, c := range map[string]struct {
		parts int
		want  float64 // at r = 2
	}{
		"s*r":                         {0, 6},
		"a*b":                         {1, 0.375},
		"exp(sqrt(b)*r) + s*r":        {1, math.E + 6},
		"sum*r + sin(sum*r*r)":        {1, 9 + math.Sin(18)},
		"max(r, a*a) + (r < b) + s/r": {2, 3.75},
	} {
		rest, parts := expr.Separate(expr.MustParse(formula, expr.Names{"r": r, "a": a, "b": b, "s": shared, "sum": expr.Add(a, shared)}), a, b)
		if len(parts) != c.parts || slices.ContainsFunc(expr.Params(rest), func(p expr.Expr) bool { return p != shared }) {
			t.Errorf("%s: %d parts, want %d, and the rest has the parameters %v", formula, len(parts), c.parts, expr.Params(rest))
		}
		for _, read := range expr.Reads(rest) {
			if read.Symbol != r {
				rest = expr.Substitute(rest, read.Symbol, expr.VectorOf(parts...))
			}
		}
		if got := expr.Eval(expr.Substitute(rest, r, expr.Const(2))).Data[0]; !(math.Abs(got-c.want) < 1e-14) {
			t.Errorf("%s is %v, want %v", formula, got, c.want)
		}
	}
}
