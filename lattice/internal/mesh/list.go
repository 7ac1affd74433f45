package mesh

import (
	"slices"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/simd"
)

// A stencil on large sites works through a list, with an entry for each vector of
// sites. Beside so much data an entry costs nothing, and it buys three things: any
// order of sites, the next site's addresses to prefetch, and no copy of a neighbour
// that is only in another lane. An entry has for each column the run of vectors
// that it reads, and for each frame the pattern that puts its lanes in order.

func (r *request) entryWords() int { return len(r.columns) + len(r.frames) }

// turnKey names a turn by where its lanes come from.
type turnKey [expr.MaxDimensions]*reading

// turn is, for each run of vectors in an outer site, the run that it reads in a
// neighbour and the pattern that it shuffles that by. It is nil where lanes come from
// several runs, from another rank or through a boundary that changes them.
type turn [2]struct{ run, pattern uint32 }

// list adds chunks of the entries that read what other ranks send, or of those that
// do not.
func (b *planner) list(perChunk int, imported bool) {
	if b.filled = perChunk; b.turns == nil {
		b.turns = map[turnKey]*turn{}
		b.out.patterns = b.target.Pattern(simd.F32, func(lane int) int { return lane })
	}
	entry, axes := make([]uint32, b.entryWords()), len(b.Extents)
	for corner, extents := range b.tiles(b.inner) {
		for outer := range product(extents[:axes]) {
			for axis := range axes {
				outer[axis] += corner[axis]
			}
			for run := 0; run < b.listed && b.part.first(b.sites, &outer, outer[b.inner]) == outer[b.inner]; run++ {
				if b.entry(entry, &outer, run); b.imported != imported {
					continue
				}
				if b.filled++; b.filled > perChunk {
					b.out.chunks, b.filled = append(b.out.chunks, len(b.out.segments)), 1
				}
				b.out.segments = append(b.out.segments, entry...)
			}
		}
	}
}

// entry finds the words of one run of vectors of an outer site.
func (b *planner) entry(words []uint32, outer *coords, run int) {
	b.imported = false
	for f, offset := range b.frames {
		// All columns of a frame must have their lanes in one order.
		var t *turn
		for i, c := range b.columns {
			if c.offset != offset {
				continue
			}
			var key turnKey
			var source coords
			for axis, list := range b.readings[i] {
				key[axis] = readingAt(list, outer[axis])
				source[axis] = key[axis].sources[0].outer + outer[axis] - key[axis].start
			}
			own := b.turn(&key)
			if own == nil || t != nil && *own != *t {
				t = nil
				break
			}
			t, words[i] = own, uint32(b.part.index(&source, c.half)*b.listed)+own[run].run
		}
		if words[len(b.columns)+f] = 0; t != nil {
			words[len(b.columns)+f] = t[run].pattern
			continue
		}
		for i, c := range b.columns {
			if c.offset == offset {
				words[i] = uint32(b.start(i, outer)*b.listed + run)
			}
		}
	}
	for i, c := range b.columns {
		if c.offset == (expr.Offset{}) {
			words[i] = uint32(b.start(i, outer)*b.listed + run)
		}
	}
}

func (b *planner) turn(key *turnKey) *turn {
	t, ok := b.turns[*key]
	if !ok {
		t = b.newTurn(key)
		b.turns[*key] = t
	}
	return t
}

func (b *planner) newTurn(key *turnKey) *turn {
	for axis, r := range key[:len(b.Extents)] {
		if s := &r.sources[0]; len(r.sources) > 1 || s.fixed || s.factor != 1 || s.slab != b.part.coords[axis] {
			return nil
		}
	}
	var t turn
	lanes, width := b.sourceLanes((*[expr.MaxDimensions]*reading)(key), &coords{}), len(b.lanes)/b.listed
	for run := range b.listed {
		from := lanes[run*width:][:width]
		source := max(0, int(slices.Max(from))-1) / width
		if slices.ContainsFunc(from, func(lane int8) bool { return lane != 0 && int(lane-1)/width != source }) {
			return nil
		}
		pattern := b.target.Pattern([...]simd.Type{1: simd.F32, 2: simd.F64}[b.listed], func(lane int) int { return max(0, int(from[lane])-1) % width })
		at := 0
		for at < len(b.out.patterns) && !slices.Equal(b.out.patterns[at:][:len(pattern)], pattern) {
			at += len(pattern)
		}
		if at == len(b.out.patterns) {
			b.out.patterns = append(b.out.patterns, pattern...)
		}
		t[run].run, t[run].pattern = uint32(source), uint32(at)
	}
	return &t
}
