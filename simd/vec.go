package simd

import (
	"fmt"
	"math"
)

// Vec is a vector of float32 or float64 in a program. Its methods work lane by
// lane and round as IEEE 754 prescribes.
type Vec handle

func (x Vec) unary(op Op) Vec         { return Vec(handle(x).apply(op, x.Type())) }
func (x Vec) binary(op Op, y Vec) Vec { return Vec(handle(x).apply(op, x.Type(), handle(y))) }

// Type returns F32 or F64.
func (x Vec) Type() Type { return handle(x).typ() }

// Add returns x + y.
func (x Vec) Add(y Vec) Vec { return x.binary(OpAdd, y) }

// Sub returns x - y.
func (x Vec) Sub(y Vec) Vec { return x.binary(OpSub, y) }

// Mul returns x * y.
func (x Vec) Mul(y Vec) Vec { return x.binary(OpMul, y) }

// Div returns x / y.
func (x Vec) Div(y Vec) Vec { return x.binary(OpDiv, y) }

// Neg returns -x.
func (x Vec) Neg() Vec { return x.Xor(x.b.Const(x.Type(), math.Copysign(0, -1))) }

// Min returns x where x < y, and y elsewhere, so also where either is NaN.
func (x Vec) Min(y Vec) Vec { return x.binary(OpMin, y) }

// Max returns x where x > y, and y elsewhere, so also where either is NaN.
func (x Vec) Max(y Vec) Vec { return x.binary(OpMax, y) }

// Sqrt returns the square root.
func (x Vec) Sqrt() Vec { return x.unary(OpSqrt) }

// Floor rounds down to a whole number.
func (x Vec) Floor() Vec { return x.unary(OpFloor) }

// FMA returns z + x*y, rounded once if the target is [Target.Fused].
func (x Vec) FMA(y, z Vec) Vec { return x.fuse(OpFMA, OpAdd, y, z) }

// FNMA returns z - x*y, rounded like FMA.
func (x Vec) FNMA(y, z Vec) Vec { return x.fuse(OpFNMA, OpSub, y, z) }

func (x Vec) fuse(fused, plain Op, y, z Vec) Vec {
	if !x.b.Target().Fused() {
		return z.binary(plain, x.Mul(y))
	}
	return Vec(handle(x).apply(fused, x.Type(), handle(y), handle(z)))
}

// And returns the bitwise x & y.
func (x Vec) And(y Vec) Vec { return x.binary(OpAnd, y) }

// Or returns the bitwise x | y.
func (x Vec) Or(y Vec) Vec { return x.binary(OpOr, y) }

// Xor returns the bitwise x ^ y.
func (x Vec) Xor(y Vec) Vec { return x.binary(OpXor, y) }

// AndNot returns the bitwise x &^ y.
func (x Vec) AndNot(y Vec) Vec { return x.binary(OpAndNot, y) }

// AddBits adds the lanes' bits as integers, wrapping around.
func (x Vec) AddBits(y Vec) Vec { return x.binary(OpAddBits, y) }

// SubBits subtracts the lanes' bits as integers, wrapping around.
func (x Vec) SubBits(y Vec) Vec { return x.binary(OpSubBits, y) }

// ShiftLeft shifts each lane's bits up by n.
func (x Vec) ShiftLeft(n int) Vec { return Vec(handle(x).shift(OpShiftLeft, n)) }

// ShiftRight shifts each lane's bits down by n, filling with zeros.
func (x Vec) ShiftRight(n int) Vec { return Vec(handle(x).shift(OpShiftRight, n)) }

// Permute returns the vector whose lane i is lane from(i) of x.
func (x Vec) Permute(from func(lane int) int) Vec {
	lanes, words := x.b.Target().Lanes(x.Type()), x.Type().Size()/4
	var pattern []byte
	moves := false
	for i := range lanes {
		source := from(i)
		if source < 0 || source >= lanes {
			panic(fmt.Sprintf("simd: lane %d of %d", source, lanes))
		}
		moves = moves || source != i
		for w := range words {
			pattern = append(pattern, byte(source*words+w))
		}
	}
	if !moves {
		return x
	}
	return Vec(x.b.emit(Inst{Op: OpPermute, Type: x.Type(), Args: [3]Value{x.id}, Data: string(pattern)}))
}

// Shuffle is Permute with a pattern that is data: one made by [Target.Pattern].
func (x Vec) Shuffle(pattern Vec) Vec { return x.binary(OpShuffle, pattern) }

// Convert returns x in the given precision. An F32 vector has twice the lanes
// of an F64 one: widening reads its lower half, and narrowing fills its lower
// half and zeroes the rest.
func (x Vec) Convert(t Type) Vec {
	switch t {
	case x.Type():
		return x
	case F64:
		return Vec(handle(x).apply(OpWiden, F64))
	default:
		return Vec(handle(x).apply(OpNarrow, F32))
	}
}

// Less returns x < y.
func (x Vec) Less(y Vec) Mask { return x.compare(OpLess, y) }

// LessEqual returns x <= y.
func (x Vec) LessEqual(y Vec) Mask { return x.compare(OpLessEqual, y) }

// Equal returns x == y.
func (x Vec) Equal(y Vec) Mask { return x.compare(OpEqual, y) }

// NotEqual returns x != y, which holds where either is NaN.
func (x Vec) NotEqual(y Vec) Mask { return x.compare(OpNotEqual, y) }

func (x Vec) compare(op Op, y Vec) Mask {
	return Mask(handle(x).apply(op, x.Type().mask(), handle(y)))
}

func (t Type) mask() Type { return t - F32 + Mask32 }

// Mask is one truth value for each lane of a vector.
type Mask handle

func (m Mask) binary(op Op, n Mask) Mask {
	return Mask(handle(m).apply(op, handle(m).typ(), handle(n)))
}

// And returns m && n.
func (m Mask) And(n Mask) Mask { return m.binary(OpAnd, n) }

// Or returns m || n.
func (m Mask) Or(n Mask) Mask { return m.binary(OpOr, n) }

// AndNot returns m && !n.
func (m Mask) AndNot(n Mask) Mask { return m.binary(OpAndNot, n) }

// Select returns x where m holds, and y elsewhere.
func (m Mask) Select(x, y Vec) Vec {
	handle(x).mustMatch(handle(y))
	if t := handle(m).typ(); t != x.Type().mask() {
		panic(fmt.Sprintf("simd: a %v selects from %v", t, x.Type()))
	}
	return Vec(m.b.emit(Inst{Op: OpSelect, Type: x.Type(), Args: [3]Value{m.id, x.id, y.id}}))
}

// Keep returns x where m holds, and zero elsewhere.
func (m Mask) Keep(x Vec) Vec { return m.Select(x, m.b.Const(x.Type(), 0)) }

// Bits returns the integer whose bit i is lane i.
func (m Mask) Bits() Int { return Int(handle(m).apply(OpBits, Integer)) }

// Any returns 1 if some lane holds, and 0 if none does.
func (m Mask) Any() Int {
	lanes := m.b.Target().Lanes(handle(m).typ())
	return m.Bits().Plus(1<<lanes - 1).ShiftRight(lanes)
}
