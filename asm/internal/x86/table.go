package x86

import (
	"strings"

	"github.com/weft-hpc/weft/asm/internal/mach"
	"github.com/weft-hpc/weft/simd"
)

// The operands of instructions on general registers.
var (
	gDst = field{general, mach.Dst}
	gA   = field{general, mach.A}
	gB   = field{general, mach.B}
)

var (
	moveq    = &opcode{name: "MOVQ", code: 0x89, w: true, reg: gA, rm: gDst, regFirst: true}
	loadq    = &opcode{name: "MOVQ", code: 0x8B, w: true, reg: gDst, rm: gA}
	loadl    = &opcode{name: "MOVL", code: 0x8B, reg: gDst, rm: gA}
	storel   = &opcode{name: "MOVL", code: 0x89, reg: gA, rm: gDst, regFirst: true}
	storeq   = moveq
	leaq     = &opcode{name: "LEAQ", code: 0x8D, w: true, reg: gDst, rm: gA}
	cmpq     = &opcode{name: "CMPQ", code: 0x39, w: true, reg: gB, rm: gA}
	cmovqgt  = &opcode{name: "CMOVQGT", space: 1, code: 0x4F, w: true, reg: gDst, rm: gB}
	prefetch = &opcode{name: "PREFETCHT0", space: 1, code: 0x18, digit: 1, rm: gA}
	// A processor without TZCNT runs it as BSF, which agrees unless the input is zero.
	tzcntq = &opcode{name: "TZCNTQ", prefix: 0xF3, space: 1, code: 0xBC, w: true, reg: gDst, rm: gA}

	integerOps = map[simd.Op]*opcode{
		simd.OpSub:        {name: "SUBQ", code: 0x29, w: true, reg: gB, rm: gDst, regFirst: true},
		simd.OpAnd:        {name: "ANDQ", code: 0x21, w: true, reg: gB, rm: gDst, regFirst: true},
		simd.OpOr:         {name: "ORQ", code: 0x09, w: true, reg: gB, rm: gDst, regFirst: true},
		simd.OpXor:        {name: "XORQ", code: 0x31, w: true, reg: gB, rm: gDst, regFirst: true},
		simd.OpMul:        {name: "IMULQ", space: 1, code: 0xAF, w: true, reg: gDst, rm: gB},
		simd.OpShiftLeft:  {name: "SHLQ", code: 0xC1, digit: 4, w: true, rm: gDst, imm: true},
		simd.OpShiftRight: {name: "SHRQ", code: 0xC1, digit: 5, w: true, rm: gDst, imm: true},
	}
	shiftsByOne = map[simd.Op]*opcode{
		simd.OpShiftLeft:  {name: "SHLQ $1,", code: 0xD1, digit: 4, w: true, rm: gDst},
		simd.OpShiftRight: {name: "SHRQ $1,", code: 0xD1, digit: 5, w: true, rm: gDst},
	}
)

// The operands of instructions on AVX-512's predicates.
var (
	kDst = field{predicate, mach.Dst}
	kA   = field{predicate, mach.A}
	kB   = field{predicate, mach.B}
)

var (
	kmovw  = &opcode{name: "KMOVW", space: 1, code: 0x90, width: 16, reg: kDst, rm: kA}
	kstore = &opcode{name: "KMOVW", space: 1, code: 0x91, width: 16, reg: kA, rm: kDst, regFirst: true}
	kbits  = &opcode{name: "KMOVW", space: 1, code: 0x93, width: 16, reg: gDst, rm: kA}

	predicateOps = map[simd.Op]*opcode{
		simd.OpAnd:    {name: "KANDW", space: 1, code: 0x41, width: 32, reg: kDst, vvvv: kA, rm: kB},
		simd.OpAndNot: {name: "KANDNW", space: 1, code: 0x42, width: 32, reg: kDst, vvvv: kA, rm: kB},
		simd.OpOr:     {name: "KORW", space: 1, code: 0x45, width: 32, reg: kDst, vvvv: kA, rm: kB},
	}
)

// shape is how a vector instruction's operands fill the fields.
type shape uint8

const (
	binaryShape shape = iota // Dst = A op B
	unaryShape               // Dst = op A, or a load
	fusedShape               // A is Dst; B and C are read
	storeShape
	shiftShape // Dst = A op Imm, with a digit in reg
)

// family is a vector instruction for any width. Its name lacks the V of the
// VEX and EVEX forms. A name that ends in P stands for a pair, PS and PD, which
// prefix 66 tells apart in space 0F and the W bit elsewhere.
type family struct {
	name   string
	shape  shape
	prefix byte
	space  byte
	code   byte
	digit  byte
	imm    bool
	evexW  bool
	access int // 0 for the vector's width
}

var (
	arithmetic = map[simd.Op]family{
		simd.OpAdd:    {name: "ADDP", space: 1, code: 0x58},
		simd.OpMul:    {name: "MULP", space: 1, code: 0x59},
		simd.OpSub:    {name: "SUBP", space: 1, code: 0x5C},
		simd.OpMin:    {name: "MINP", space: 1, code: 0x5D},
		simd.OpDiv:    {name: "DIVP", space: 1, code: 0x5E},
		simd.OpMax:    {name: "MAXP", space: 1, code: 0x5F},
		simd.OpSqrt:   {name: "SQRTP", shape: unaryShape, space: 1, code: 0x51},
		simd.OpAnd:    {name: "ANDP", space: 1, code: 0x54},
		simd.OpAndNot: {name: "ANDNP", space: 1, code: 0x55},
		simd.OpOr:     {name: "ORP", space: 1, code: 0x56},
		simd.OpXor:    {name: "XORP", space: 1, code: 0x57},
	}
	// laneOps are for 32-bit and for 64-bit lanes.
	laneOps = map[simd.Op][2]family{
		simd.OpAddBits: {
			{name: "PADDD", prefix: 0x66, space: 1, code: 0xFE},
			{name: "PADDQ", prefix: 0x66, space: 1, code: 0xD4, evexW: true}},
		simd.OpSubBits: {
			{name: "PSUBD", prefix: 0x66, space: 1, code: 0xFA},
			{name: "PSUBQ", prefix: 0x66, space: 1, code: 0xFB, evexW: true}},
		simd.OpShiftLeft: {
			{name: "PSLLD", shape: shiftShape, prefix: 0x66, space: 1, code: 0x72, digit: 6, imm: true},
			{name: "PSLLQ", shape: shiftShape, prefix: 0x66, space: 1, code: 0x73, digit: 6, imm: true, evexW: true}},
		simd.OpShiftRight: {
			{name: "PSRLD", shape: shiftShape, prefix: 0x66, space: 1, code: 0x72, digit: 2, imm: true},
			{name: "PSRLQ", shape: shiftShape, prefix: 0x66, space: 1, code: 0x73, digit: 2, imm: true, evexW: true}},
		simd.OpFloor: {
			{name: "ROUNDPS", shape: unaryShape, prefix: 0x66, space: 3, code: 0x08, imm: true},
			{name: "ROUNDPD", shape: unaryShape, prefix: 0x66, space: 3, code: 0x09, imm: true, evexW: true}},
	}
	// fusedOps overwrite the addend, the first factor and the second factor.
	fusedOps = map[simd.Op][3]family{
		simd.OpFMA: {
			{name: "FMADD231P", shape: fusedShape, prefix: 0x66, space: 2, code: 0xB8},
			{name: "FMADD132P", shape: fusedShape, prefix: 0x66, space: 2, code: 0x98},
			{name: "FMADD213P", shape: fusedShape, prefix: 0x66, space: 2, code: 0xA8}},
		simd.OpFNMA: {
			{name: "FNMADD231P", shape: fusedShape, prefix: 0x66, space: 2, code: 0xBC},
			{name: "FNMADD132P", shape: fusedShape, prefix: 0x66, space: 2, code: 0x9C},
			{name: "FNMADD213P", shape: fusedShape, prefix: 0x66, space: 2, code: 0xAC}},
	}
	conditions = map[simd.Op]int64{simd.OpEqual: 0, simd.OpLess: 1, simd.OpLessEqual: 2, simd.OpNotEqual: 4}

	// The loads that repeat, and the stores, by the bytes that they touch.
	broadcasts = map[int]family{
		4:  {name: "BROADCASTSS", shape: unaryShape, prefix: 0x66, space: 2, code: 0x18, access: 4},
		8:  {name: "BROADCASTSD", shape: unaryShape, prefix: 0x66, space: 2, code: 0x19, access: 8, evexW: true},
		16: {name: "BROADCASTF32X4", shape: unaryShape, prefix: 0x66, space: 2, code: 0x1A, access: 16},
		32: {name: "BROADCASTF64X4", shape: unaryShape, prefix: 0x66, space: 2, code: 0x1B, access: 32, evexW: true},
	}
	shortStores = map[int]family{
		4: {name: "MOVSS", shape: storeShape, prefix: 0xF3, space: 1, code: 0x11, access: 4},
		8: {name: "MOVSD", shape: storeShape, prefix: 0xF2, space: 1, code: 0x11, access: 8, evexW: true},
	}

	movups   = family{name: "MOVUPS", shape: unaryShape, space: 1, code: 0x10}
	storeups = family{name: "MOVUPS", shape: storeShape, space: 1, code: 0x11}
	movntps  = family{name: "MOVNTPS", shape: storeShape, space: 1, code: 0x2B}
	movaps   = family{name: "MOVAPS", shape: unaryShape, space: 1, code: 0x28}
	vmovap   = family{name: "MOVAP", shape: storeShape, space: 1, code: 0x29} // the form that Go's assembler picks
	movss    = family{name: "MOVSS", shape: unaryShape, prefix: 0xF3, space: 1, code: 0x10}
	movddup  = family{name: "MOVDDUP", shape: unaryShape, prefix: 0xF2, space: 1, code: 0x12}
	movmskp  = family{name: "MOVMSKP", shape: unaryShape, space: 1, code: 0x50}
	cmpp     = family{name: "CMPP", space: 1, code: 0xC2, imm: true}
	blendmp  = family{name: "BLENDMP", prefix: 0x66, space: 2, code: 0x65}
	pshufd   = family{name: "PSHUFD", shape: unaryShape, prefix: 0x66, space: 1, code: 0x70, imm: true}
	pshufb   = family{name: "PSHUFB", prefix: 0x66, space: 2, code: 0x00}
	permilps = family{name: "PERMILPS", shape: unaryShape, prefix: 0x66, space: 3, code: 0x04, imm: true}
	permps   = family{name: "PERMPS", prefix: 0x66, space: 2, code: 0x16}
	cvtps2pd = family{name: "CVTPS2PD", shape: unaryShape, space: 1, code: 0x5A}
	cvtpd2ps = family{name: "CVTPD2PS", shape: unaryShape, prefix: 0x66, space: 1, code: 0x5A, evexW: true}
	rotate64 = family{name: "PROLQ", shape: shiftShape, prefix: 0x66, space: 1, code: 0x72, digit: 1, imm: true, evexW: true}

	spellings = map[string]string{ // where Go's name differs from the family's
		"PADDD": "PADDL", "PSUBD": "PSUBL", "PSLLD": "PSLLL", "PSRLD": "PSRLL",
		"VBROADCASTF32X4/32": "VBROADCASTF128", "VCVTPD2PS/32": "VCVTPD2PSY",
		"VROUNDPS/64": "VRNDSCALEPS", "VROUNDPD/64": "VRNDSCALEPD",
	}
)

// form returns the member of a family for lanes of type t and a width in bytes.
func (isa *ISA) form(f family, t simd.Type, width int) *opcode {
	op := &opcode{name: f.name, prefix: f.prefix, space: f.space, code: f.code, digit: f.digit,
		imm: f.imm, evexW: f.evexW, access: f.access}
	if op.access == 0 {
		op.access = width
	}
	if paired := strings.HasSuffix(f.name, "P") && f != movddup; paired && t.Size() == 4 {
		op.name += "S"
	} else if paired {
		op.name += "D"
		op.prefix, op.w, op.evexW = 0x66, f.space == 2, true
	}
	v := func(o mach.Operand) field { return field{vectorFile(width), o} }
	switch f.shape {
	case binaryShape:
		op.reg, op.vvvv, op.rm = v(mach.Dst), v(mach.A), v(mach.B)
	case unaryShape:
		op.reg, op.rm = v(mach.Dst), v(mach.A)
	case fusedShape:
		op.reg, op.vvvv, op.rm = v(mach.Dst), v(mach.B), v(mach.C)
	case storeShape:
		op.reg, op.rm, op.regFirst = v(mach.A), v(mach.Dst), true
	case shiftShape:
		op.vvvv, op.rm = v(mach.Dst), v(mach.A)
	}
	key := op.name
	if isa.legacy {
		op.vvvv, op.immLast = field{}, f == cmpp
	} else {
		op.name, op.width = "V"+op.name, width
		key = op.name + [...]string{"/16", "/32", "/64"}[width/32]
	}
	if name, ok := spellings[key]; ok {
		op.name = name
	}
	return op
}
