package mach

import (
	"encoding/binary"
	"slices"

	"github.com/weft-hpc/weft/simd"
)

// virtual describes a virtual register. Each has one definition.
type virtual struct {
	class Class
	// home is the frame offset of a constant or parameter, and -1 otherwise.
	home int
	// next is the value that a phi takes at the end of its loop.
	next Reg
}

// Selector turns a program into machine instructions on virtual registers.
// Value v lives in Reg(v). An ISA may fold one instruction into another without
// further care: whatever ends up unused is dropped.
type Selector struct {
	Program *simd.Program

	isa       ISA
	code      []Inst
	virtuals  []virtual
	phis      [][]Reg // of each loop, in the order of the code
	useCount  []int
	epoch     []int // equal for values with no store and no loop's edge between them
	frameSize int
	constants []Constant
	pooled    map[string]Reg
}

func selectAll(isa ISA, p *simd.Program) *Selector {
	s := &Selector{
		Program:   p,
		isa:       isa,
		virtuals:  make([]virtual, len(p.Code)),
		useCount:  make([]int, len(p.Code)),
		epoch:     make([]int, len(p.Code)),
		frameSize: ParamOffset(p, simd.Integer, p.Ints),
		pooled:    map[string]Reg{},
	}
	epoch := 0
	for v, in := range p.Code {
		s.virtuals[v] = virtual{class: isa.Class(in.Type), home: -1}
		for _, a := range in.Args {
			s.useCount[a]++
		}
		if s.epoch[v] = epoch; in.Op.HasEffect() {
			epoch++
		}
	}
	var phis []Reg
	var open []int
	for v, in := range p.Code {
		r := Reg(v)
		switch in.Op {
		case simd.OpNone:
		case simd.OpConst:
			if in.Type == simd.Integer {
				in.Data = string(binary.LittleEndian.AppendUint64(nil, uint64(in.Imm)))
			}
			s.virtuals[v].home = s.pool(in.Data)
		case simd.OpParam:
			s.virtuals[v].home = ParamOffset(p, in.Type, int(in.Imm))
		case simd.OpPhi:
			s.Emit(Inst{Kind: Copy, Regs: Regs{r, Reg(in.Args[0])}})
			phis = append(phis, r)
		case simd.OpLoop:
			s.Emit(Inst{Kind: Loop, Regs: Regs{A: Reg(in.Args[0]), B: Reg(in.Args[1])}})
			open = append(open, len(s.phis))
			s.phis, phis = append(s.phis, phis), nil
		case simd.OpEnd:
			// A fresh copy for each phi means that none is overwritten while
			// another still needs it.
			for _, phi := range s.phis[open[len(open)-1]] {
				next := s.Temp(s.virtuals[phi].class)
				s.virtuals[phi].next = next
				s.Emit(Inst{Kind: Copy, Regs: Regs{next, Reg(p.Code[phi].Args[1])}})
			}
			s.Emit(Inst{Kind: End})
			open = open[:len(open)-1]
		default:
			isa.Select(s, simd.Value(v))
		}
	}
	s.dropUnused()
	return s
}

func (s *Selector) dropUnused() {
	used := make([]bool, len(s.virtuals))
	var kept []Inst
	for _, in := range slices.Backward(s.code) {
		if in.Kind != Plain || in.Regs[Dst] == 0 || used[in.Regs[Dst]] {
			for _, r := range in.uses() {
				used[r] = true
			}
			kept = append(kept, in)
		}
	}
	slices.Reverse(kept)
	s.code = kept
}

// Emit appends an instruction and returns its Dst.
func (s *Selector) Emit(in Inst) Reg {
	s.code = append(s.code, in)
	return in.Regs[Dst]
}

// Temp returns a new virtual register.
func (s *Selector) Temp(c Class) Reg {
	s.virtuals = append(s.virtuals, virtual{class: c, home: -1})
	return Reg(len(s.virtuals) - 1)
}

// Constant returns a virtual register that holds the given vector.
func (s *Selector) Constant(data []byte) Reg {
	r, ok := s.pooled[string(data)]
	if !ok {
		r = s.Temp(Vector)
		s.virtuals[r].home = s.pool(string(data))
		s.pooled[string(data)] = r
	}
	return r
}

func (s *Selector) pool(data string) int {
	offset := s.reserve(len(data))
	s.constants = append(s.constants, Constant{offset, data})
	return offset
}

// reserve returns aligned room in the frame.
func (s *Selector) reserve(size int) int {
	offset := (s.frameSize + size - 1) / size * size
	s.frameSize = offset + size
	return offset
}

// Inst returns the instruction that defines v.
func (s *Selector) Inst(v simd.Value) *simd.Inst { return &s.Program.Code[v] }

// StartsBlock reports whether v is the first value inside or after a loop.
func (s *Selector) StartsBlock(v simd.Value) bool {
	op := s.Inst(v - 1).Op
	return op == simd.OpLoop || op == simd.OpEnd
}

// Absorbs reports whether user may compute v as part of its own instruction.
func (s *Selector) Absorbs(user, v simd.Value) bool {
	return s.useCount[v] == 1 && s.epoch[v] == s.epoch[user]
}

// Immediate returns v's value if it is an integer constant below 2^bits in size.
func (s *Selector) Immediate(v simd.Value, bits int) (int64, bool) {
	in := s.Inst(v)
	return in.Imm, in.Op == simd.OpConst && in.Type == simd.Integer && -1<<bits < in.Imm && in.Imm < 1<<bits
}

// IsZero reports whether v is a vector with no bit set.
func (s *Selector) IsZero(v simd.Value) bool {
	in := s.Inst(v)
	return in.Op == simd.OpConst && in.Data == string(make([]byte, s.Program.Target.Bytes()))
}
