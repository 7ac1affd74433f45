package lattice

import (
	"fmt"
	"math/cmplx"

	"github.com/weft-hpc/weft/lattice/internal/mesh"
	"github.com/weft-hpc/weft/simd"
)

// FieldOption is a [Precision], a [Parity] or a [Boundary]. A later option
// overrides an earlier one.
type FieldOption interface {
	apply(*fieldSettings) error
}

type fieldSettings struct {
	format     mesh.Format
	boundaries []mesh.Boundary
}

// Precision is that of a field or a computation.
type Precision uint8

// The precisions.
const (
	// Double is float64 throughout.
	Double Precision = iota
	// Mixed, for a pair stencil, has pair terms in float32, and fields and energy
	// sums in float64.
	Mixed
	// Single, for a field, is float32. Sums are still float64.
	Single
)

func (p Precision) String() string { return [...]string{"double", "mixed", "single"}[p] }

func (p Precision) element() simd.Type {
	if p == Double {
		return simd.F64
	}
	return simd.F32
}

func (p Precision) apply(s *fieldSettings) error {
	if p == Mixed {
		return fmt.Errorf("a field is %v or %v, not %v", Single, Double, p)
	}
	s.format.Type = p.element()
	return nil
}

// Parity is a colour of the red-black checkerboard. As an option it makes a half
// field, which stores only those sites.
type Parity mesh.Sites

// A site is even or odd as the sum of its coordinates is.
const (
	Both = Parity(mesh.All)
	Even = Parity(mesh.Even)
	Odd  = Parity(mesh.Odd)
)

func (p Parity) String() string { return mesh.Sites(p).String() }

func (p Parity) apply(s *fieldSettings) error {
	s.format.Sites = mesh.Sites(p)
	return nil
}

// Boundary says what a shift finds beyond the grid's edge. As an option it holds
// on every axis, unless [Boundary.Along] names some.
type Boundary struct {
	edge mesh.Boundary
	axes []int
}

// The boundaries that take no number.
var (
	// Periodic is the default: u(x+L) = u(x).
	Periodic = Phase(1)
	// Antiperiodic has u(x+L) = -u(x).
	Antiperiodic = Phase(-1)
	// ZeroGradient mirrors the field in the grid's faces: u(-1) = u(0), and
	// u(-2) = u(1).
	ZeroGradient = Boundary{edge: mesh.Boundary{Edge: mesh.Mirror}}
)

// Phase has u(x+L) = z u(x).
func Phase(z complex128) Boundary { return Boundary{edge: mesh.Boundary{Edge: mesh.Wrap, Phase: z}} }

// Twisted has u(x+L) = exp(i angle) u(x).
func Twisted(angle float64) Boundary { return Phase(cmplx.Rect(1, angle)) }

// Fixed has every number of the field equal to value outside the grid.
func Fixed(value float64) Boundary { return FixedEnds(value, value) }

// FixedEnds is Fixed with one value before coordinate 0 and another after the
// last. Beyond a corner, the first fixed axis decides.
func FixedEnds(low, high float64) Boundary {
	return Boundary{edge: mesh.Boundary{Edge: mesh.Fixed, Low: low, High: high}}
}

// Along returns the boundary for the given axes only.
func (b Boundary) Along(axes ...int) Boundary { return Boundary{b.edge, append([]int{}, axes...)} }

func (b Boundary) apply(s *fieldSettings) error {
	e := b.edge
	switch all := e.Phase + complex(e.Low, e.High); {
	case cmplx.IsNaN(all) || cmplx.IsInf(all) || e.Edge == mesh.Wrap && e.Phase == 0:
		return fmt.Errorf("a boundary needs finite numbers, and a phase other than 0")
	case imag(e.Phase) != 0 && !s.format.Complex:
		return fmt.Errorf("a real field cannot have the boundary phase %v", e.Phase)
	}
	for axis := 0; b.axes == nil && axis < len(s.boundaries); axis++ {
		s.boundaries[axis] = e
	}
	for _, axis := range b.axes {
		if axis < 0 || axis >= len(s.boundaries) {
			return fmt.Errorf("a grid of %d directions has no axis %d for a boundary", len(s.boundaries), axis)
		}
		s.boundaries[axis] = e
	}
	return nil
}

// checkerboard returns why the sites have no consistent colours, if they do not.
func (s *fieldSettings) checkerboard(extents []int) error {
	for axis, b := range s.boundaries {
		if b.Edge == mesh.Wrap && extents[axis]%2 != 0 {
			return fmt.Errorf("red-black has no meaning on axis %d, which is periodic with the odd extent %d", axis, extents[axis])
		}
		if b.Edge == mesh.Mirror && s.format.Sites != mesh.All {
			return fmt.Errorf("a half field cannot have zero gradient on axis %d, since the mirror changes a site's colour: use On with a whole field", axis)
		}
	}
	return nil
}
