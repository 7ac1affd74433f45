package arm64

import (
	"math/bits"

	"github.com/weft-hpc/weft/asm/internal/mach"
	"github.com/weft-hpc/weft/simd"
)

// indexed is a buffer's address plus a scaled index.
type indexed struct {
	buffer, index simd.Value
	scale         uint8
}

// selection is the choice of instructions for one value.
type selection struct {
	s       *mach.Selector
	in      *simd.Inst
	dst     mach.Reg
	a, b, c mach.Reg
}

// Select implements [mach.ISA].
func (isa *ISA) Select(s *mach.Selector, v simd.Value) {
	in := s.Inst(v)
	x := selection{s, in, mach.Reg(v), mach.Reg(in.Args[0]), mach.Reg(in.Args[1]), mach.Reg(in.Args[2])}
	if s.StartsBlock(v) {
		clear(isa.sums)
	}
	switch {
	case in.Op == simd.OpLoad || in.Op == simd.OpStore || in.Op == simd.OpStream || in.Op == simd.OpPrefetch:
		x.access(isa.sums)
	case in.Type == simd.Integer || in.Type == simd.Memory:
		x.integer()
	default:
		x.vector()
	}
}

func (x selection) emit(op plain, dst, a, b mach.Reg) mach.Reg {
	return x.s.Emit(mach.Inst{Op: op, Regs: mach.Regs{dst, a, b}})
}

func (x selection) temp(c mach.Class, op plain, a, b mach.Reg) mach.Reg {
	return x.emit(op, x.s.Temp(c), a, b)
}

// access selects a load or a store. Arm's cores detect streams of stores on
// their own, so OpStream is a plain store.
func (x selection) access(sums map[indexed]mach.Reg) {
	base := x.a
	if x.b != 0 {
		key := indexed{x.in.Args[0], x.in.Args[1], x.in.Scale}
		if sums[key] == 0 {
			sums[key] = x.temp(mach.General, add|plain(bits.TrailingZeros8(x.in.Scale))<<10, x.a, x.b)
		}
		base = sums[key]
	}
	m := mach.Inst{Regs: mach.Regs{mach.A: x.c, mach.Base: base}, Disp: int32(x.in.Imm)}
	table := vectorStores
	switch {
	case x.in.Op == simd.OpPrefetch:
		table = prefetches
	case x.in.Type == simd.Integer:
		table, m.Regs[mach.Dst] = integerLoads, x.dst
	case x.in.Op == simd.OpLoad:
		table, m.Regs[mach.Dst] = vectorLoads, x.dst
	case x.s.Inst(x.in.Args[2]).Type == simd.Integer:
		table = integerStores
	}
	m.Op = bySize(table, x.in.Size)
	x.s.Emit(m)
}

func (x selection) integer() {
	shift := plain(x.in.Imm)
	n, small := x.s.Immediate(x.in.Args[1], 12)
	switch op := x.in.Op; {
	case op == simd.OpAdd && small && n >= 0:
		x.emit(addImmediate|plain(n)<<10, x.dst, x.a, 0)
	case op == simd.OpAdd && small:
		x.emit(subImmediate|plain(-n)<<10, x.dst, x.a, 0)
	case op == simd.OpMin:
		// The moves that the allocator may put between these two leave the flags alone.
		x.emit(compare, 0, x.a, x.b)
		x.emit(cselLT, x.dst, x.a, x.b)
	case op == simd.OpShiftLeft:
		x.emit(ubfm|(64-shift)<<16|(63-shift)<<10, x.dst, x.a, 0)
	case op == simd.OpShiftRight:
		x.emit(ubfm|shift<<16|63<<10, x.dst, x.a, 0)
	case op == simd.OpTrailingZeros:
		x.emit(clz, x.dst, x.temp(mach.General, rbit, x.a, 0), 0)
	case op == simd.OpBits:
		size := x.s.Inst(x.in.Args[0]).Type.Size()
		weights := make([]byte, 16)
		for lane := range 16 / size {
			weights[lane*size] = 1 << lane
		}
		weighted := x.temp(mach.Vector, and, x.a, x.s.Constant(weights))
		x.emit(fmov, x.dst, x.temp(mach.Vector, addv, weighted, 0), 0)
	default:
		x.emit(integerOps[op], x.dst, x.a, x.b)
	}
}

func (x selection) vector() {
	size, laneBits := plain(x.in.Type.Size()/8*double), plain(8*x.in.Type.Size())
	switch op := x.in.Op; op {
	case simd.OpFMA, simd.OpFNMA:
		x.s.Emit(mach.Inst{Op: sized[op] | size, Regs: mach.Regs{x.dst, x.c, x.a, x.b}, Tied: true})
	case simd.OpLess:
		x.emit(fcmgt|size, x.dst, x.b, x.a)
	case simd.OpLessEqual:
		x.emit(fcmge|size, x.dst, x.b, x.a)
	case simd.OpNotEqual:
		x.emit(not, x.dst, x.temp(mach.Vector, fcmeq|size, x.a, x.b), 0)
	case simd.OpMin: // FMIN and FMAX would treat NaN and -0 otherwise than x86 does
		x.choose(x.temp(mach.Vector, fcmgt|size, x.b, x.a), x.a, x.b)
	case simd.OpMax:
		x.choose(x.temp(mach.Vector, fcmgt|size, x.a, x.b), x.a, x.b)
	case simd.OpSelect:
		if x.s.IsZero(x.in.Args[2]) {
			x.emit(and, x.dst, x.a, x.b)
		} else {
			x.choose(x.a, x.b, x.c)
		}
	case simd.OpShiftLeft:
		x.emit(shl|(laneBits+plain(x.in.Imm))<<16, x.dst, x.a, 0)
	case simd.OpShiftRight:
		x.emit(ushr|(2*laneBits-plain(x.in.Imm))<<16, x.dst, x.a, 0)
	case simd.OpPermute:
		from := make([]byte, 16)
		for i := range from {
			from[i] = 4*x.in.Data[i/4] + byte(i%4)
		}
		x.emit(tbl, x.dst, x.a, x.s.Constant(from))
	default:
		word, ok := unsized[op]
		if !ok {
			word = sized[op] | size
		}
		x.emit(word, x.dst, x.a, x.b)
	}
}

func (x selection) choose(mask, yes, no mach.Reg) {
	m := mach.Inst{Op: bsl, Regs: mach.Regs{x.dst, mask, yes, no}, Tied: true}
	m.Swapped[mach.C] = bit
	x.s.Emit(m)
}
