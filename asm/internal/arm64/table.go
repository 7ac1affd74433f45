package arm64

import "github.com/weft-hpc/weft/simd"

// Instructions on general registers.
const (
	addImmediate = 0x91000000
	subImmediate = 0xD1000000

	add     plain = 0x8B000000 // bits 10 to 15 shift Rm left
	compare plain = 0xEB00001F
	cselLT  plain = 0x9A80B000
	rbit    plain = 0xDAC00000
	clz     plain = 0xDAC01000
	ubfm    plain = 0xD3400000
	move    twice = 0xAA000000 // ORR

	branchGE = 0x5400000A
	branchLT = 0x5400000B
	ret      = 0xD65F03C0
)

var integerOps = map[simd.Op]plain{
	simd.OpAdd: add,
	simd.OpSub: 0xCB000000,
	simd.OpMul: 0x9B007C00,
	simd.OpAnd: 0x8A000000,
	simd.OpOr:  0xAA000000,
	simd.OpXor: 0xCA000000,
}

// Vector instructions.
const (
	double = 1 << 22 // turns .4S into .2D

	fcmeq plain = 0x4E20E400
	fcmge plain = 0x6E20E400
	fcmgt plain = 0x6EA0E400
	and   plain = 0x4E201C00
	not   plain = 0x6E205800
	bsl   plain = 0x6E601C00 // Rd = Rd ? Rn : Rm
	bit   plain = 0x6EA01C00 // Rd = Rm ? Rn : Rd
	shl   plain = 0x4F005400
	ushr  plain = 0x6F000400
	tbl   plain = 0x4E000000
	addv  plain = 0x4EB1B800 // the sum of .4S
	fmov  plain = 0x1E260000 // from S to W
	vmove twice = 0x4EA01C00 // ORR
)

// sized are the instructions that have the double bit.
var sized = map[simd.Op]plain{
	simd.OpAdd:     0x4E20D400,
	simd.OpSub:     0x4EA0D400,
	simd.OpMul:     0x6E20DC00,
	simd.OpDiv:     0x6E20FC00,
	simd.OpSqrt:    0x6EA1F800,
	simd.OpFloor:   0x4E219800,
	simd.OpFMA:     0x4E20CC00,
	simd.OpFNMA:    0x4EA0CC00,
	simd.OpAddBits: 0x4EA08400,
	simd.OpSubBits: 0x6EA08400,
	simd.OpEqual:   fcmeq,
}

var unsized = map[simd.Op]plain{
	simd.OpAnd:     and,
	simd.OpAndNot:  0x4E601C00,
	simd.OpOr:      0x4EA01C00,
	simd.OpXor:     0x6E201C00,
	simd.OpShuffle: tbl,
	simd.OpWiden:   0x0E617800,
	simd.OpNarrow:  0x0E616800,
}

// Loads and stores of 4, 8 and 16 bytes. The short vector loads are LD1R.
var (
	integerLoads  = []access{{0xB9400000, 4}, {0xF9400000, 8}}
	integerStores = []access{{0xB9000000, 4}, {0xF9000000, 8}}
	prefetches    = []access{1: {0xF9800000, 8}} // PRFM PLDL1KEEP
	vectorLoads   = []access{{0x4D40C800, 0}, {0x4D40CC00, 0}, {0x3DC00000, 16}}
	vectorStores  = []access{{0xBD000000, 4}, {0xFD000000, 8}, {0x3D800000, 16}}
)
