package arrayfile

import (
	"fmt"
	"slices"
	"unsafe"
)

// Float is the precision of a field.
type Float interface{ float32 | float64 }

// Array describes a field as its file holds it.
type Array struct {
	Dims    []int // the grid's extents, then the tensor's; row-major
	Complex bool
	Shape   string // the tensor shape in words, e.g. "complex spin vector(4) colour vector(3)"
	Sites   string // "all", "even" or "odd"
}

const pieceBytes = 64 << 20

func (a Array) check() error {
	if len(a.Dims) == 0 || slices.Min(a.Dims) < 1 {
		return fmt.Errorf("arrayfile: the extents %v are not one or more positive numbers", a.Dims)
	}
	if a.Sites != "all" && a.Sites != "even" && a.Sites != "odd" {
		return fmt.Errorf("arrayfile: the sites %q are not all, even or odd", a.Sites)
	}
	return nil
}

// rowLength is the number of floats in one index of Dims[0].
func (a Array) rowLength() int {
	n := 1
	if a.Complex {
		n = 2
	}
	for _, extent := range a.Dims[1:] {
		n *= extent
	}
	return n
}

// pieceRows is the number of rows in a piece of at most limit bytes, or 1.
func (a Array) pieceRows(floatSize, limit int) int {
	return min(max(limit/floatSize/a.rowLength(), 1), a.Dims[0])
}

func sizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }
