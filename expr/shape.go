package expr

import (
	"fmt"
	"strings"
)

// Index is a kind of tensor index. Products pair up indices of the same kind.
type Index uint8

// The kinds of index, outermost first.
const (
	// Batch numbers copies that are mostly treated alike, such as the slices of a fifth
	// dimension or several right-hand sides. A line that treats all alike is compiled once.
	Batch Index = iota
	Lorentz
	Spin
	Colour
	Plain // that of an ordinary vector or matrix
	indices
)

func (k Index) String() string { return [...]string{"batch", "lorentz", "spin", "colour", "plain"}[k] }

// level is what a shape has of one kind of index: none, a vector or a matrix.
type level struct{ rank, n int }

func (l level) size() int { return [...]int{1, l.n, l.n * l.n}[l.rank] }

// Shape is the tensor structure of a value. Shapes can be compared with ==.
//
// Components are in row-major order over batch, Lorentz, spin, colour and plain
// indices, with the imaginary part of each after its real part.
type Shape struct {
	complex bool
	levels  [indices]level
}

// MaxSize bounds the real numbers in a shape.
const MaxSize = 1 << 14

// The shapes of numbers, and those of lattice QCD.
var (
	Real    = Shape{}
	Complex = Shape{complex: true}

	ColourVector        = Complex.Vector(Colour, 3)
	ColourMatrix        = Complex.Matrix(Colour, 3)
	SpinMatrix          = Complex.Matrix(Spin, 4)
	SpinColourVector    = ColourVector.Vector(Spin, 4)    // a fermion
	SpinColourMatrix    = ColourMatrix.Matrix(Spin, 4)    // a propagator
	LorentzColourMatrix = ColourMatrix.Vector(Lorentz, 4) // a gauge field
)

// Vector returns the shape of a plain vector of n real numbers.
func Vector(n int) Shape { return Real.Vector(Plain, n) }

// Matrix returns the shape of a plain n by n matrix of real numbers.
func Matrix(n int) Shape { return Real.Matrix(Plain, n) }

// Vector returns s with one index of a kind that it lacks.
func (s Shape) Vector(k Index, n int) Shape { return s.with(k, level{1, n}) }

// Matrix returns s with a row and a column index of a kind that it lacks.
func (s Shape) Matrix(k Index, n int) Shape { return s.with(k, level{2, n}) }

func (s Shape) with(k Index, l level) Shape {
	if s.levels[k].rank != 0 || l.n < 1 || l.n > MaxSize || s.Size()*l.size() > MaxSize {
		fail("cannot give a %v a %v index of size %d: a shape has each kind once, and 1 to %d numbers", s, k, l.n, MaxSize)
	}
	s.levels[k] = l
	return s
}

// Copies returns the size of the shape's Batch vector, or 1 if it has none.
func (s Shape) Copies() int {
	if s.levels[Batch].rank == 1 {
		return s.levels[Batch].n
	}
	return 1
}

// IsComplex reports whether the shape's numbers are complex.
func (s Shape) IsComplex() bool { return s.complex }

// IsScalar reports whether the shape has no index.
func (s Shape) IsScalar() bool { return s.levels == Real.levels }

// Dims returns the size of each index, outermost first.
func (s Shape) Dims() []int {
	var dims []int
	for _, l := range s.levels {
		for range l.rank {
			dims = append(dims, l.n)
		}
	}
	return dims
}

// Len returns how many numbers, real or complex, a value has.
func (s Shape) Len() int {
	n := 1
	for _, l := range s.levels {
		n *= l.size()
	}
	return n
}

// Size returns how many real numbers a value has.
func (s Shape) Size() int {
	if s.complex {
		return 2 * s.Len()
	}
	return s.Len()
}

// String returns a text such as "complex spin vector(4) colour vector(3)".
func (s Shape) String() string {
	words := []string{"real"}
	if s.complex {
		words[0] = "complex"
	}
	for k, l := range s.levels {
		if l.rank > 0 && Index(k) != Plain {
			words = append(words, Index(k).String())
		}
		if l.rank > 0 {
			words = append(words, fmt.Sprintf("%s(%d)", [...]string{1: "vector", 2: "matrix"}[l.rank], l.n))
		}
	}
	return strings.Join(words, " ")
}

// ShapeError is the panic of an operation on values that do not fit it.
type ShapeError string

func (e ShapeError) Error() string { return "expr: " + string(e) }

func fail(format string, args ...any) { panic(ShapeError(fmt.Sprintf(format, args...))) }
