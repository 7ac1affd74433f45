// Package mach is the part of the compiler that all instruction sets share:
// machine instructions, the walk that selects them, and register allocation.
//
// Compiled code has one input, a pointer to its frame. The frame holds the
// parameters, the constants and the spilled values, so the code needs no stack
// and no relocation.
package mach

import "github.com/weft-hpc/weft/simd"

// Class is a register file.
type Class uint8

// The register files.
const (
	General Class = iota
	Vector
	Predicate
	classes
)

// Reg is a virtual register before allocation, and the result of [Physical]
// after it. The zero Reg is no register.
type Reg int32

// Physical returns the register with the given number in the manuals.
func Physical(number int) Reg { return Reg(number + 1) }

// Number is the inverse of Physical.
func (r Reg) Number() int { return int(r - 1) }

// Operand is an index into [Inst.Regs].
type Operand uint8

// The operands. All but Dst are read.
const (
	Dst Operand = iota
	A
	B
	C
	Guard // a predicate; the lanes that it rejects are zeroed
	Base  // with Index, Scale and Disp, an address
	Index
	operands
)

// Kind tells instructions from the markers among them.
type Kind uint8

// The kinds.
const (
	Plain Kind = iota
	Copy       // Dst = A; the allocator replaces it by a move or by nothing
	Loop       // skip to after the matching End unless A < B
	End        // go back to after the matching Loop if A < B
)

// Opcode is an instruction of one instruction set, without its operands.
type Opcode interface {
	// Append appends the machine code of in, whose registers are physical.
	Append(code []byte, in *Inst) []byte
}

// Inst is a machine instruction. One that has no Dst is never dropped.
type Inst struct {
	Kind  Kind
	Op    Opcode
	Regs  [operands]Reg
	Scale uint8
	Disp  int32
	Imm   int64
	// Tied says that Dst must be the register of A.
	Tied bool
	// Swapped[o] computes the same once A and operand o have changed places.
	Swapped [C + 1]Opcode
	// Folds is the operand, if any, that may be read from memory instead.
	Folds Operand
}

// Regs is shorthand for filling [Inst.Regs].
type Regs = [operands]Reg

func (in *Inst) uses() []Reg { return in.Regs[A:] }

// ISA is what the shared parts need to know of an instruction set.
type ISA interface {
	// Registers returns the numbers of the registers free for allocation.
	Registers(Class) []int
	// Frame returns the register that points to the frame.
	Frame() Reg
	// Class returns the register file that holds a type.
	Class(simd.Type) Class
	// Select emits the instructions that compute v.
	Select(s *Selector, v simd.Value)
	// Move, Load and Store return Dst = A, Dst = memory and memory = A.
	Move(Class) Opcode
	Load(Class) Opcode
	Store(Class) Opcode
	// Assemble returns the machine code of a function with the given body.
	Assemble(body []Inst) []byte
}

// Constant is a value that must be in the frame before the code runs.
type Constant struct {
	Offset int
	Data   string
}

// Func is a compiled program.
type Func struct {
	Body      []Inst
	FrameSize int
	Constants []Constant
	// Spills counts the stores of computed values to the frame.
	Spills int
}

// Compile selects instructions for p and allocates their registers.
func Compile(isa ISA, p *simd.Program) *Func {
	s := selectAll(isa, p)
	f := allocate(isa, s)
	f.Constants = s.constants
	return f
}

// ParamOffset returns where in the frame a parameter lies: first the floats,
// each as a whole vector, then the buffers' addresses, then the integers.
func ParamOffset(p *simd.Program, t simd.Type, index int) int {
	switch t {
	case simd.Integer:
		return ParamOffset(p, simd.Memory, p.Buffers+index)
	case simd.Memory:
		return len(p.Floats)*p.Target.Bytes() + 8*index
	default:
		return index * p.Target.Bytes()
	}
}
