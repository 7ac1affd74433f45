package hdf5

import "unsafe"

// Type is the type of the numbers in a dataset.
type Type uint8

// The types, in the machine's byte order.
const (
	Int32 Type = iota
	Int64
	Float32
	Float64
	Complex64  // the compound {r, i} of Float32, as h5py has it
	Complex128 // likewise of Float64

	// These serve only the arrays of a plain file.
	unsigned32
	unsigned64
	reIm // the compound {re, im} of Float64
)

var typeSizes = [...]int{Int32: 4, Int64: 8, Float32: 4, Float64: 8, Complex64: 8, Complex128: 16, unsigned32: 4, unsigned64: 8, reIm: 16}

// Element is a number, or a triple that stands for three numbers in a row.
type Element interface {
	int32 | int64 | float32 | float64 | [3]int32 | [3]float32 | [3]float64
}

// TypeOf returns the type of the numbers in T, and how many T holds.
func TypeOf[T Element]() (t Type, count int) {
	var zero T
	switch any(zero).(type) {
	case int32, [3]int32:
		t = Int32
	case int64:
		t = Int64
	case float32, [3]float32:
		t = Float32
	default:
		t = Float64
	}
	return t, int(unsafe.Sizeof(zero)) / typeSizes[t]
}

// buffer is a slice of elements as the library sees it.
type buffer struct {
	typ     Type
	numbers int
	data    *byte
}

func bufferOf[T Element](s []T) buffer {
	t, count := TypeOf[T]()
	return buffer{t, count * len(s), (*byte)(unsafe.Pointer(unsafe.SliceData(s)))}
}
