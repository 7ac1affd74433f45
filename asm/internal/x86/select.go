package x86

import (
	"encoding/binary"

	"github.com/weft-hpc/weft/asm/internal/mach"
	"github.com/weft-hpc/weft/simd"
)

// selection is the choice of instructions for one value.
type selection struct {
	*ISA
	s       *mach.Selector
	v       simd.Value
	in      *simd.Inst
	dst     mach.Reg
	a, b, c mach.Reg
}

// Select implements [mach.ISA].
func (isa *ISA) Select(s *mach.Selector, v simd.Value) {
	x := isa.selection(s, v)
	switch in := x.in; {
	case in.Op == simd.OpLoad:
		x.load()
	case in.Op == simd.OpStore || in.Op == simd.OpStream:
		x.store()
	case in.Op == simd.OpPrefetch:
		s.Emit(addressed(mach.Inst{Op: prefetch}, in))
	case in.Type == simd.Integer || in.Type == simd.Memory:
		x.integer()
	case in.Op == simd.OpSelect:
		x.choose()
	default:
		s.Emit(x.vector())
	}
}

func (isa *ISA) selection(s *mach.Selector, v simd.Value) selection {
	in := s.Inst(v)
	return selection{isa, s, v, in, mach.Reg(v), mach.Reg(in.Args[0]), mach.Reg(in.Args[1]), mach.Reg(in.Args[2])}
}

func commutes(op simd.Op) bool {
	switch op {
	case simd.OpAdd, simd.OpMul, simd.OpAnd, simd.OpOr, simd.OpXor, simd.OpAddBits, simd.OpEqual, simd.OpNotEqual:
		return true
	}
	return false
}

// addressed returns m with the address of a load or a store.
func addressed(m mach.Inst, access *simd.Inst) mach.Inst {
	m.Regs[mach.Base], m.Regs[mach.Index] = mach.Reg(access.Args[0]), mach.Reg(access.Args[1])
	m.Scale, m.Disp = access.Scale, int32(access.Imm)
	return m
}

func (x selection) load() {
	size := int(x.in.Size)
	m := mach.Inst{Regs: mach.Regs{x.dst}}
	switch {
	case x.in.Type == simd.Integer:
		m.Op = [...]*opcode{loadl, loadq}[size/8]
	case size == x.width:
		m.Op = x.Load(mach.Vector)
	case !x.legacy:
		m.Op = x.form(broadcasts[size], x.in.Type, x.width)
	case size == 8:
		m.Op = x.form(movddup, x.in.Type, x.width)
	default:
		first := x.s.Emit(addressed(mach.Inst{Op: x.form(movss, simd.F32, 16), Regs: mach.Regs{x.s.Temp(mach.Vector)}}, x.in))
		x.s.Emit(mach.Inst{Op: x.form(pshufd, simd.F32, 16), Regs: mach.Regs{x.dst, first}})
		return
	}
	x.s.Emit(addressed(m, x.in))
}

func (x selection) store() {
	size := int(x.in.Size)
	m := mach.Inst{Regs: mach.Regs{mach.A: x.c}}
	switch {
	case x.s.Inst(x.in.Args[2]).Type == simd.Integer:
		m.Op = [...]*opcode{storel, storeq}[size/8]
	case x.in.Op == simd.OpStream:
		m.Op = x.form(movntps, simd.F32, size)
	case size < 16:
		m.Op = x.form(shortStores[size], simd.F32, 16)
	default:
		m.Op = x.form(storeups, simd.F32, size)
	}
	x.s.Emit(addressed(m, x.in))
}

func (x selection) integer() {
	m := mach.Inst{Op: integerOps[x.in.Op], Regs: mach.Regs{x.dst, x.a, x.b}, Imm: x.in.Imm, Tied: true}
	switch x.in.Op {
	case simd.OpAdd:
		m = mach.Inst{Op: leaq, Regs: mach.Regs{mach.Dst: x.dst, mach.Base: x.a, mach.Index: x.b}, Scale: 1}
		if n, ok := x.s.Immediate(x.in.Args[1], 31); ok {
			m.Regs[mach.Index], m.Disp = 0, int32(n)
		}
	case simd.OpMin:
		// The moves that the allocator may put between these two leave the flags alone.
		x.s.Emit(mach.Inst{Op: cmpq, Regs: mach.Regs{mach.A: x.a, mach.B: x.b}})
		m.Op = cmovqgt
	case simd.OpTrailingZeros:
		m.Op, m.Tied = tzcntq, false
	case simd.OpBits:
		m.Op, m.Tied = kbits, false
		if !x.predicates {
			op := x.form(movmskp, x.s.Inst(x.in.Args[0]).Type, x.width)
			op.reg, m.Op = gDst, op
		}
	case simd.OpShiftLeft, simd.OpShiftRight:
		if x.in.Imm == 1 {
			m.Op = shiftsByOne[x.in.Op]
		}
	default:
		if commutes(x.in.Op) {
			m.Swapped[mach.B] = m.Op
		}
	}
	x.s.Emit(m)
}

// vector returns the one instruction that computes a vector or a mask.
func (x selection) vector() mach.Inst {
	op, t := x.in.Op, x.in.Type
	if op == simd.OpAndNot {
		x.a, x.b = x.b, x.a // x86 inverts its first operand
	}
	if condition, ok := conditions[op]; ok {
		m := x.generic(cmpp, op)
		if m.Imm = condition; x.predicates {
			m.Op.(*opcode).reg = kDst
		}
		return m
	}
	if x.Class(t) == mach.Predicate {
		return mach.Inst{Op: predicateOps[op], Regs: mach.Regs{x.dst, x.a, x.b}}
	}
	switch op {
	case simd.OpFMA, simd.OpFNMA:
		return x.fused()
	case simd.OpOr: // AVX-512 can rotate, which is most of what a random generator does
		up, down := x.s.Inst(x.in.Args[0]), x.s.Inst(x.in.Args[1])
		if x.predicates && t == simd.F64 && up.Op == simd.OpShiftLeft && down.Op == simd.OpShiftRight && up.Args == down.Args && up.Imm+down.Imm == 64 {
			return mach.Inst{Op: x.form(rotate64, t, x.width), Regs: mach.Regs{x.dst, mach.Reg(up.Args[0])}, Imm: up.Imm}
		}
	case simd.OpPermute:
		return x.permute()
	case simd.OpShuffle:
		if x.legacy {
			return x.generic(pshufb, op)
		}
		x.a, x.b = x.b, x.a
		return x.generic(permps, op)
	case simd.OpWiden:
		m := x.form(cvtps2pd, t, x.width)
		m.rm.file = vectorFile(x.width / 2)
		return mach.Inst{Op: m, Regs: mach.Regs{x.dst, x.a}}
	case simd.OpNarrow:
		m := x.form(cvtpd2ps, t, x.width)
		m.reg.file = vectorFile(x.width / 2)
		return mach.Inst{Op: m, Regs: mach.Regs{x.dst, x.a}}
	}
	if pair, ok := laneOps[op]; ok {
		m := x.generic(pair[t.Size()/8], op)
		if op == simd.OpFloor {
			m.Imm = 9 // round down, and raise no exception
		}
		return m
	}
	return x.generic(arithmetic[op], op)
}

// generic returns Dst = A op B, or Dst = op A.
func (x selection) generic(f family, op simd.Op) mach.Inst {
	m := mach.Inst{Op: x.form(f, x.in.Type, x.width), Regs: mach.Regs{x.dst, x.a, x.b}, Imm: x.in.Imm}
	m.Tied = x.legacy && f.shape != unaryShape
	if f.shape != binaryShape {
		return m
	}
	if commutes(op) {
		m.Swapped[mach.B] = m.Op
		if x.foldable(m.Regs[mach.A]) && !x.foldable(m.Regs[mach.B]) {
			m.Regs[mach.A], m.Regs[mach.B] = x.b, x.a
		}
	}
	return x.fold(m, mach.B)
}

func (x selection) fused() mach.Inst {
	forms := fusedOps[x.in.Op]
	form := func(i int) *opcode { return x.form(forms[i], x.in.Type, x.width) }
	m := mach.Inst{Op: form(0), Regs: mach.Regs{x.dst, x.c, x.a, x.b}, Tied: true}
	m.Swapped[mach.B], m.Swapped[mach.C] = form(1), form(2)
	// Of the two factors, the one likelier to be in memory goes where memory may be.
	if op := x.s.Inst(x.in.Args[0]).Op; x.foldable(x.a) || op == simd.OpConst || op == simd.OpParam {
		m.Regs[mach.B], m.Regs[mach.C] = x.b, x.a
	}
	return x.fold(m, mach.C)
}

// foldable reports whether r is a load that can become a memory operand.
func (x selection) foldable(r mach.Reg) bool {
	if x.legacy || int(r) >= len(x.s.Program.Code) {
		return false
	}
	in := x.s.Inst(simd.Value(r))
	return in.Op == simd.OpLoad && int(in.Size) == x.width && x.s.Absorbs(x.v, simd.Value(r))
}

func (x selection) fold(m mach.Inst, o mach.Operand) mach.Inst {
	if r := m.Regs[o]; x.foldable(r) {
		m.Regs[o] = 0
		return addressed(m, x.s.Inst(simd.Value(r)))
	}
	m.Folds = o
	return m
}

func (x selection) permute() mach.Inst {
	pattern := x.in.Data
	var within int64 // the pattern as an immediate, if every 16 bytes repeat it
	var indices []byte
	repeats := true
	for i := range len(pattern) {
		within |= int64(pattern[i%4]&3) << (i % 4 * 2)
		repeats = repeats && int(pattern[i]) == i&^3|int(pattern[i%4]&3)
		indices = binary.LittleEndian.AppendUint32(indices, uint32(pattern[i]))
	}
	f := permilps
	switch {
	case !repeats:
		return mach.Inst{Op: x.form(permps, simd.F32, x.width), Regs: mach.Regs{x.dst, x.s.Constant(indices), x.a}}
	case x.legacy:
		f = pshufd
	}
	return mach.Inst{Op: x.form(f, simd.F32, x.width), Regs: mach.Regs{x.dst, x.a}, Imm: within}
}

// choose selects instructions for Dst = a ? b : c.
func (x selection) choose() {
	zeroes := x.s.IsZero(x.in.Args[2])
	bitwise := func(op simd.Op, dst, a, b mach.Reg) mach.Reg {
		y := x
		y.dst, y.a, y.b = dst, a, b
		return x.s.Emit(y.generic(arithmetic[op], op))
	}
	switch {
	case !x.predicates && zeroes:
		bitwise(simd.OpAnd, x.dst, x.a, x.b)
	case !x.predicates:
		yes := bitwise(simd.OpAnd, x.s.Temp(mach.Vector), x.a, x.b)
		no := bitwise(simd.OpAndNot, x.s.Temp(mach.Vector), x.a, x.c)
		bitwise(simd.OpOr, x.dst, yes, no)
	case !zeroes:
		x.s.Emit(mach.Inst{Op: x.form(blendmp, x.in.Type, x.width), Regs: mach.Regs{x.dst, x.c, x.b, mach.Guard: x.a}, Folds: mach.B})
	default:
		// AVX-512 zeroes lanes for free in the instruction that computes them.
		m := mach.Inst{Op: x.form(vmovap, x.in.Type, x.width), Regs: mach.Regs{mach.A: x.b}}
		source := x.in.Args[1]
		if _, ok := arithmetic[x.s.Inst(source).Op]; ok && x.s.Absorbs(x.v, source) {
			m = x.selection(x.s, source).vector()
		}
		m.Op.(*opcode).name += ".Z"
		m.Regs[mach.Dst], m.Regs[mach.Guard] = x.dst, x.a
		x.s.Emit(m)
	}
}
