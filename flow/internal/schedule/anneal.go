package schedule

import (
	"context"
	"math/bits"
	"slices"
)

const rounds = 32

// margins put the floor 1/2, 1/8 and 1/32 below the peak, and just under it.
var margins = [...]int{1, 3, 5, 63}

// anneal returns an order whose peak is no higher than that of best.
//
// Most moves leave the peak as it is, so the cost is instead the area of the
// usage curve above a floor. A low floor rewards any saving near the peak, and
// one just under the peak rewards nothing else. Rounds take these in turn. Each
// cools from about the size of a random task, since sizes span orders of
// magnitude and no one temperature suits them all.
func (w *walk) anneal(ctx context.Context, best []int, work int64) []int {
	best = slices.Clone(best)
	start, n, peak, span := best, len(best), w.peak(best), work/rounds
	// On a large graph, a start that a quarter of the work cannot better is kept.
	patience, gained := max(work/4, 8*leastWork), w.work
	for round := 0; round < rounds && peak > w.bound && w.work-gained < patience && ctx.Err() == nil; round++ {
		w.reset(start)
		floor := peak - 1 - peak>>margins[round%len(margins)]
		heat := w.rise[w.intn(n)]
		high, due := reaching(w.usage, peak), w.work
		for end := w.work + span; w.work < end && peak > w.bound && ctx.Err() == nil; {
			// The bit count is a geometric variate: Metropolis' rule without exp.
			allowed := heat * ((end - w.work) << 6 / span) * int64(bits.TrailingZeros64(w.rng.Uint64())) >> 7
			at := w.intn(n)
			for range 4 { // favour the high steps
				if i := w.intn(n); w.usage[i] > w.usage[at] {
					at = i
				}
			}
			w.wander(at)
			old := w.usage[w.lo:][:len(w.newUsage)]
			var change int64
			for i, u := range w.newUsage {
				change += max(u, floor) - max(old[i], floor)
			}
			if change > allowed {
				w.reject()
				continue
			}
			high += reaching(w.newUsage, peak) - reaching(old, peak)
			w.accept()
			// Recording takes a pass over the order, so it must not come too often.
			if high == 0 && w.work >= due {
				best, peak = append(best[:0], w.order...), slices.Max(w.usage)
				start, high, due, gained = best, reaching(w.usage, peak), w.work+int64(n/4), w.work
			}
		}
		// Where many steps reach the peak, an equal peak may hide progress. Go on
		// from there, but do not return it: it has strayed further from the input.
		if slices.Max(w.usage) <= peak {
			start = w.order
		}
	}
	return best
}

// reaching counts the steps that hold at least peak.
func reaching(usage []int64, peak int64) (count int) {
	for _, u := range usage {
		if u >= peak {
			count++
		}
	}
	return count
}

// tidy brings an order nearer to the input's, by the sum of squared
// displacements, without raising its peak.
func (w *walk) tidy(ctx context.Context, order []int, work int64) []int {
	w.reset(order)
	n, peak := len(order), slices.Max(w.usage)
	rank, _ := w.lifetimes(w.input)
	for end, idle := w.work+work, 0; w.work < end && idle < 5000+n && ctx.Err() == nil; idle++ {
		w.wander(w.intn(n))
		var nearer int64
		for i, t := range w.newOrder {
			nearer += int64(i) * int64(rank[t]-rank[w.order[w.lo+i]])
		}
		if nearer > 0 && slices.Max(w.newUsage) <= peak {
			w.accept()
			idle = 0
		} else {
			w.reject()
		}
	}
	return w.order
}

// wander proposes a random move whose window holds the given step. Lengths are
// spread over all octaves, with the dear long ones made rarer.
func (w *walk) wander(at int) {
	n := len(w.order)
	octaves := bits.Len(uint(n))
	length := 1 + w.intn(min(n-1, 2<<min(w.intn(octaves), 3+w.intn(octaves))))
	from := min(max(at-w.intn(length+1), 0), n-1-length)
	to, coins := from+length, w.rng.Uint64()
	if coins&1 == 0 {
		from, to = to, from
	}
	w.propose(from, to, coins&2 == 0)
}
