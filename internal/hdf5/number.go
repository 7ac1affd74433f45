package hdf5

import "fmt"

// Number describes how a dataset stores its elements, byte order aside.
type Number struct {
	Complex bool // a compound of two floats named r and i
	Integer bool
	Size    int // bytes in a real number, or in the wider part of a complex one
}

// String gives NumPy's name for the type.
func (n Number) String() string {
	switch {
	case n.Complex:
		return fmt.Sprint("complex", 16*n.Size)
	case n.Integer:
		return fmt.Sprint("int", 8*n.Size)
	}
	return fmt.Sprint("float", 8*n.Size)
}

func (t Type) number() Number {
	if t == Complex64 || t == Complex128 {
		return Number{Complex: true, Size: typeSizes[t] / 2}
	}
	return Number{Integer: t == Int32 || t == Int64, Size: typeSizes[t]}
}

// otherClasses names the values of H5T_class_t that are not read as numbers.
var otherClasses = map[int]string{
	2:             "times",
	stringClass:   "strings",
	4:             "bit fields",
	5:             "opaque bytes",
	compoundClass: "records other than the floats {r, i}",
	7:             "references",
	8:             "booleans or another enumeration",
	9:             "sequences of variable length",
	10:            "arrays as elements",
	11:            "HDF5 2's own complex type in place of the compound {r, i}",
}

// Number describes d's elements. If they are not numbers that Read or
// ReadComplex converts, the error says what they are.
func (d *Dataset) Number() (Number, error) {
	var n Number
	err := do(func(c *calls) {
		typ := c.borrow(lib.dType(d.id), lib.tClose)
		class := c.count(lib.tClass(typ))
		switch class {
		case integerClass, floatClass:
			n = Number{Integer: class == integerClass, Size: int(lib.tBytes(typ))}
		case compoundClass:
			n = c.complexNumber(typ)
		}
		if n.Size == 0 {
			what, known := otherClasses[class]
			if !known {
				what = fmt.Sprintf("elements of class %d", class)
			}
			c.fail(fmt.Errorf("its type is not numeric: it holds %s", what))
		}
	})
	return n, err
}

// complexNumber returns the zero Number for a compound of any other kind.
func (c *calls) complexNumber(compound hid) Number {
	if c.count(lib.tMembers(compound)) != len(partNames) {
		return Number{}
	}
	n := Number{Complex: true}
	for _, name := range partNames {
		index := lib.tIndex(compound, name)
		if index < 0 {
			return Number{}
		}
		part := c.borrow(lib.tMember(compound, uint32(index)), lib.tClose)
		if c.count(lib.tClass(part)) != floatClass {
			return Number{}
		}
		n.Size = max(n.Size, int(lib.tBytes(part)))
	}
	return n
}
