package mach

import (
	"cmp"
	"maps"
	"slices"
)

// header is the allocator's state at the top of a loop. The end of the body
// restores it, so it is also the state after the loop.
type header struct {
	*loop
	test   Inst
	holder [classes][32]Reg
	saved  []bool
}

func (h *header) find(c Class, r Reg) Reg {
	if r == 0 {
		return 0
	}
	return Physical(slices.Index(h.holder[c][:], r))
}

// working is how many registers of a class one instruction can need.
const working = 4

// enter decides which values stay in registers all through a loop: its test's
// operands, its phis, and then the outside values that it reads most, as far as
// they leave room for the body.
func (a *allocator) enter(test Inst) {
	lp := a.loops[a.at]
	outside := slices.SortedFunc(maps.Keys(lp.weight), func(x, y Reg) int {
		return cmp.Or(cmp.Compare(lp.weight[y], lp.weight[x]), cmp.Compare(x, y))
	})
	resident := slices.Compact([]Reg{test.Regs[A], test.Regs[B]})
	for c := range classes {
		room := len(a.free[c]) - lp.pressure[c]
		count := 0
		for _, r := range resident {
			if a.class(r) == c {
				count++
				if a.carrier[r] != lp {
					room--
				}
			}
		}
		others := func(list []Reg) []Reg {
			return slices.DeleteFunc(slices.Clone(list), func(r Reg) bool {
				return r == 0 || a.class(r) != c || slices.Contains(resident, r)
			})
		}
		admit := func(list []Reg, most int) {
			n := max(0, min(len(list), most, len(a.free[c])-count))
			resident, count = append(resident, list[:n]...), count+n
		}
		admit(others(lp.phis), len(a.free[c])-working-count)
		read := others(outside)
		if len(read) > room {
			room-- // one to load the rest into
		}
		admit(read, room)
		idle := slices.DeleteFunc(others(a.holder[c][:]), func(r Reg) bool { return a.carrier[r] == lp })
		admit(idle, room-len(read))
	}
	for c := range classes {
		for _, r := range a.holder[c] {
			if r != 0 && !slices.Contains(resident, r) {
				a.evict(r)
			}
		}
	}
	for _, r := range resident {
		a.fetch(r, resident)
	}
	for _, phi := range lp.phis {
		a.saved[phi] = a.where[phi] == 0
	}
	test.Regs[A], test.Regs[B] = a.where[test.Regs[A]], a.where[test.Regs[B]]
	a.out.Body = append(a.out.Body, test)
	a.open = append(a.open, header{lp, test, a.holder, slices.Clone(a.saved)})
	for _, phi := range lp.phis {
		if a.dies(phi) {
			a.unbind(phi)
		}
	}
}

// leave puts every value where the top of the loop expects it.
func (a *allocator) leave() {
	h := a.open[len(a.open)-1]
	for _, phi := range h.phis {
		if next := a.s.virtuals[phi].next; h.find(a.class(phi), phi) == 0 {
			a.store(phi, a.fetch(next, nil))
			a.unbind(next)
		}
	}
	for c := range classes {
		wanted := h.holder[c]
		for n, r := range wanted {
			if a.carrier[r] == h.loop {
				wanted[n] = a.s.virtuals[r].next
			}
		}
		a.arrange(c, &wanted)
	}
	h.test.Kind = End
	a.out.Body = append(a.out.Body, h.test)

	a.open, a.saved = a.open[:len(a.open)-1], h.saved
	for _, phi := range h.phis {
		a.retire(a.s.virtuals[phi].next)
	}
	for c := range classes {
		for n, r := range h.holder[c] {
			if r != 0 {
				a.bind(r, Physical(n))
			}
		}
	}
	for _, r := range append(slices.Sorted(maps.Keys(h.weight)), h.phis...) {
		if a.dies(r) {
			a.retire(r)
		}
	}
}

// arrange makes the registers of a class hold the wanted values and no others.
func (a *allocator) arrange(c Class, wanted *[32]Reg) {
	for _, r := range a.holder[c] {
		if r != 0 && !slices.Contains(wanted[:], r) {
			a.unbind(r)
		}
	}
	for {
		var blocked Reg
		moved := false
		for n, r := range wanted {
			switch from := a.where[r]; {
			case from == 0 || from == Physical(n):
			case a.holder[c][n] != 0:
				blocked = r
			default:
				a.move(c, Physical(n), from)
				a.unbind(r)
				a.bind(r, Physical(n))
				moved = true
			}
		}
		if blocked == 0 {
			break
		}
		if !moved {
			a.breakCycle(blocked)
		}
	}
	for n, r := range wanted {
		if r != 0 && a.where[r] == 0 {
			a.bind(r, Physical(n))
			a.load(r, Physical(n))
		}
	}
}

// breakCycle takes r out of a ring of values that want each other's registers.
func (a *allocator) breakCycle(r Reg) {
	c := a.class(r)
	for _, n := range a.free[c] {
		if a.holder[c][n] == 0 && a.open[len(a.open)-1].holder[c][n] == 0 {
			a.move(c, Physical(n), a.where[r])
			a.unbind(r)
			a.bind(r, Physical(n))
			return
		}
	}
	a.evict(r)
}
