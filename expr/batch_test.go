package expr_test

import (
	"slices"
	"testing"

	"github.com/weft-hpc/weft/expr"
)

func TestRollTakesOnlyCopiesThatAreAlike(t *testing.T) {
	of := func(s expr.Shape) expr.Expr { return expr.NewSourceSymbol("u", s, directions(2)) }
	pair := expr.ColourVector.Vector(expr.Batch, 2)
	x, y, link, three := of(pair), of(pair), of(expr.ColourMatrix), of(expr.ColourVector.Vector(expr.Batch, 3))
	at := func(x expr.Expr, i int) expr.Tensor { return expr.Peek(x, expr.Batch, i) }
	stack := func(rows ...expr.Expr) expr.Tensor { return expr.Stack(expr.Batch, rows...) }
	p, q := expr.NewParam(1), expr.NewParam(1)
	for name, c := range map[string]struct {
		e     expr.Expr
		rolls bool
	}{
		"a hop":               {expr.Add(y, expr.Mul(p, link, expr.Shift(x, 0, 1))), true},
		"taken apart":         {stack(expr.Mul(p, at(x, 0)), expr.Mul(p, at(x, 1))), true},
		"no batch to read":    {stack(link, link), true},
		"no batch":            {link, false},
		"one copy":            {stack(link), false},
		"a matrix":            {of(expr.Real.Matrix(expr.Batch, 2)), false},
		"reversed":            {stack(at(x, 1), at(x, 0)), false},
		"the first twice":     {stack(at(x, 0), at(x, 0)), false},
		"part of a longer":    {stack(at(three, 0), at(three, 1)), false},
		"two symbols":         {stack(at(x, 0), at(y, 1)), false},
		"two shifts":          {stack(at(x, 0), expr.Shift(at(x, 1), 1, 1)), false},
		"two parameters":      {stack(expr.Mul(p, at(x, 0)), expr.Mul(q, at(x, 1))), false},
		"two constants":       {stack(expr.Scale(2, at(x, 0)), expr.Scale(3, at(x, 1))), false},
		"only the last other": {stack(at(three, 0), at(three, 1), expr.Neg(at(three, 2))), false},
	} {
		first, ok := expr.Roll(c.e)
		if ok != c.rolls || ok && (first.Shape() != at(c.e, 0).Shape() || !slices.Equal(expr.Reads(first), expr.Reads(at(c.e, 0)))) {
			t.Errorf("%s: got a %v and %v", name, first.Shape(), ok)
		}
	}
}
