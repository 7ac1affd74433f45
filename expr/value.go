package expr

import "fmt"

// Value is a tensor of numbers, such as a field's at one site, or its sum. In an
// expression it is a constant.
type Value struct {
	Shape Shape
	// Data has the real components, in the order that [Shape] describes.
	Data []float64
}

// NewValue returns a value with the given real components, or zero if there are
// none.
func NewValue(shape Shape, components ...float64) Value {
	if len(components) != 0 && len(components) != shape.Size() {
		fail("a %v has %d real components, not %d", shape, shape.Size(), len(components))
	}
	v := Value{shape, make([]float64, shape.Size())}
	copy(v.Data, components)
	return v
}

// Tensor implements [Expr].
func (v Value) Tensor() Tensor {
	return assemble(v.Shape, func(i int) *node { return number(v.Data[i]) })
}

// Complex returns the number at the given indices, outermost first. A scalar
// takes none.
func (v Value) Complex(at ...int) complex128 {
	dims, flat := v.Shape.Dims(), 0
	for i, n := range dims {
		if len(at) != len(dims) || at[i] < 0 || at[i] >= n {
			fail("a %v has no element %v", v.Shape, append([]int{}, at...))
		}
		flat = flat*n + at[i]
	}
	if len(at) != len(dims) {
		fail("a %v has no index", v.Shape)
	}
	return v.number(flat)
}

// Real returns the real part of the number at the given indices.
func (v Value) Real(at ...int) float64 { return real(v.Complex(at...)) }

func (v Value) number(i int) complex128 {
	if v.Shape.complex {
		return complex(v.Data[2*i], v.Data[2*i+1])
	}
	return complex(v.Data[i], 0)
}

// Format prints a scalar as a number, and a tensor as a flat list of numbers.
func (v Value) Format(f fmt.State, verb rune) {
	format, numbers := fmt.FormatString(f, verb), make([]complex128, v.Shape.Len())
	for i := range numbers {
		numbers[i] = v.number(i)
	}
	switch {
	case v.Shape == Real:
		fmt.Fprintf(f, format, v.Data[0])
	case v.Shape == Complex:
		fmt.Fprintf(f, format, numbers[0])
	case v.Shape.complex:
		fmt.Fprintf(f, format, numbers)
	default:
		fmt.Fprintf(f, format, v.Data)
	}
}

// Eval returns the value of an expression that depends on no symbol or field.
func Eval(e Expr) Value {
	if reads := Reads(e); len(reads) > 0 {
		fail("the value depends on %v", reads[0].Symbol)
	}
	t, value := e.Tensor(), walk((*node).compute)
	v := NewValue(t.shape)
	for i := range v.Data {
		v.Data[i] = value(t.part(i))
	}
	return v
}
