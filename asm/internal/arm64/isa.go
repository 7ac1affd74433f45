// Package arm64 selects and encodes instructions for NEON.
package arm64

import (
	"encoding/binary"

	"github.com/weft-hpc/weft/asm/internal/mach"
	"github.com/weft-hpc/weft/simd"
)

// ISA implements [mach.ISA] for one program.
type ISA struct {
	// sums remembers the addresses computed so far, since a vector access
	// cannot have both an index and an offset.
	sums map[indexed]mach.Reg
}

// New returns the back end for one program.
func New() *ISA { return &ISA{sums: map[indexed]mach.Reg{}} }

// Registers leaves out the frame (X0), the linker's X16 and X17, the
// platform's X18, and X27 to X30, which belong to Go.
func (*ISA) Registers(c mach.Class) []int {
	var numbers []int
	for n := range 32 {
		if c == mach.Vector || c == mach.General && (1 <= n && n <= 15 || 19 <= n && n <= 26) {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// Frame returns X0.
func (*ISA) Frame() mach.Reg { return mach.Physical(0) }

// Class implements [mach.ISA].
func (*ISA) Class(t simd.Type) mach.Class {
	if t == simd.Integer || t == simd.Memory {
		return mach.General
	}
	return mach.Vector
}

// Move implements [mach.ISA].
func (*ISA) Move(c mach.Class) mach.Opcode { return [...]twice{move, vmove}[c] }

// Load implements [mach.ISA].
func (*ISA) Load(c mach.Class) mach.Opcode { return [...]access{integerLoads[1], vectorLoads[2]}[c] }

// Store implements [mach.ISA].
func (*ISA) Store(c mach.Class) mach.Opcode { return [...]access{integerStores[1], vectorStores[2]}[c] }

// Assemble implements [mach.ISA].
func (*ISA) Assemble(body []mach.Inst) []byte {
	var code []byte
	var tops []int
	// A conditional branch reaches 1 MiB, so it leaves a longer way to a jump that it skips.
	branch := func(op uint32, bytes int) uint32 { return op | uint32(bytes/4)&(1<<19-1)<<5 }
	jump := func(bytes int) uint32 {
		if bytes <= -1<<27 || bytes >= 1<<27 {
			panic("asm: a loop's body is over 128 MiB of code")
		}
		return 0x14000000 | uint32(bytes/4)&(1<<26-1)
	}
	for _, in := range body {
		switch in.Kind {
		case mach.Loop:
			code = word(word(compare.Append(code, &in), branch(branchLT, 8)), 0)
			tops = append(tops, len(code))
		case mach.End:
			top := tops[len(tops)-1]
			tops = tops[:len(tops)-1]
			if code = compare.Append(code, &in); len(code)-top < 1<<20 {
				code = word(code, branch(branchLT, top-len(code)))
			} else {
				code = word(word(code, branch(branchGE, 8)), jump(top-len(code)-4))
			}
			binary.LittleEndian.PutUint32(code[top-4:], jump(len(code)-top+4))
		default:
			code = in.Op.Append(code, &in)
		}
	}
	return word(code, ret)
}
