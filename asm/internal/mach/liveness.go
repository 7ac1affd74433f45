package mach

import (
	"math"
	"slices"
)

// never is the next use of a dead value.
const never = math.MaxInt

// loop is what the allocator knows of a loop before it enters it.
type loop struct {
	start, end int // positions of Loop and End
	phis       []Reg
	// weight has the values that come from outside and are read inside, with
	// an estimate of how often.
	weight map[Reg]float64
	// pressure is the most values born in the loop that are alive at once.
	pressure [classes]int
}

// liveness has the positions at which each virtual register is needed.
type liveness struct {
	uses    [][]int // ascending
	loops   map[int]*loop
	carrier map[Reg]*loop // of each phi
}

func analyse(s *Selector) *liveness {
	l := &liveness{uses: make([][]int, len(s.virtuals)), loops: map[int]*loop{}, carrier: map[Reg]*loop{}}
	born := make([]int, len(s.virtuals))
	for r := range born {
		born[r] = -1
	}
	var open []*loop
	use := func(r Reg, at int) {
		l.uses[r] = append(l.uses[r], at)
		for depth, lp := range slices.Backward(open) {
			if born[r] > lp.start {
				break
			}
			lp.weight[r] += math.Pow(8, float64(len(open)-depth))
		}
	}
	for at, in := range s.code {
		switch in.Kind {
		case Loop:
			lp := &loop{start: at, phis: s.phis[len(l.loops)], weight: map[Reg]float64{}}
			l.loops[at], open = lp, append(open, lp)
			for _, phi := range lp.phis {
				l.carrier[phi] = lp
				use(phi, at)
			}
		case End:
			lp := open[len(open)-1]
			lp.end = at
			for _, phi := range lp.phis {
				use(s.virtuals[phi].next, at)
				delete(lp.weight, phi)
			}
			// The next iteration reads these again.
			for r := range lp.weight {
				l.uses[r] = append(l.uses[r], at)
			}
			open = open[:len(open)-1]
			l.measure(lp, s)
		}
		for _, r := range in.uses() {
			if r != 0 {
				use(r, at)
			}
		}
		born[in.Regs[Dst]] = at
	}
	return l
}

// measure finds the pressure of a loop whose End has just been seen.
func (l *liveness) measure(lp *loop, s *Selector) {
	change := make([][classes]int, lp.end-lp.start+1)
	alive := func(r Reg, from int) {
		if uses := l.uses[r]; len(uses) > 0 {
			change[from-lp.start][s.virtuals[r].class]++
			change[uses[len(uses)-1]-lp.start][s.virtuals[r].class]--
		}
	}
	for _, phi := range lp.phis {
		alive(phi, lp.start)
	}
	for at := lp.start; at < lp.end; at++ {
		alive(s.code[at].Regs[Dst], at)
	}
	var now [classes]int
	for _, step := range change {
		for c := range now {
			now[c] += step[c]
			lp.pressure[c] = max(lp.pressure[c], now[c])
		}
	}
}

// nextUse returns the first position after at where r's present value is read.
func (l *liveness) nextUse(r Reg, at int) int {
	i, _ := slices.BinarySearch(l.uses[r], at+1)
	if i == len(l.uses[r]) {
		return never
	}
	// What is read after a phi's loop is the value of a later iteration.
	if l.inOwnLoop(r, at) && l.uses[r][i] > l.carrier[r].end {
		return never
	}
	return l.uses[r][i]
}

func (l *liveness) inOwnLoop(r Reg, at int) bool {
	lp := l.carrier[r]
	return lp != nil && lp.start <= at && at < lp.end
}
