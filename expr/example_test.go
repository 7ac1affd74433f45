package expr_test

import (
	"fmt"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

func ExampleParse() {
	names := expr.Names{"x": expr.Const(3)}
	for _, formula := range []string{"-x^2 + 1", "where(x > 2, I*x + 1, 0)", "tr(Gamma5*Gamma5)", "2x"} {
		if e, err := expr.Parse(formula, names); err != nil {
			fmt.Println(err)
		} else {
			fmt.Println(expr.Eval(e))
		}
	}
	// Output:
	// -8
	// (1+3i)
	// (4+0i)
	// at character 2 of the formula: "x" stands where an operator should
}

func ExampleShape() {
	s := expr.Complex.Vector(expr.Colour, 2).Matrix(expr.Spin, 4)
	fmt.Println(s)
	fmt.Println(s.Dims(), s.Len(), s.Size())
	// Output:
	// complex spin matrix(4) colour vector(2)
	// [4 4 2] 32 64
}

func ExampleAdd() {
	m := expr.NewValue(expr.Matrix(2), 1, 2, 3, 4)
	fmt.Println(expr.Eval(expr.Add(m, expr.Const(10))))
	// Output: [11 2 3 14]
}

func ExampleMul() {
	m, v := expr.NewValue(expr.Matrix(2), 1, 2, 3, 4), expr.NewValue(expr.Vector(2), 1, 10)
	fmt.Println(expr.Eval(expr.Mul(m, v)), expr.Eval(expr.Mul(v, m)))
	fmt.Println(expr.Mul(expr.GammaX, expr.NewValue(expr.ColourMatrix)).Shape())
	// Output:
	// [21 43] [31 42]
	// complex spin matrix(4) colour matrix(3)
}

func ExampleInner() {
	z := expr.ComplexConst(3 + 4i)
	fmt.Println(expr.Eval(expr.Inner(z, z)), expr.Eval(expr.Dot(z, z)), expr.Eval(expr.Norm2(z)))
	// Output: (25+0i) (-7+24i) 25
}

func ExampleOuter() {
	v, w := expr.NewValue(expr.Vector(2), 1, 2), expr.NewValue(expr.Vector(2), 3, 4)
	fmt.Println(expr.Eval(expr.Outer(v, w)))
	// Output: [3 4 6 8]
}

func ExampleTrace() {
	unit := expr.Convert(expr.Const(1), expr.SpinColourMatrix)
	fmt.Println(expr.Eval(expr.Trace(unit)))
	fmt.Println(expr.Trace(unit, expr.Spin).Shape())
	// Output:
	// (12+0i)
	// complex colour matrix(3)
}

func ExamplePoke() {
	m := expr.NewValue(expr.Matrix(2), 1, 2, 3, 4)
	corner := expr.Peek(m, expr.Plain, 1, 0)
	fmt.Println(expr.Eval(expr.Poke(m, corner, expr.Plain, 0, 1)))
	// Output: [1 3 3 4]
}

func ExampleGamma() {
	fmt.Println(expr.GammaX.Times(expr.GammaY).Times(expr.GammaZ).Times(expr.GammaT))
	fmt.Println(expr.Gamma5.Times(expr.GammaX))
	// Output:
	// Gamma5
	// MinusGammaXGamma5
}

func ExampleParam() {
	p := expr.NewParam(2)
	cube := expr.Pow(p, 3)
	fmt.Println(expr.Eval(cube))
	p.Value = 3
	fmt.Println(expr.Eval(cube))
	// Output:
	// 8
	// 27
}

func ExampleDerivative() {
	r := expr.NewSymbol("r", expr.Real)
	u := expr.Scale(4, expr.Sub(expr.Pow(r, -12), expr.Pow(r, -6)))
	force := expr.Neg(expr.Derivative(u, r))
	fmt.Println(expr.Eval(expr.Substitute(force, r, expr.Const(1))))
	// Output: 24
}

func ExampleWhere() {
	g := lattice.Must(lattice.New([]int{5}))
	u, x := lattice.Must(g.NewField(expr.Real)), g.Coordinate(0)
	u.Set(expr.Where(expr.Equal(x, expr.Const(0)), expr.Const(0), expr.Div(expr.Const(12), x)))
	fmt.Println(lattice.ToSlice[float64](u))
	// Output: [0 12 6 4 3]
}

// Each field in a shifted expression follows its own boundary.
func ExampleShift() {
	g := lattice.Must(lattice.New([]int{4}))
	u := lattice.Must(g.NewField(expr.Real, lattice.Fixed(0)))
	lattice.FromSlice(u, []float64{1, 2, 3, 4})
	u.Set(expr.Shift(expr.Add(u, expr.Const(10)), 0, 1))
	fmt.Println(lattice.ToSlice[float64](u))
	// Output: [12 13 14 10]
}

func ExampleStencil() {
	g := lattice.Must(lattice.New([]int{3, 3}))
	u := lattice.Must(g.NewField(expr.Real))
	u.SetAt(expr.Const(1), 1, 1)
	u.Set(expr.Stencil(u,
		expr.Tap{Offset: expr.Offset{1, 1}, Weight: 2},
		expr.Tap{Offset: expr.Offset{0, -1}, Weight: 3}))
	fmt.Println(lattice.ToSlice[float64](u))
	// Output: [2 0 0 0 0 3 0 0 0]
}

func ExampleLaplacian() {
	g := lattice.Must(lattice.New([]int{3, 3}))
	u := lattice.Must(g.NewField(expr.Real))
	u.SetAt(expr.Const(1), 1, 1)
	u.Set(expr.Laplacian(u))
	fmt.Printf("%.0f\n", lattice.SliceSum(u, 0))
	fmt.Println(u.At(1, 1))
	// Output:
	// [1 -2 1]
	// -4
}
