package mesh

import (
	"cmp"
	"slices"

	"github.com/weft-hpc/weft/simd"
)

// The processor's own prefetcher loses track in large sites, whose words are read out
// of order, and among the many streams of a stencil. So a kernel asks for the words
// that will miss the cache, each stream in order, and all at an even pace.

const (
	cacheLine = 64
	// prefetchBytes is how far ahead a kernel of segments asks.
	prefetchBytes = 4096
)

// prefetching writes some straight code, and among it prefetches for what it reads.
func (k *kernel) prefetching(body func()) {
	k.touched = nil
	k.b.Sprinkle(body, func() {
		if k.footprint() < 4*privateCache {
			return
		}
		for _, w := range k.wanted() {
			step := k.step(w.place)
			if w.t == simd.F64 && step == k.siteBytes(w.place) {
				step /= 2
			}
			switch next := k.copyBytes(w.place); {
			case next > 0:
				k.address(w, 0).Plus(2 * next).Prefetch()
			case k.request.listed > 0:
				k.address(w, 1).Prefetch()
			default:
				k.address(w, 0).Plus((prefetchBytes + step - 1) / step * step).Prefetch()
			}
		}
	})
}

// wanted returns the words to prefetch, in order.
func (k *kernel) wanted() []word {
	words := slices.DeleteFunc(slices.Clone(k.touched), func(w word) bool {
		return k.bindings[w.buffer].field == nil || w.component*k.b.Target().Bytes()%cacheLine != 0 || !k.misses(w)
	})
	if k.copies > 0 && k.request.listed > 0 { // what the copies share is asked for a part in each turn
		for i, w := range words {
			if k.copyBytes(w.place) == 0 {
				words[i].component %= (w.components + k.copies - 1) / k.copies
			}
		}
	}
	slices.SortFunc(words, func(v, w word) int { return cmp.Or(v.buffer-w.buffer, v.column-w.column, v.component-w.component) })
	words = slices.Compact(words)
	counts, turns := map[place]int{}, map[word]int{}
	for _, w := range words {
		turns[w] = counts[w.place]
		counts[w.place]++
	}
	slices.SortStableFunc(words, func(v, w word) int { return turns[v]*counts[w.place] - turns[w]*counts[v.place] })
	return words
}

// misses reports whether a word is unlikely to be in the private cache, or to be
// fetched by the processor: whether no other stream has read it a short while before.
func (k *kernel) misses(w word) bool {
	field, part := k.bindings[w.buffer].field, &k.mesh.parts[len(k.mesh.parts)-1]
	position := func(p place) (sites int) {
		for axis, s := range part.slabs {
			sites = sites*s.sub + k.request.columns[p.column].offset[axis]
		}
		return sites
	}
	colour := func(p place) Sites { return k.request.sites.Shifted(k.request.columns[p.column].offset) }
	recent := privateCache / 2 / max(1, k.footprint()/part.sites(false)/len(k.mesh.parts))
	streams := 0
	for r, p := range k.fields {
		if r.operand != Operand(field) || colour(p) != colour(w.place) || !slices.Contains(k.touched, word{p, w.component}) {
			continue
		}
		if lead := position(p) - position(w.place); lead > 0 && (lead <= recent || k.request.listed == 0) {
			return false
		}
		streams++
	}
	return streams > 1 || streams == 1 && (k.request.listed > 0 || k.step(w.place) >= 8*cacheLine || k.step(w.place) > 0 && k.footprint() > sharedCache)
}
