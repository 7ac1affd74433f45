package simd

import (
	"fmt"
	"math/bits"
	"unsafe"
)

// register holds any value. An integer is word 0, a buffer is its number and an
// offset, and a mask has every bit of a true lane set.
type register [MaxBytes / 8]uint64

func lanesOf[T any](r *register, size int) []T {
	var lane T
	return unsafe.Slice((*T)(unsafe.Pointer(r)), size/int(unsafe.Sizeof(lane)))
}

// Executor runs a program in pure Go, whatever its target, with the results
// that the target's machine code gives; only the sign and payload of a NaN may
// differ. An access outside a buffer panics. An Executor serves one goroutine.
type Executor struct {
	program   *Program
	registers []register
	partner   []int // of an OpLoop its OpEnd, and the reverse
	carried   []register
}

// NewExecutor prepares to run p.
func NewExecutor(p *Program) *Executor {
	e := &Executor{program: p, registers: make([]register, len(p.Code)), partner: make([]int, len(p.Code))}
	var open []int
	for pc, in := range p.Code {
		switch in.Op {
		case OpConst:
			e.registers[pc][0] = uint64(in.Imm)
			copy(lanesOf[byte](&e.registers[pc], MaxBytes), in.Data)
		case OpLoop:
			open = append(open, pc)
		case OpEnd:
			loop := open[len(open)-1]
			open = open[:len(open)-1]
			e.partner[pc], e.partner[loop] = loop, pc
		}
	}
	return e
}

// Run runs the program once.
func (e *Executor) Run(args *Args) {
	code, r, size := e.program.Code, e.registers, e.program.Target.Bytes()
	for pc := 1; pc < len(code); pc++ {
		in, d := &code[pc], &r[pc]
		a, b, c := &r[in.Args[0]], &r[in.Args[1]], &r[in.Args[2]]
		switch in.Op {
		case OpConst, OpPrefetch:
		case OpParam:
			switch in.Type {
			case Memory:
				d[0] = uint64(in.Imm)
			case Integer:
				d[0] = uint64(args.Ints[in.Imm])
			default:
				Fill(lanesOf[byte](d, size), in.Type, args.Floats[in.Imm])
			}
		case OpPhi:
			*d = *a
		case OpLoop:
			if int64(a[0]) >= int64(b[0]) {
				pc = e.partner[pc]
			}
		case OpEnd:
			e.carry(e.partner[pc])
			pc = e.partner[pc] - 1
		case OpLoad:
			load(d, e.place(in, args, a, b), in.Type, size)
		case OpStore, OpStream:
			copy(e.place(in, args, a, b), lanesOf[byte](c, size))
		case OpShuffle:
			to, from, pattern, unit := lanesOf[byte](d, size), lanesOf[byte](a, size), lanesOf[byte](b, size), e.program.Target.shuffleUnit()
			for at := 0; at < size; at += unit {
				copy(to[at:at+unit], from[int(pattern[at])*unit%size:])
			}
		case OpBits:
			d[0] = maskBits(a, code[in.Args[0]].Type, size)
		default:
			switch in.Type {
			case Integer:
				d[0] = integerOp(in, a[0], b[0])
			case Memory:
				d[0], d[1] = a[0], a[1]+b[0]
			case F32, Mask32:
				vectorOp[float32, uint32](in, size, d, a, b, c)
			default:
				vectorOp[float64, uint64](in, size, d, a, b, c)
			}
		}
	}
}

// carry gives all phis of a loop their next values at once.
func (e *Executor) carry(loop int) {
	code := e.program.Code
	e.carried = e.carried[:0]
	for phi := loop - 1; code[phi].Op == OpPhi; phi-- {
		e.carried = append(e.carried, e.registers[code[phi].Args[1]])
	}
	for i := range e.carried {
		e.registers[loop-1-i] = e.carried[i]
	}
}

// place returns the bytes that a load or a store touches.
func (e *Executor) place(in *Inst, args *Args, base, index *register) []byte {
	buffer, start := args.Buffers[base[0]], int64(base[1])+int64(index[0])*int64(in.Scale)+in.Imm
	end := start + int64(in.Size)
	if start < 0 || end > int64(len(buffer)) {
		panic(fmt.Sprintf("simd: %s touches bytes %d to %d of buffer %d, which has %d",
			e.program.Name, start, end, base[0], len(buffer)))
	}
	if in.Op == OpStream && uintptr(unsafe.Pointer(&buffer[start]))%uintptr(in.Size) != 0 {
		panic(fmt.Sprintf("simd: %s streams to an unaligned address", e.program.Name))
	}
	return buffer[start:end]
}

func load(d *register, source []byte, t Type, size int) {
	d[0] = 0
	bytes := lanesOf[byte](d, size)
	n := copy(bytes, source)
	for ; t != Integer && n < size; n *= 2 {
		copy(bytes[n:], bytes[:n])
	}
}

func maskBits(m *register, t Type, size int) (set uint64) {
	bytes := lanesOf[byte](m, size)
	for lane := range size / t.Size() {
		set |= uint64(bytes[lane*t.Size()]&1) << lane
	}
	return set
}

func integerOp(in *Inst, a, b uint64) uint64 {
	switch in.Op {
	case OpAdd:
		return a + b
	case OpSub:
		return a - b
	case OpMul:
		return a * b
	case OpMin:
		return uint64(min(int64(a), int64(b)))
	case OpTrailingZeros:
		if a == 0 {
			panic("simd: trailing zeros of zero")
		}
		return uint64(bits.TrailingZeros64(a))
	default:
		return bitOp(in, a, b)
	}
}

func bitOp[U uint32 | uint64](in *Inst, a, b U) U {
	switch in.Op {
	case OpAnd:
		return a & b
	case OpOr:
		return a | b
	case OpXor:
		return a ^ b
	case OpAndNot:
		return a &^ b
	case OpAddBits:
		return a + b
	case OpSubBits:
		return a - b
	case OpShiftLeft:
		return a << in.Imm
	case OpShiftRight:
		return a >> in.Imm
	default:
		panic(fmt.Sprintf("simd: operation %d on %v", in.Op, in.Type))
	}
}
