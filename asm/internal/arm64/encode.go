package arm64

import (
	"encoding/binary"
	"math/bits"

	"github.com/weft-hpc/weft/asm/internal/mach"
)

// scratch is X16, which holds addresses that do not fit an instruction.
const scratch = 16

func word(code []byte, w uint32) []byte { return binary.LittleEndian.AppendUint32(code, w) }

// number returns an operand's register number, and 0 if it has none.
func number(in *mach.Inst, o mach.Operand) uint32 { return uint32(max(0, in.Regs[o].Number())) }

// plain is an instruction with Dst in Rd, A in Rn and B in Rm. A tied one has B
// in Rn and C in Rm. Any immediate is part of the word.
type plain uint32

// Append implements [mach.Opcode].
func (op plain) Append(code []byte, in *mach.Inst) []byte {
	n, m := number(in, mach.A), number(in, mach.B)
	if in.Tied {
		n, m = m, number(in, mach.C)
	}
	return word(code, uint32(op)|m<<16|n<<5|number(in, mach.Dst))
}

// twice is an instruction with Dst in Rd, and A in both Rn and Rm.
type twice uint32

// Append implements [mach.Opcode].
func (op twice) Append(code []byte, in *mach.Inst) []byte {
	return word(code, uint32(op)|number(in, mach.A)<<16|number(in, mach.A)<<5|number(in, mach.Dst))
}

// access is a load into Dst or a store of A, at Base + Disp.
type access struct {
	word uint32
	// size is the unit of the word's unsigned offset, or 0 if it takes none.
	size int32
}

// Append implements [mach.Opcode].
func (op access) Append(code []byte, in *mach.Inst) []byte {
	w, base, disp := op.word|number(in, mach.Dst)|number(in, mach.A), number(in, mach.Base), in.Disp
	switch {
	case disp == 0:
	case op.size != 0 && disp > 0 && disp%op.size == 0 && disp/op.size < 1<<12:
		w |= uint32(disp/op.size) << 10
	case op.size != 0 && -256 <= disp && disp < 256:
		w = w&^(1<<24) | uint32(disp)&0x1FF<<12 // LDUR or STUR
	case 0 < disp && disp < 1<<12:
		code = word(code, addImmediate|uint32(disp)<<10|base<<5|scratch)
		base = scratch
	default:
		code = word(code, 0x52800000|uint32(disp)&0xFFFF<<5|scratch) // MOVZ W16
		code = word(code, 0x72A00000|uint32(disp)>>16<<5|scratch)    // MOVK W16, LSL 16
		code = word(code, 0x8B20C000|scratch<<16|base<<5|scratch)    // ADD X16, base, W16, SXTW
		base = scratch
	}
	return word(code, w|base<<5)
}

// bySize returns the entry of a table whose accesses touch 4, 8 and 16 bytes.
func bySize(table []access, size uint8) access { return table[bits.TrailingZeros8(size)-2] }
