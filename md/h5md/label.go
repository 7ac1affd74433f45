package h5md

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/internal/hdf5"
)

const formatVersion = 1

// Weft's attributes of the root group.
const (
	formatAttribute    = "weft_format"
	runAttribute       = "weft_run"
	unitsAttribute     = "weft_units"
	dimensionAttribute = "weft_dimension"
)

// label is what Weft's own attributes say about a file.
type label struct {
	run       string
	units     Units
	dimension int
}

func (b *builder) label(h *Header) {
	b.ints("/", formatAttribute, formatVersion)
	b.strings("/", runAttribute, h.Run)
	b.strings("/", unitsAttribute, unitSystems[h.Units].name)
	b.strings("/", "weft_units_note", unitSystems[h.Units].note)
	b.ints("/", dimensionAttribute, int32(h.dimension()))
}

// readLabel returns nil for another program's file.
func readLabel(f *hdf5.File) (*label, error) {
	format, err := one(f.Numbers("/", formatAttribute))
	if errors.Is(err, hdf5.ErrNoAttribute) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if format != formatVersion {
		return nil, fmt.Errorf("it has format version %v, and this Weft reads only %d", format, formatVersion)
	}
	run, err := one(f.Strings("/", runAttribute))
	if err != nil {
		return nil, err
	}
	name, err := one(f.Strings("/", unitsAttribute))
	if err != nil {
		return nil, err
	}
	units := slices.IndexFunc(unitSystems[:], func(u unitSystem) bool { return u.name == name })
	if units < 0 {
		return nil, fmt.Errorf("it has the unknown units %q", name)
	}
	dimension, err := one(f.Numbers("/", dimensionAttribute))
	if err != nil {
		return nil, err
	}
	return &label{run, Units(units), int(dimension)}, nil
}

// one returns the only value of an attribute.
func one[T string | float64](values []T, err error) (value T, _ error) {
	if err != nil {
		return value, err
	}
	if len(values) != 1 {
		return value, fmt.Errorf("an attribute holds %v in place of one value", values)
	}
	return values[0], nil
}
