package bench

import (
	"fmt"
	"math"

	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/simd"
)

// Precision is that of a case. For molecular dynamics, Single means mixed.
type Precision uint8

// The precisions.
const (
	Single Precision = iota
	Double
)

func (p Precision) String() string { return [...]string{"single", "double"}[p] }

// MarshalText returns the name.
func (p Precision) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

func (p Precision) field() lattice.Precision {
	return [...]lattice.Precision{Single: lattice.Single, Double: lattice.Double}[p]
}

func (p Precision) lane() simd.Type { return [...]simd.Type{simd.F32, simd.F64}[p] }

// bytes returns the size of a real number.
func (p Precision) bytes() float64 { return float64(p.lane().Size()) }

// near returns an error unless two results agree to the rounding of a precision.
func (p Precision) near(what string, got, want float64) error {
	return within(what, got, want, [...]float64{Single: 1e-4, Double: 1e-11}[p]*max(1, math.Abs(want)))
}

func within(what string, got, want, tolerance float64) error {
	if !(math.Abs(got-want) < tolerance) {
		return fmt.Errorf("%s is %v, not %v", what, got, want)
	}
	return nil
}
