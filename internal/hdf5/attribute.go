package hdf5

import (
	"errors"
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

// ErrNoAttribute means that a dataset has no attribute of the given name.
var ErrNoAttribute = errors.New("it is missing")

// Int reads an attribute that holds one integer.
func (d *Dataset) Int(name string) (int64, error) {
	value := make([]int64, 1)
	err := do(func(c *calls) {
		if attribute, _ := c.single(d, name, integerClass, "integer"); c.err == nil {
			c.check(lib.aRead(attribute, lib.types[Int64], bufferOf(value).data))
		}
	})
	return value[0], about("attribute "+name, err)
}

// Text reads an attribute that holds one string, of fixed or variable length.
func (d *Dataset) Text(name string) (string, error) {
	var value string
	err := do(func(c *calls) {
		attribute, typ := c.single(d, name, stringClass, "string")
		if c.err != nil {
			return
		}
		if c.count(lib.tVariable(typ)) > 0 {
			var text *byte
			c.check(lib.aRead(attribute, typ, (*byte)(unsafe.Pointer(&text))))
			value = goString(text)
			c.check(lib.free(text))
			return
		}
		// A string that fills its width has no terminator of its own.
		text := make([]byte, lib.tBytes(typ)+1)
		c.check(lib.aRead(attribute, typ, &text[0]))
		value = goString(&text[0])
	})
	return value, about("attribute "+name, err)
}

// single opens an attribute that must hold one value of the class.
func (c *calls) single(d *Dataset, name string, class int, noun string) (attribute, typ hid) {
	if c.count(lib.aExists(d.id, name)) == 0 {
		c.fail(ErrNoAttribute)
	}
	attribute = c.borrow(lib.aOpen(d.id, name, defaults), lib.aClose)
	typ = c.borrow(lib.aType(attribute), lib.tClose)
	if c.count(lib.tClass(typ)) != class || lib.sPoints(c.borrow(lib.aSpace(attribute), lib.sClose)) != 1 {
		c.fail(errors.New("it is not one " + noun))
	}
	return attribute, typ
}
