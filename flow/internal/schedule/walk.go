package schedule

import (
	"math/rand/v2"
	"slices"
)

// A walk is an order that changes by moves, each of which rearranges one window
// of steps. What is held outside a window does not depend on the order inside,
// so a move is priced from its window alone.
type walk struct {
	*dag
	rng   *rand.PCG
	work  int64   // done so far
	order []int   // the task at each step
	usage []int64 // the bytes held at each step
	step  []int   // the step of each task
	last  []int   // the last user of each object
	net   []int64 // bytes that a task keeps, less those it frees

	// The move in hand, which starts at step lo.
	lo       int
	newOrder []int
	newUsage []int64
	group    []int    // the tasks that move
	moving   []bool   // whether a task is in group
	handed   [][2]int // objects whose last user changed, with the former one
}

func newWalk(d *dag, seed uint64) *walk {
	return &walk{dag: d, rng: rand.NewPCG(seed, 0), moving: make([]bool, len(d.Tasks))}
}

// intn draws from [0, n) in the same way whatever the word size or Go release.
func (w *walk) intn(n int) int {
	return int(w.rng.Uint64() >> 32 * uint64(n) >> 32)
}

func (w *walk) reset(order []int) {
	w.order, w.usage, w.net = slices.Clone(order), w.Usage(order), slices.Clone(w.kept)
	w.step, w.last = w.lifetimes(order)
	for o, i := range w.last {
		if w.last[o] = order[i]; len(w.users[o]) > 0 {
			w.net[order[i]] -= w.Objects[o].Bytes
		}
	}
}

// propose moves the task at step from to step to, with every task between that
// would otherwise end up on the wrong side of it. With escort, the neighbours
// behind it come too if they can: a task put off takes its exclusive ancestors.
// The caller must then accept or reject the move.
func (w *walk) propose(from, to int, escort bool) {
	lo, hi := min(from, to), max(from, to)
	ahead, behind := w.children, w.parents
	if to < from {
		ahead, behind = behind, ahead
	}
	stays := func(t int) bool {
		w.work++
		return uint(w.step[t]-lo) <= uint(hi-lo) && !w.moving[t]
	}
	join := func(t int) { w.group, w.moving[t] = append(w.group, t), true }
	w.lo, w.group, w.handed = lo, w.group[:0], w.handed[:0]
	join(w.order[from])
	for i := 0; i < len(w.group); i++ {
		for _, t := range ahead[w.group[i]] {
			if stays(t) {
				join(t)
			}
		}
	}
	for i := 0; escort && i < len(w.group); i++ {
		for _, t := range behind[w.group[i]] {
			if stays(t) && !slices.ContainsFunc(ahead[t], stays) {
				join(t)
			}
		}
	}

	window := w.order[lo : hi+1]
	w.newOrder, w.newUsage = append(w.newOrder[:0], window...), w.newUsage[:0]
	moved, rest := 0, len(w.group)
	if to > from {
		moved, rest = len(window)-len(w.group), 0
	}
	for _, t := range window {
		i := rest
		if w.moving[t] {
			i, w.moving[t] = moved, false
			moved++
		} else {
			rest++
		}
		w.newOrder[i], w.step[t] = t, lo+i
	}

	// Moved later, a task can only become an object's last user. Moved earlier,
	// it can only give that up.
	for _, t := range w.group {
		w.work += 4 + int64(len(w.uses[t]))
		for _, o := range w.uses[t] {
			last := w.last[o]
			if to < from && last == t {
				w.work += int64(len(w.users[o]))
				for _, u := range w.users[o] {
					if w.step[u] > w.step[last] {
						last = u
					}
				}
			} else if w.step[t] > w.step[last] {
				last = t
			}
			if last != w.last[o] {
				w.handed = append(w.handed, [2]int{o, w.last[o]})
				w.hand(o, last)
			}
		}
	}
	held := w.usage[lo] - w.rise[window[0]]
	for _, t := range w.newOrder {
		w.newUsage = append(w.newUsage, held+w.rise[t])
		held += w.net[t]
	}
	w.work += 16 + int64(len(window))
}

// hand makes t the last user of o.
func (w *walk) hand(o, t int) {
	w.net[w.last[o]] += w.Objects[o].Bytes
	w.net[t] -= w.Objects[o].Bytes
	w.last[o] = t
}

func (w *walk) accept() {
	copy(w.order[w.lo:], w.newOrder)
	copy(w.usage[w.lo:], w.newUsage)
}

func (w *walk) reject() {
	for _, h := range slices.Backward(w.handed) {
		w.hand(h[0], h[1])
	}
	for i := range w.newOrder {
		w.step[w.order[w.lo+i]] = w.lo + i
	}
}
