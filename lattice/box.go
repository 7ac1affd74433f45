package lattice

import (
	"errors"
	"fmt"
	"math"

	"github.com/weft-hpc/weft/lattice/internal/cell"
)

// Box is a region of space. Without Tilt it is Lo <= x < Hi on each axis.
type Box struct {
	Lo, Hi [3]float64
	// Tilt is xy, xz and yz, as in LAMMPS. The edges from Lo are then (lx, 0, 0),
	// (xy, ly, 0) and (xz, yz, lz), where l is Hi - Lo.
	Tilt [3]float64
	// Open marks the axes that are not periodic. Particles must stay from Lo to Hi
	// on these, and no edge may lean along one.
	Open [3]bool
	// Flat says that the particles lie in one plane of z, which is then open.
	Flat bool
}

// maxTilt bounds a tilt, in lengths of the axis that it leans along.
const maxTilt = 1000

// Check returns what is wrong with the box, if anything.
func (b Box) Check() error {
	for axis, lo := range b.Lo {
		if hi := b.Hi[axis]; !(-cell.Limit < lo && lo < hi && hi < cell.Limit) {
			return fmt.Errorf("the box runs from %g to %g in %c: it must have a positive length and lie within ±%g", lo, hi, "xyz"[axis], cell.Limit)
		}
	}
	for i, name := range []string{"xy", "xz", "yz"} {
		switch along := i / 2; {
		case !(math.Abs(b.Tilt[i]) <= maxTilt*b.Edges()[along]):
			return fmt.Errorf("the tilt %s is %g: it must be within %d times the box's length in %c", name, b.Tilt[i], maxTilt, name[0])
		case b.Tilt[i] != 0 && b.Open[along]:
			return fmt.Errorf("the tilt %s is %g, so %c must be periodic: faces that are not periodic must be upright", name, b.Tilt[i], name[0])
		case b.Tilt[i] != 0 && b.Flat && i > 0:
			return errors.New("a two-dimensional box can have no tilt but xy")
		}
	}
	return nil
}

// Dimensions returns 2 for a flat box, and otherwise 3.
func (b Box) Dimensions() int {
	if b.Flat {
		return 2
	}
	return 3
}

// Edges returns Hi - Lo.
func (b Box) Edges() [3]float64 {
	return [3]float64{b.Hi[0] - b.Lo[0], b.Hi[1] - b.Lo[1], b.Hi[2] - b.Lo[2]}
}

// Volume returns the volume, or the area of a flat box.
func (b Box) Volume() float64 {
	l := b.Edges()
	if b.Flat {
		return l[0] * l[1]
	}
	return l[0] * l[1] * l[2]
}
