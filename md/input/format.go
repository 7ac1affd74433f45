package input

import (
	"fmt"
	"slices"
)

// Format is a kind of file.
type Format uint8

// The formats.
const (
	// Auto is whichever the content shows.
	Auto Format = iota
	// Data is a LAMMPS data file.
	Data
	// XYZ is extended XYZ.
	XYZ
	// H5MD is a trajectory in HDF5.
	H5MD
)

var formatNames = [...]string{Auto: "auto", Data: "data", XYZ: "xyz", H5MD: "h5md"}

func (f Format) String() string {
	if int(f) >= len(formatNames) {
		return fmt.Sprintf("Format(%d)", f)
	}
	return formatNames[f]
}

// ParseFormat returns the format whose String is name.
func ParseFormat(name string) (Format, error) {
	if i := slices.Index(formatNames[:], name); i >= 0 {
		return Format(i), nil
	}
	return 0, fmt.Errorf("the format %q is not known: use auto, data, xyz or h5md", name)
}
