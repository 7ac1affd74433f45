package expr

import (
	"math"
	"strings"
)

// builtin is a function that a formula may call.
type builtin struct {
	least, most int // arguments
	apply       func(args []Expr) Tensor
}

func ofOne(f func(Expr) Tensor) builtin {
	return builtin{1, 1, func(args []Expr) Tensor { return f(args[0]) }}
}

func ofTwo(f func(x, y Expr) Tensor) builtin {
	return builtin{2, 2, func(args []Expr) Tensor { return f(args[0], args[1]) }}
}

// wholes returns arguments that must be whole numbers.
func wholes(args []Expr) []int {
	var list []int
	for _, arg := range args {
		n := mustBeReal(arg, "an axis, a distance or an index")
		if n.op != opNumber || n.value != math.Trunc(n.value) || math.Abs(n.value) > maxOffset {
			fail("an axis, a distance or an index must be a fixed whole number")
		}
		list = append(list, int(n.value))
	}
	return list
}

// builtins has the functions by their names in lower case, Grid's among them.
var builtins = func() map[string]builtin {
	table := map[string]builtin{}
	define := func(names string, f builtin) {
		for name := range strings.FieldsSeq(names) {
			table[name] = f
		}
	}
	for names, f := range map[string]func(Expr) Tensor{
		"sqrt": Sqrt, "exp": Exp, "log ln": Log, "sin": Sin, "cos": Cos, "tanh": Tanh, "abs": Abs, "floor": Floor,
		"re real": Re, "im imag": Im, "conj conjugate": Conj, "adj": Adj, "localnorm2": Norm2,
		"laplacian": Laplacian, "neighbours neighbors": Neighbours,
		"tr trace":  func(x Expr) Tensor { return Trace(x) },
		"transpose": func(x Expr) Tensor { return Transpose(x) },
		"timesi":    func(x Expr) Tensor { return Mul(I, x) },
	} {
		define(names, ofOne(f))
	}
	for names, f := range map[string]func(x, y Expr) Tensor{
		"pow": raise, "min": Min, "max": Max, "mod": Mod, "atan2": Atan2,
		"dot": Dot, "inner localinnerproduct": Inner, "outer outerproduct": Outer,
	} {
		define(names, ofTwo(f))
	}
	define("where", builtin{3, 3, func(args []Expr) Tensor { return Where(args[0], args[1], args[2]) }})
	define("shift cshift", builtin{3, 3, func(args []Expr) Tensor { by := wholes(args[1:]); return Shift(args[0], by[0], by[1]) }})
	define("at", builtin{2, 1 + MaxDimensions, func(args []Expr) Tensor { return At(args[0], wholes(args[1:])...) }})
	for suffix, k := range map[string]Index{"lorentz": Lorentz, "spin": Spin, "colour": Colour, "color": Colour, "": Plain} {
		define("peek"+suffix, builtin{2, 3, func(args []Expr) Tensor { return Peek(args[0], k, wholes(args[1:])...) }})
		define("poke"+suffix, builtin{3, 4, func(args []Expr) Tensor { return Poke(args[0], args[1], k, wholes(args[2:])...) }})
		if k != Plain {
			define("trace"+suffix, ofOne(func(x Expr) Tensor { return Trace(x, k) }))
			define("transpose"+suffix, ofOne(func(x Expr) Tensor { return Transpose(x, k) }))
		}
	}
	return table
}()

func lookUp(name string) builtin {
	f, ok := builtins[strings.ToLower(name)]
	if !ok {
		fail("there is no function %q (if you mean a product, write a *)", name)
	}
	return f
}
