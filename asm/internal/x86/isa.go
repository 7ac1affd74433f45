// Package x86 selects, encodes and prints instructions for SSE4.1, AVX2 and
// AVX-512.
package x86

import (
	"encoding/binary"
	"fmt"

	"github.com/weft-hpc/weft/asm/internal/mach"
	"github.com/weft-hpc/weft/simd"
)

// ISA implements [mach.ISA] for one target.
type ISA struct {
	target     simd.Target
	width      int
	legacy     bool // two-operand forms, whose memory operands must be aligned
	predicates bool
}

// New returns the back end of an amd64 target.
func New(t simd.Target) *ISA {
	return &ISA{target: t, width: t.Bytes(), legacy: t == simd.SSE, predicates: t == simd.AVX512}
}

// Registers leaves out SP, BP (Go's frame pointer), DI (the frame) and K0,
// which cannot guard an instruction.
func (isa *ISA) Registers(c mach.Class) []int {
	switch c {
	case mach.General:
		return []int{0, 1, 2, 3, 6, 8, 9, 10, 11, 12, 13, 14, 15}
	case mach.Predicate:
		return []int{1, 2, 3, 4, 5, 6, 7}
	}
	numbers := make([]int, isa.target.Registers())
	for n := range numbers {
		numbers[n] = n
	}
	return numbers
}

// Frame returns DI.
func (*ISA) Frame() mach.Reg { return mach.Physical(7) }

// Class implements [mach.ISA].
func (isa *ISA) Class(t simd.Type) mach.Class {
	switch {
	case t == simd.Integer || t == simd.Memory:
		return mach.General
	case t.IsMask() && isa.predicates:
		return mach.Predicate
	}
	return mach.Vector
}

// Move implements [mach.ISA].
func (isa *ISA) Move(c mach.Class) mach.Opcode {
	f := vmovap
	if isa.legacy {
		f = movaps
	}
	return [...]*opcode{moveq, isa.form(f, simd.F32, isa.width), kmovw}[c]
}

// Load implements [mach.ISA].
func (isa *ISA) Load(c mach.Class) mach.Opcode {
	return [...]*opcode{loadq, isa.form(movups, simd.F32, isa.width), kmovw}[c]
}

// Store implements [mach.ISA].
func (isa *ISA) Store(c mach.Class) mach.Opcode {
	return [...]*opcode{storeq, isa.form(storeups, simd.F32, isa.width), kstore}[c]
}

// fixed is an instruction without operands.
type fixed struct{ name, code string }

// epilogue returns what follows the body. Streaming stores are weakly ordered,
// and dirty upper halves would slow down Go's SSE code.
func (isa *ISA) epilogue(body []mach.Inst) []fixed {
	var list []fixed
	for _, in := range body {
		if op, ok := in.Op.(*opcode); ok && op.space == 1 && op.code == movntps.code {
			list = []fixed{{"SFENCE", "\x0F\xAE\xF8"}}
		}
	}
	if !isa.legacy {
		list = append(list, fixed{"VZEROUPPER", "\xC5\xF8\x77"})
	}
	return append(list, fixed{"RET", "\xC3"})
}

// Assemble implements [mach.ISA].
func (isa *ISA) Assemble(body []mach.Inst) []byte {
	var code []byte
	var tops []int
	for _, in := range body {
		switch in.Kind {
		case mach.Loop:
			code = append(cmpq.Append(code, &in), 0x0F, 0x8D, 0, 0, 0, 0) // JGE
			tops = append(tops, len(code))
		case mach.End:
			top := tops[len(tops)-1]
			tops = tops[:len(tops)-1]
			code = append(cmpq.Append(code, &in), 0x0F, 0x8C) // JLT
			code = binary.LittleEndian.AppendUint32(code, uint32(top-len(code)-4))
			binary.LittleEndian.PutUint32(code[top-4:], uint32(len(code)-top))
		default:
			code = in.Op.Append(code, &in)
		}
	}
	for _, f := range isa.epilogue(body) {
		code = append(code, f.code...)
	}
	return code
}

// Lines returns the same function as Assemble, in Go's assembly language.
func (isa *ISA) Lines(body []mach.Inst) []string {
	var lines []string
	var open []int
	loops := 0
	for _, in := range body {
		switch in.Kind {
		case mach.Loop:
			loops++
			open = append(open, loops)
			lines = append(lines, "\t"+cmpq.text(&in), fmt.Sprintf("\tJGE done%d", loops), fmt.Sprintf("loop%d:", loops))
		case mach.End:
			n := open[len(open)-1]
			open = open[:len(open)-1]
			lines = append(lines, "\t"+cmpq.text(&in), fmt.Sprintf("\tJLT loop%d", n), fmt.Sprintf("done%d:", n))
		default:
			lines = append(lines, "\t"+in.Op.(*opcode).text(&in))
		}
	}
	for _, f := range isa.epilogue(body) {
		lines = append(lines, "\t"+f.name)
	}
	return lines
}
