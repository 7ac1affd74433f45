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
		c.attribute(f, path, name, lib.types[Int32], c.list(len(values)), bufferOf(values).data)
	}))
}

// SetFloat is like SetInts for one float64.
func (f *File) SetFloat(path, name string, value float64) error {
	return about(path+" attribute "+name, do(func(c *calls) {
		c.attribute(f, path, name, lib.types[Float64], c.list(1), bufferOf([]float64{value}).data)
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
		c.attribute(f, path, name, text, c.list(len(values)), (*byte)(unsafe.Pointer(unsafe.SliceData(pointers))))
	}))
}

// list returns the space of so many values, which for one is a scalar.
func (c *calls) list(count int) hid {
	if count == 1 {
		return c.borrow(lib.sCreate(scalarSpace), lib.sClose)
	}
	return c.space([]hsize{hsize(count)}, nil)
}

func (c *calls) attribute(f *File, path, name string, typ, space hid, data *byte) {
	object := c.borrow(lib.oOpen(f.id, path, defaults), lib.oClose)
	attribute := c.borrow(lib.aCreate(object, name, typ, space, defaults, defaults), lib.aClose)
	c.check(lib.aWrite(attribute, typ, data))
}

// ErrNoAttribute means that an object has no attribute of the given name.
var ErrNoAttribute = errors.New("it is missing")

// maxAttribute bounds the values that are read from one attribute.
const maxAttribute = 1 << 24

// Int reads an attribute that holds one integer.
func (d *Dataset) Int(name string) (int64, error) {
	value := make([]int64, 1)
	err := do(func(c *calls) {
		a := c.openAttribute(d.id, name)
		if a.class != integerClass || a.count != 1 {
			c.fail(errors.New("it is not one integer"))
		}
		if c.err == nil {
			c.check(lib.aRead(a.id, lib.types[Int64], bufferOf(value).data))
		}
	})
	return value[0], about("attribute "+name, err)
}

// Text reads an attribute that holds one string, of fixed or variable length.
func (d *Dataset) Text(name string) (string, error) {
	var values []string
	err := do(func(c *calls) {
		a := c.openAttribute(d.id, name)
		if a.class != stringClass || a.count != 1 {
			c.fail(errors.New("it is not one string"))
		}
		values = c.strings(a)
	})
	if err != nil {
		return "", about("attribute "+name, err)
	}
	return values[0], nil
}

// Strings reads an attribute of the object at path that holds any number of
// strings.
func (f *File) Strings(path, name string) (values []string, err error) {
	err = do(func(c *calls) {
		a := c.openAttribute(c.borrow(local(c, lib.oOpen, f, path), lib.oClose), name)
		if a.class != stringClass {
			c.fail(errors.New("it is not text"))
		}
		values = c.strings(a)
	})
	return values, about(path+" attribute "+name, err)
}

// Numbers is like Strings for integers or floats.
func (f *File) Numbers(path, name string) (values []float64, err error) {
	err = do(func(c *calls) {
		a := c.openAttribute(c.borrow(local(c, lib.oOpen, f, path), lib.oClose), name)
		if a.class != integerClass && a.class != floatClass {
			c.fail(errors.New("it is not numeric"))
		}
		if c.err == nil && a.count > 0 {
			values = make([]float64, a.count)
			c.check(lib.aRead(a.id, lib.types[Float64], bufferOf(values).data))
		}
	})
	return values, about(path+" attribute "+name, err)
}

// openedAttribute is valid until the end of its run of calls.
type openedAttribute struct {
	id, typ      hid
	class, count int
}

func (c *calls) openAttribute(object hid, name string) (a openedAttribute) {
	if c.count(lib.aExists(object, name)) == 0 {
		c.fail(ErrNoAttribute)
	}
	a.id = c.borrow(lib.aOpen(object, name, defaults), lib.aClose)
	a.typ = c.borrow(lib.aType(a.id), lib.tClose)
	a.class = c.count(lib.tClass(a.typ))
	if a.count = int(lib.sPoints(c.borrow(lib.aSpace(a.id), lib.sClose))); a.count < 0 || a.count > maxAttribute {
		c.fail(fmt.Errorf("it has %d values", a.count))
	}
	return a
}

func (c *calls) strings(a openedAttribute) []string {
	if c.err != nil || a.count == 0 {
		return nil
	}
	values := make([]string, a.count)
	if c.count(lib.tVariable(a.typ)) > 0 {
		texts := make([]*byte, a.count)
		c.check(lib.aRead(a.id, a.typ, (*byte)(unsafe.Pointer(&texts[0]))))
		for i, text := range texts {
			values[i] = goString(text)
			c.check(lib.free(text))
		}
		return values
	}
	// A string that fills its width has no terminator.
	width := int(lib.tBytes(a.typ))
	text := make([]byte, a.count*width+1)
	c.check(lib.aRead(a.id, a.typ, &text[0]))
	for i := range values {
		values[i], _, _ = strings.Cut(string(text[i*width:][:width]), "\x00")
	}
	return values
}
