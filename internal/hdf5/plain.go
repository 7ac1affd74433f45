package hdf5

import (
	"fmt"
	"os"
	"unsafe"
)

// CreatePlain is [Create] in the library's default format, which every reader
// knows. It suits a file that is written once, in another program's layout.
func CreatePlain(path string) (*File, error) {
	f := new(File)
	if err := do(func(c *calls) { f.id = c.keep(lib.fCreate(path, exclusive, defaults, c.unlockedAccess())) }); err != nil {
		return nil, err
	}
	f.info, _ = os.Stat(path)
	return f, nil
}

// Plain is a number in a plain file. A complex one is the compound {re, im}.
type Plain interface {
	int32 | uint32 | uint64 | float64 | complex128
}

func plainBuffer[T Plain](values []T) buffer {
	b := buffer{reIm, len(values), (*byte)(unsafe.Pointer(unsafe.SliceData(values)))}
	switch any(values).(type) {
	case []int32:
		b.typ = Int32
	case []uint32:
		b.typ = unsigned32
	case []uint64:
		b.typ = unsigned64
	case []float64:
		b.typ = Float64
	}
	return b
}

// SetArray adds an attribute of one dimension, even for one value.
func SetArray[T Plain](f *File, path, name string, values ...T) error {
	b := plainBuffer(values)
	return about(path+" attribute "+name, do(func(c *calls) {
		c.attribute(f, path, name, lib.types[b.typ], c.space([]hsize{hsize(b.numbers)}, nil), b.data)
	}))
}

// SetFixedString adds an attribute that is an array of one ASCII string, with no
// room for a terminator. The string must not be empty.
func (f *File) SetFixedString(path, name, value string) error {
	return about(path+" attribute "+name, do(func(c *calls) {
		text := c.borrow(lib.tCopy(lib.cString), lib.tClose)
		c.check(lib.tSize(text, uintptr(len(value))))
		if c.err == nil {
			c.attribute(f, path, name, text, c.space([]hsize{1}, nil), unsafe.StringData(value))
		}
	}))
}

// WriteArray adds a dataset of one chunk, with a Fletcher-32 checksum.
func WriteArray[T Plain](f *File, path string, shape []int, values []T) error {
	b := plainBuffer(values)
	if b.numbers != product(shape) {
		return fmt.Errorf("%s: %d numbers are not an array of shape %v", path, b.numbers, shape)
	}
	return about(path, do(func(c *calls) {
		options := c.creation(lib.datasetCreation)
		c.check(lib.pChunk(options, int32(len(shape)), sizes(shape)))
		c.check(lib.pFletcher(options))
		space := c.space(sizes(shape), nil)
		set := c.borrow(lib.dCreate(f.id, lib.types[b.typ], space, options, defaults), lib.dClose)
		c.check(lib.oLink(set, f.id, path, defaults, defaults))
		c.check(lib.dWrite(set, lib.types[b.typ], space, space, defaults, b.data))
	}))
}

// ReadArray returns the whole of a dataset.
func ReadArray[T Plain](f *File, path string) ([]T, error) {
	d, err := f.Dataset(path)
	if err != nil {
		return nil, err
	}
	values := make([]T, product(d.shape))
	return values, about(path, d.transferBlock(lib.dRead, make([]hsize, len(d.shape)), sizes(d.shape), plainBuffer(values)))
}
