package mesh

import (
	"math"
	"slices"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/simd"
)

// haloRequest describes a field that a pass reads shifted.
type haloRequest struct {
	format     Format
	boundaries []Boundary
}

// A move copies some lanes of a run of sites into the halo. Its words are the
// run of vectors written, the one read, the count of sites, and where its
// pattern lies.
const moveWords = 4

// pattern is what a move does to a vector: lane i becomes factor times lane
// from[i]-1, or value if fixed, and stays as it is if from[i] is 0.
type pattern struct {
	from   [16]int8
	factor complex128
	fixed  bool
	value  float64
}

// A pattern is stored as a vector for Shuffle, a vector that is 1 in the lanes
// written, and a vector that starts with these numbers.
const (
	factorRe = iota
	factorIm
	isFixed
	fixedValue
	patternNumbers
)

// blockKey names a run of halo sites by where its lanes come from.
type blockKey struct {
	readings [expr.MaxDimensions]*reading
	along    coords
}

// haloBlock is where such a run starts, and whether other ranks send some of it.
type haloBlock struct {
	first    int
	imported bool
}

// halo is the plan of one field's halo on one rank.
type halo struct {
	haloRequest
	sites     int
	patterns  []byte
	patternAt map[pattern]uint32
	moves     []uint32
	// chunks cuts moves into calls, between blocks, so that two workers never
	// write one vector.
	chunks           []int
	imports, exports []traffic

	// These serve only while the plan is built.
	blocks  map[blockKey]haloBlock
	chunked int
}

// chunkVectors is about how many vectors one call of the halo kernel writes.
const chunkVectors = 1 << 12

// block returns a block of so many sites, and plans it if it is new.
func (b *planner) block(h *halo, key *blockKey, count int) haloBlock {
	found, ok := h.blocks[*key]
	if ok {
		return found
	}
	if len(h.chunks) == 0 || (h.sites-h.chunked)*h.format.Components > chunkVectors {
		h.chunks, h.chunked = append(h.chunks, len(h.moves)), h.sites
	}
	found.first = b.part.sites(h.format.half()) + h.sites
	h.sites += count
	var counts coords
	for axis := range b.Extents {
		counts[axis] = len(key.readings[axis].sources)
	}
	for choice := range product(counts[:len(b.Extents)]) {
		found.imported = b.move(h, key, &choice, found.first, count) || found.imported
	}
	h.blocks[*key] = found
	return found
}

// sourceLanes returns for each lane the one that it reads, plus 1, in one source on
// each axis; or 0 if it does not read there.
func (b *planner) sourceLanes(readings *[expr.MaxDimensions]*reading, choice *coords) (lanes [16]int8) {
	for lane, q := range b.lanes {
		lanes[lane] = 1
		for axis, r := range readings[:len(b.Extents)] {
			from := r.sources[choice[axis]].from[q[axis]]
			if from == 0 {
				lanes[lane] = 0
				break
			}
			lanes[lane] += int8(b.weight[axis][from-1])
		}
	}
	return lanes
}

// move plans the copy from one source on each axis, and reports whether that lies
// on another rank.
func (b *planner) move(h *halo, key *blockKey, choice *coords, first, count int) bool {
	whole := pattern{from: b.sourceLanes(&key.readings, choice), factor: 1}
	var slab, outer coords
	for axis, r := range slices.Backward(key.readings[:len(b.Extents)]) {
		s := &r.sources[choice[axis]]
		slab[axis], outer[axis], whole.factor = s.slab, s.outer+key.along[axis], whole.factor*s.factor
		if s.fixed { // at a corner the first axis wins
			whole.fixed, whole.value = true, s.value
		}
	}
	if whole.from == [16]int8{} {
		return false
	}
	peer, source := b.rank, first // a fixed value reads anything
	if !whole.fixed {
		peer = b.Ranks.Rank(slab[:len(b.Extents)])
		source = b.parts[peer].index(&outer, h.format.half())
	}
	halves, width := h.format.halves(), b.target.Lanes(h.format.Type)
	for i := range halves * halves {
		to, from, part := i/halves, i%halves, whole
		part.from = [16]int8{}
		for lane := range width {
			if l := int(whole.from[to*width+lane]) - 1; l >= 0 && l/width == from {
				part.from[lane] = int8(l%width + 1)
			}
		}
		switch {
		case part.from == [16]int8{}:
		case peer == b.rank:
			h.moves = append(h.moves, uint32(first*halves+to), uint32(source*halves+from), uint32(count), h.store(b.target, part))
		default:
			b.fetch(h, peer, first*halves+to, source*halves+from, count, part)
		}
	}
	return peer != b.rank
}

// store returns where a pattern lies, adding it if it is new.
func (h *halo) store(target simd.Target, p pattern) uint32 {
	at, ok := h.patternAt[p]
	if ok {
		return at
	}
	t := h.format.Type
	at = uint32(len(h.patterns))
	h.patternAt[p] = at
	written := make([]float64, target.Lanes(t))
	for lane := range written {
		written[lane] = math.Min(1, float64(p.from[lane]))
	}
	numbers := [patternNumbers]float64{factorRe: real(p.factor), factorIm: imag(p.factor), fixedValue: p.value}
	if p.fixed {
		numbers[isFixed] = 1
	}
	h.patterns = append(h.patterns, slices.Concat(
		target.Pattern(t, func(lane int) int { return max(0, int(p.from[lane])-1) }),
		simd.Fill(make([]byte, target.Bytes()), t, written...),
		simd.Fill(make([]byte, simd.MaxBytes), t, numbers[:]...))...)
	return at
}

func (h *halo) finish() {
	h.chunks, h.blocks = append(h.chunks, len(h.moves)), nil
}
