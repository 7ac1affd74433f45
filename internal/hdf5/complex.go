package hdf5

import "fmt"

// partNames are h5py's names for the members of a complex number.
var partNames = [2]string{"r", "i"}

// complexOf maps the type of the parts to that of the pair.
var complexOf = map[Type]Type{Float32: Complex64, Float64: Complex128}

// defineComplex makes the compound types, which last as long as the process.
func defineComplex() error {
	var c calls
	define := func(pair, part Type, names [2]string) {
		lib.types[pair] = c.keep(lib.tCreate(compoundClass, uintptr(typeSizes[pair])))
		for i, name := range names {
			c.check(lib.tInsert(lib.types[pair], name, uintptr(i*typeSizes[part]), lib.types[part]))
		}
	}
	for part, pair := range complexOf {
		define(pair, part, partNames)
	}
	define(reIm, Float64, [2]string{"re", "im"})
	return c.err
}

// ComplexOf returns the type of a complex number whose parts are T.
func ComplexOf[T float32 | float64]() Type {
	part, _ := TypeOf[T]()
	return complexOf[part]
}

// WriteComplex is Write for a complex dataset. Each real part in src is
// followed by its imaginary part.
func WriteComplex[T float32 | float64](d *Dataset, first int, src []T) error {
	return d.transferPairs(lib.dWrite, first, bufferOf(src))
}

// ReadComplex is Read for a complex dataset, with dst laid out as for
// WriteComplex.
func ReadComplex[T float32 | float64](dst []T, d *Dataset, first int) error {
	return d.transferPairs(lib.dRead, first, bufferOf(dst))
}

func (d *Dataset) transferPairs(move transfer, first int, parts buffer) error {
	if parts.numbers%2 != 0 {
		return fmt.Errorf("hdf5: %d parts are not whole complex numbers", parts.numbers)
	}
	return d.transfer(move, first, buffer{complexOf[parts.typ], parts.numbers / 2, parts.data})
}
