package cell

import (
	"encoding/binary"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/simd"
)

// Noise is the source of a symbol whose components are random, and uniform in (0, 1).
type Noise struct {
	// The generator takes the bits of these, not their values.
	Label      *expr.Symbol
	Seed, Draw *expr.Param
}

// Dimensions implements [expr.Source].
func (*Noise) Dimensions() int { return 0 }

// uniform returns a component. One block of the generator gives four of 32 bits.
func (n *Noise) uniform(b *simd.Builder, l *expr.Lowerer, label simd.Vec, c int) simd.Vec {
	word := func(bits uint64) simd.Vec { return b.Bits(simd.F64, binary.LittleEndian.AppendUint64(nil, bits)) }
	bits := simd.Threefry([2]simd.Vec{l.LowerReal(n.Seed, nil), word(uint64(c / 4))}, [2]simd.Vec{label, l.LowerReal(n.Draw, nil)})[c/2%2]
	if c%2 == 1 {
		bits = bits.ShiftLeft(32)
	}
	return bits.AndNot(word(1<<32 - 1)).Or(word(1 << 31)).Unit()
}
