package mach

import "slices"

// allocator assigns registers in one pass. When it runs out it evicts the
// value whose next use is furthest away (Belady's rule), which is the best
// choice for the long straight bodies that kernels have.
type allocator struct {
	*liveness
	isa  ISA
	s    *Selector
	at   int // position in s.code
	out  Func
	open []header

	free   [classes][]int // the allocatable numbers
	holder [classes][32]Reg
	where  []Reg // the physical register of each virtual one, or 0
	slot   []int // its frame offset, or -1
	saved  []bool
	spare  [classes][]int // frame offsets of dead values
	heir   map[Reg]Reg    // the phi that a value goes on to become
}

func allocate(isa ISA, s *Selector) *Func {
	n := len(s.virtuals)
	a := &allocator{liveness: analyse(s), isa: isa, s: s,
		where: make([]Reg, n), slot: make([]int, n), saved: make([]bool, n), heir: map[Reg]Reg{}}
	for c := range classes {
		a.free[c] = isa.Registers(c)
	}
	for r, v := range s.virtuals {
		a.slot[r], a.saved[r] = v.home, v.home >= 0
		if v.next != 0 {
			a.heir[v.next] = Reg(r)
		}
	}
	for _, in := range slices.Backward(s.code) {
		if phi := a.heir[in.Regs[Dst]]; phi != 0 && (in.Kind == Copy || in.Tied) {
			a.heir[in.Regs[A]] = phi
		}
	}
	for at, in := range s.code {
		a.at = at
		switch in.Kind {
		case Loop:
			a.enter(in)
		case End:
			a.leave()
		default:
			a.assign(in)
		}
	}
	a.out.FrameSize = s.frameSize
	return &a.out
}

func (a *allocator) class(r Reg) Class { return a.s.virtuals[r].class }

func (a *allocator) dies(r Reg) bool { return a.nextUse(r, a.at) == never }

// assign gives registers to one instruction and emits it.
func (a *allocator) assign(in Inst) {
	a.commute(&in)
	virtuals := in.Regs
	dst, first := virtuals[Dst], virtuals[A]
	inPlace := in.Tied || in.Kind == Copy
	// A value that Dst overwrites can come straight from the frame.
	direct := inPlace && a.where[first] == 0 && !slices.Contains(virtuals[B:], first)
	for o := A; o < operands; o++ {
		r := virtuals[o]
		switch {
		case r == 0 || o == A && direct:
		case o == in.Folds && a.where[r] == 0 && virtuals[Base] == 0:
			in.Regs[o], in.Regs[Base], in.Disp = 0, a.isa.Frame(), int32(a.slot[r])
		default:
			in.Regs[o] = a.fetch(r, virtuals[A:])
		}
	}
	switch {
	case direct:
		in.Regs[A] = a.take(dst, virtuals[A:])
		a.load(first, in.Regs[A])
	case inPlace && !a.dies(first):
		to := a.take(dst, virtuals[A:])
		a.move(a.class(dst), to, in.Regs[A])
		in.Regs[A] = to
	}
	dead := slices.DeleteFunc(virtuals[A:], func(r Reg) bool { return r == 0 || !a.dies(r) })
	for _, r := range dead {
		a.unbind(r)
	}
	if dst != 0 {
		if in.Regs[Dst] = in.Regs[A]; !inPlace {
			in.Regs[Dst] = a.take(dst, nil)
		}
		a.bind(dst, in.Regs[Dst])
	}
	// Only now, or a value evicted for Dst could overwrite a memory operand.
	for _, r := range dead {
		a.retire(r)
	}
	if in.Kind == Plain {
		a.out.Body = append(a.out.Body, in)
	}
}

// commute reorders operands so that a tied instruction overwrites a value that
// is not needed again, and so that a value in the frame is read from there.
func (a *allocator) commute(in *Inst) {
	merit := func(r Reg) int {
		switch {
		case a.where[r] == 0:
			return 0
		case !in.Tied || !a.dies(r):
			return 1
		case a.where[r] != a.preferred(in.Regs[Dst]):
			return 2
		}
		return 3
	}
	best := A
	for o := B; o <= C; o++ {
		if in.Swapped[o] != nil && in.Regs[o] != 0 && merit(in.Regs[o]) > merit(in.Regs[best]) {
			best = o
		}
	}
	if best != A {
		in.Op, in.Regs[A], in.Regs[best] = in.Swapped[best], in.Regs[best], in.Regs[A]
	}
}

// fetch returns the register that holds r, loading it if need be.
func (a *allocator) fetch(r Reg, keep []Reg) Reg {
	if a.where[r] == 0 {
		a.bind(r, a.take(r, keep))
		a.load(r, a.where[r])
	}
	return a.where[r]
}

// take returns an empty register for r, evicting a value outside keep if there
// is none.
func (a *allocator) take(r Reg, keep []Reg) Reg {
	c := a.class(r)
	if p := a.preferred(r); p != 0 && a.holder[c][p.Number()] == 0 {
		return p
	}
	var awaited, victim Reg
	furthest := -1
	for _, n := range a.free[c] {
		switch h := a.holder[c][n]; {
		case h == 0 && (len(a.open) == 0 || a.open[len(a.open)-1].holder[c][n] == 0):
			return Physical(n)
		case h == 0:
			awaited = Physical(n)
		}
	}
	if awaited != 0 {
		return awaited
	}
	for _, n := range a.free[c] {
		if h := a.holder[c][n]; !slices.Contains(keep, h) && a.nextUse(h, a.at) > furthest {
			victim, furthest = h, a.nextUse(h, a.at)
		}
	}
	p := a.where[victim]
	a.evict(victim)
	return p
}

// preferred returns the register in which the innermost loop expects r at its
// end, if there is one.
func (a *allocator) preferred(r Reg) Reg {
	if len(a.open) == 0 {
		return 0
	}
	h := &a.open[len(a.open)-1]
	if p := h.find(a.class(r), a.heir[r]); p != 0 {
		return p
	}
	return h.find(a.class(r), r)
}

func (a *allocator) bind(r, p Reg) { a.where[r], a.holder[a.class(r)][p.Number()] = p, r }

func (a *allocator) unbind(r Reg) {
	if p := a.where[r]; p != 0 {
		a.where[r], a.holder[a.class(r)][p.Number()] = 0, 0
	}
}

// retire frees the register and the slot of a dead value.
func (a *allocator) retire(r Reg) {
	a.unbind(r)
	if a.slot[r] >= 0 && a.s.virtuals[r].home < 0 && !a.inOwnLoop(r, a.at) {
		a.spare[a.class(r)] = append(a.spare[a.class(r)], a.slot[r])
		a.slot[r] = -1
	}
}

// evict moves r from its register to the frame.
func (a *allocator) evict(r Reg) {
	if !a.saved[r] {
		a.store(r, a.where[r])
		a.saved[r] = true
	}
	a.unbind(r)
}

// store writes a register to r's slot.
func (a *allocator) store(r, from Reg) {
	c := a.class(r)
	switch last := len(a.spare[c]) - 1; {
	case a.slot[r] >= 0:
	case last >= 0:
		a.slot[r], a.spare[c] = a.spare[c][last], a.spare[c][:last]
	case c == Vector:
		a.slot[r] = a.s.reserve(a.s.Program.Target.Bytes())
	default:
		a.slot[r] = a.s.reserve(8)
	}
	a.out.Spills++
	a.out.Body = append(a.out.Body, Inst{Op: a.isa.Store(c), Regs: Regs{A: from, Base: a.isa.Frame()}, Disp: int32(a.slot[r])})
}

func (a *allocator) load(r, to Reg) {
	a.out.Body = append(a.out.Body, Inst{Op: a.isa.Load(a.class(r)), Regs: Regs{Dst: to, Base: a.isa.Frame()}, Disp: int32(a.slot[r])})
}

func (a *allocator) move(c Class, to, from Reg) {
	a.out.Body = append(a.out.Body, Inst{Op: a.isa.Move(c), Regs: Regs{to, from}})
}
