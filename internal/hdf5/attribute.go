package hdf5

import (
	"fmt"
	"runtime"
	"strings"
	"unsafe"
)

// SetInts adds an attribute to the object at path: a scalar for one value, a
// list for more.
func (f *File) SetInts(path, name string, values ...int32) error {
	return about(path+" attribute "+name, do(func(c *calls) {
		c.attribute(f, path, name, lib.types[Int32], len(values), bufferOf(values).data)
	}))
}

// SetStrings is like SetInts for variable-length UTF-8 strings.
func (f *File) SetStrings(path, name string, values ...string) error {
	var pins runtime.Pinner
	defer pins.Unpin()
	pointers := make([]*byte, len(values))
	for i, v := range values {
		if strings.ContainsRune(v, 0) {
			return fmt.Errorf("%s attribute %s: HDF5 cannot store the zero byte in %q", path, name, v)
		}
		pointers[i] = &append([]byte(v), 0)[0]
		pins.Pin(pointers[i])
	}
	return about(path+" attribute "+name, do(func(c *calls) {
		text := c.borrow(lib.tCopy(lib.cString), lib.tClose)
		c.check(lib.tSize(text, variableWidth))
		c.check(lib.tCharset(text, utf8))
		c.attribute(f, path, name, text, len(values), (*byte)(unsafe.Pointer(unsafe.SliceData(pointers))))
	}))
}

func (c *calls) attribute(f *File, path, name string, typ hid, count int, data *byte) {
	var space hid
	if count == 1 {
		space = c.borrow(lib.sCreate(scalarSpace), lib.sClose)
	} else {
		space = c.space([]hsize{hsize(count)}, nil)
	}
	object := c.borrow(lib.oOpen(f.id, path, defaults), lib.oClose)
	attribute := c.borrow(lib.aCreate(object, name, typ, space, defaults, defaults), lib.aClose)
	c.check(lib.aWrite(attribute, typ, data))
}
