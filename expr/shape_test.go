package expr_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/expr"
)

func TestShapesKeepTheirIndicesInOrder(t *testing.T) {
	s := expr.Complex.Vector(expr.Plain, 2).Matrix(expr.Colour, 3).Vector(expr.Lorentz, 4)
	if s != expr.LorentzColourMatrix.Vector(expr.Plain, 2) || !slices.Equal(s.Dims(), []int{4, 3, 3, 2}) || s.Len() != 72 || s.Size() != 144 {
		t.Errorf("%v has dims %v, %d numbers and %d reals", s, s.Dims(), s.Len(), s.Size())
	}
	v := expr.NewValue(s)
	v.Data[2*(((3*3+1)*3+2)*2+1)+1] = 7
	if got := v.Complex(3, 1, 2, 1); got != 7i {
		t.Errorf("the element is %v, want 7i", got)
	}
}

func TestNoKindsMeansAll(t *testing.T) {
	m, none := expr.NewValue(expr.Matrix(2), 1, 2, 3, 4), []expr.Index{}
	if got := fmt.Sprint(expr.Eval(expr.Transpose(m, none...)), expr.Eval(expr.Trace(m, none...))); got != "[1 3 2 4] 5" {
		t.Errorf("the transpose and the trace are %s", got)
	}
}

func TestMismatchesNameTheShapes(t *testing.T) {
	of := func(s expr.Shape) expr.Expr { return expr.NewSourceSymbol("u", s, directions(2)) }
	x, z, v, w, m := of(expr.Real), of(expr.Complex), of(expr.Vector(2)), of(expr.Vector(3)), of(expr.Matrix(3))
	for _, c := range []struct {
		want    string
		mistake func()
	}{
		{"add a real vector(2) and a real vector(3)", func() { expr.Add(v, w) }},
		{"subtract a real vector(3) and a real matrix(3)", func() { expr.Sub(w, m) }},
		{"a real vector(3) and a complex colour vector(3)", func() { expr.Add(w, of(expr.ColourVector)) }},
		{"multiply a real matrix(3) by a real vector(2)", func() { expr.Mul(m, v) }},
		{"Inner or Outer", func() { expr.Mul(v, v) }},
		{"inner product of a real vector(2) and a real vector(3)", func() { expr.Inner(v, w) }},
		{"outer product of a real matrix(3)", func() { expr.Outer(m, m) }},
		{"divide by a real matrix(3)", func() { expr.Div(x, m) }},
		{"real matrix(3)", func() { expr.Pow(m, -1) }},
		{"raise a real matrix(3)", func() { expr.Pow(m, 0.5) }},
		{"trace the plain index", func() { expr.Trace(v) }},
		{"transpose the plain index", func() { expr.Transpose(v, expr.Plain) }},
		{"no spin element", func() { expr.Peek(v, expr.Spin, 0) }},
		{"no plain element [1]", func() { expr.Peek(m, expr.Plain, 1) }},
		{"no plain element [-1]", func() { expr.Poke(v, x, expr.Plain, -1) }},
		{"use a real vector(3) as a real", func() { expr.Poke(v, w, expr.Plain, 0) }},
		{"is a complex, not a real", func() { expr.Less(z, x) }},
		{"the condition is a real vector(2)", func() { expr.Where(v, x, x) }},
		{"use a complex as a real", func() { expr.Convert(z, expr.Real) }},
		{"each kind once", func() { expr.VectorOf(v, v) }},
		{"a real batch vector(2) and a real batch vector(3)", func() { expr.Add(expr.Stack(expr.Batch, x, x), expr.Stack(expr.Batch, x, x, x)) }},
		{"no batch element [2]", func() { expr.Peek(expr.Stack(expr.Batch, x, x), expr.Batch, 2) }},
		{"trace the batch index", func() { expr.Trace(expr.Stack(expr.Batch, m, m)) }},
		{"size 0", func() { expr.Vector(0) }},
		{"size 129", func() { expr.Matrix(129) }},
		{"no component 2", func() { expr.Component(v, 2) }},
		{"2 real components, not 1", func() { expr.NewValue(expr.Complex, 1) }},
		{"no element [2]", func() { expr.NewValue(expr.Vector(2)).Real(2) }},
		{"depends on u", func() { expr.Eval(x) }},
		{"it has 2 directions", func() { expr.At(x, 0, 0, 1) }},
		{"out of range", func() { expr.Shift(expr.Shift(x, 0, 1), 0, math.MaxInt) }},
		{"weight is NaN", func() { expr.Stencil(x, expr.Tap{Weight: math.NaN()}) }},
	} {
		func() {
			defer func() {
				r := recover()
				if err, ok := r.(expr.ShapeError); !ok || !strings.Contains(err.Error(), c.want) {
					t.Errorf("the panic is %#v, want a ShapeError with %q", r, c.want)
				}
			}()
			c.mistake()
		}()
	}
}
