package x86

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"strings"

	"github.com/weft-hpc/weft/asm/internal/mach"
)

// file is a register file, and for vectors also a width, as the letter that
// Go's assembler gives it.
type file byte

const (
	general   file = 'R'
	predicate file = 'K'
	xmm       file = 'X'
	ymm       file = 'Y'
	zmm       file = 'Z'
)

func vectorFile(bytes int) file { return [...]file{xmm, ymm, zmm}[bytes/32] }

// field says which operand goes in a field of the encoding. The zero field is
// unused.
type field struct {
	file    file
	operand mach.Operand
}

// opcode describes one form of an instruction, in the terms of Intel's manual.
type opcode struct {
	name   string
	prefix byte // 0, 0x66, 0xF3 or 0xF2
	space  byte // 0 for one-byte opcodes; 1, 2, 3 for 0F, 0F38, 0F3A
	code   byte
	// width is the vector length in bytes of a VEX or EVEX form, and 0 for a
	// legacy form.
	width  int
	w      bool // REX.W or VEX.W
	evexW  bool
	access int // bytes of a memory operand, by which EVEX scales a short offset

	// rm is the address if the instruction has one.
	reg, vvvv, rm field
	digit         byte // takes the place of an unused reg
	imm           bool // an 8-bit immediate follows

	// Go's order is imm, rm, vvvv, reg. These are the exceptions.
	regFirst, immLast bool
}

func (f field) number(in *mach.Inst) int {
	if f.file == 0 || in.Regs[f.operand] == 0 {
		return 0
	}
	return in.Regs[f.operand].Number()
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

// Append implements [mach.Opcode]. Like Go's assembler it takes the shortest
// prefix that can say the operands.
func (op *opcode) Append(code []byte, in *mach.Inst) []byte {
	reg, vvvv, rm := op.reg.number(in)|int(op.digit), op.vvvv.number(in), op.rm.number(in)
	x, b := rm>>4, rm>>3&1
	if base := in.Regs[mach.Base]; base != 0 {
		x, b = max(0, in.Regs[mach.Index].Number())>>3, base.Number()>>3
	}
	r, guard := reg>>3&1, max(0, in.Regs[mach.Guard].Number())
	pp := strings.IndexByte("\x00\x66\xF3\xF2", op.prefix)
	tail := ^vvvv&15<<3 | op.width/32<<2 | pp
	inverted := ^(r<<2 | x<<1 | b) & 7 << 5
	unit := 1
	switch {
	case op.width == 0:
		if op.prefix != 0 {
			code = append(code, op.prefix)
		}
		if rex := bit(op.w)<<3 | r<<2 | x<<1 | b; rex != 0 {
			code = append(code, byte(0x40|rex))
		}
		code = append(code, [...]string{"", "\x0F", "\x0F\x38", "\x0F\x3A"}[op.space]...)
	case op.width == 64 || max(reg, vvvv, rm) >= 16:
		zeroing := bit(guard != 0 && strings.HasSuffix(op.name, ".Z"))
		code = append(code, 0x62,
			byte(inverted|^reg&16|int(op.space)),
			byte(bit(op.evexW)<<7|^vvvv&15<<3|4|pp),
			byte(zeroing<<7|op.width/32<<5|^vvvv&16>>1|guard))
		unit = op.access
	case op.space == 1 && !op.w && x|b == 0:
		code = append(code, 0xC5, byte(inverted&0x80|tail))
	default:
		code = append(code, 0xC4, byte(inverted|int(op.space)), byte(bit(op.w)<<7|tail))
	}
	code = append(code, op.code)
	if in.Regs[mach.Base] == 0 {
		code = append(code, byte(0xC0|reg&7<<3|rm&7))
	} else {
		code = appendAddress(code, reg&7, in, int32(unit))
	}
	if op.imm {
		code = append(code, byte(in.Imm))
	}
	return code
}

// appendAddress appends ModRM, SIB and the offset, whose short form counts in
// the given unit.
func appendAddress(code []byte, reg int, in *mach.Inst, unit int32) []byte {
	base, mod := in.Regs[mach.Base].Number()&7, 2
	short := in.Disp / unit
	switch {
	case in.Disp == 0 && base != 5:
		mod = 0
	case in.Disp == int32(int8(short))*unit:
		mod = 1
	}
	switch index := in.Regs[mach.Index]; {
	case index != 0:
		code = append(code, byte(mod<<6|reg<<3|4), byte(bits.TrailingZeros8(in.Scale)<<6|index.Number()&7<<3|base))
	case base == 4:
		code = append(code, byte(mod<<6|reg<<3|4), 0x24)
	default:
		code = append(code, byte(mod<<6|reg<<3|base))
	}
	switch mod {
	case 1:
		code = append(code, byte(short))
	case 2:
		code = binary.LittleEndian.AppendUint32(code, uint32(in.Disp))
	}
	return code
}

func (f file) register(r mach.Reg) string {
	if f == general && r.Number() < 8 {
		return [...]string{"AX", "CX", "DX", "BX", "SP", "BP", "SI", "DI"}[r.Number()]
	}
	return fmt.Sprintf("%c%d", f, r.Number())
}

// text returns the instruction in Go's assembly language.
func (op *opcode) text(in *mach.Inst) string {
	var list []string
	for _, f := range []field{op.rm, op.vvvv, op.reg} {
		switch {
		case f == op.rm && in.Regs[mach.Base] != 0:
			address := fmt.Sprintf("%d(%s)", in.Disp, general.register(in.Regs[mach.Base]))
			if index := in.Regs[mach.Index]; index != 0 {
				address += fmt.Sprintf("(%s*%d)", general.register(index), in.Scale)
			}
			list = append(list, address)
		case f.file != 0:
			list = append(list, f.file.register(in.Regs[f.operand]))
		}
	}
	if op.regFirst {
		list[0], list[1] = list[1], list[0]
	}
	if guard, last := in.Regs[mach.Guard], len(list)-1; guard != 0 {
		list[last] = predicate.register(guard) + ", " + list[last]
	}
	text := strings.Join(list, ", ")
	switch {
	case op.immLast:
		text = fmt.Sprintf("%s, $%d", text, in.Imm)
	case op.imm:
		text = fmt.Sprintf("$%d, %s", in.Imm, text)
	}
	return strings.TrimSpace(op.name + " " + text)
}
