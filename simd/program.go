package simd

import (
	"encoding/binary"

	"github.com/minio/highwayhash"
)

// Type is the type of a value in a program.
type Type uint8

// The types.
const (
	Void    Type = iota
	F32          // a vector of float32
	F64          // a vector of float64
	Mask32       // one truth value for each lane of an F32
	Mask64       // one truth value for each lane of an F64
	Integer      // one signed 64-bit integer
	Memory       // a buffer passed by the caller
)

// Size returns the bytes in one lane.
func (t Type) Size() int {
	if t == F32 || t == Mask32 {
		return 4
	}
	return 8
}

// IsMask reports whether t is Mask32 or Mask64.
func (t Type) IsMask() bool { return t == Mask32 || t == Mask64 }

func (t Type) String() string {
	return [...]string{"void", "f32", "f64", "mask32", "mask64", "integer", "memory"}[t]
}

// Op is an operation. Below, a, b and c are an instruction's Args.
type Op uint8

// The operations. The methods of [Vec], [Mask], [Int] and [Address] define them.
const (
	OpNone  Op = iota
	OpConst    // Data for a vector, Imm for an integer
	OpParam    // the Imm-th buffer, integer or float that the caller passes

	// A loop is its OpPhis, OpLoop, the body and OpEnd.
	OpPhi  // a before the loop, then the b of the last finished iteration
	OpLoop // repeat while a < b
	OpEnd

	// The address is buffer a, plus b*Scale if b is given, plus Imm.
	OpLoad   // Size bytes, repeated to fill a vector or zero-extended to an integer
	OpStore  // the first Size bytes of c
	OpStream // a whole aligned vector, past the caches
	OpPrefetch

	OpAdd
	OpSub
	OpMul
	OpDiv
	OpMin
	OpMax
	OpSqrt
	OpFloor
	OpFMA  // c + a*b
	OpFNMA // c - a*b

	OpAnd
	OpOr
	OpXor
	OpAndNot // a &^ b
	OpAddBits
	OpSubBits
	OpShiftLeft  // by Imm
	OpShiftRight // by Imm, filling with zeros
	OpTrailingZeros

	OpLess
	OpLessEqual
	OpEqual
	OpNotEqual
	OpSelect // a ? b : c
	OpBits

	OpPermute // 32-bit word i comes from word Data[i]
	OpShuffle
	OpWiden
	OpNarrow
)

// HasEffect reports whether the operation matters even if nothing uses it.
func (op Op) HasEffect() bool {
	return op == OpStore || op == OpStream || op == OpPrefetch || op == OpLoop || op == OpEnd
}

// Value names the result of an instruction by its index in [Program.Code]. The
// zero Value is no value.
type Value int32

// Inst is one instruction.
type Inst struct {
	Op    Op
	Type  Type
	Scale uint8
	Size  uint8
	Args  [3]Value
	Imm   int64
	Data  string
}

// Program is a finished vector program. It must not be modified.
type Program struct {
	// Name labels the program in profiles. It is no part of the fingerprint.
	Name   string
	Target Target
	// Code starts with one OpNone, then has every constant and parameter.
	Code []Inst
	// Buffers and Ints count the parameters of those kinds.
	Buffers, Ints int
	// Floats has the type to which each float parameter is broadcast.
	Floats []Type
}

// Args holds the arguments of one run. Each list is in the order in which the
// program declared its parameters.
type Args struct {
	Buffers [][]byte
	Ints    []int
	Floats  []float64
}

// NewArgs returns zeroed arguments of the right counts.
func (p *Program) NewArgs() Args {
	return Args{make([][]byte, p.Buffers), make([]int, p.Ints), make([]float64, len(p.Floats))}
}

// Fingerprint identifies what a program computes.
type Fingerprint [highwayhash.Size128]byte

// Fingerprint hashes the target, the parameters and the code.
func (p *Program) Fingerprint() Fingerprint {
	text := []byte{byte(p.Target)}
	put := func(numbers ...int64) {
		for _, n := range numbers {
			text = binary.AppendVarint(text, n)
		}
	}
	put(int64(p.Buffers), int64(p.Ints), int64(len(p.Floats)))
	for _, t := range p.Floats {
		put(int64(t))
	}
	for _, in := range p.Code {
		put(int64(in.Op), int64(in.Type), int64(in.Scale), int64(in.Size),
			int64(in.Args[0]), int64(in.Args[1]), int64(in.Args[2]), in.Imm, int64(len(in.Data)))
		text = append(text, in.Data...)
	}
	var key [32]byte
	return highwayhash.Sum128(text, key[:])
}
