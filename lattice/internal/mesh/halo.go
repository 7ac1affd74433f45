package mesh

import (
	"math"
	"slices"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/simd"
)

const (
	planTag comms.Tag = iota
	haloTag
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

// run is a range of outer sites that one rank needs from another.
type run = [2]uint32

// traffic is what passes between this rank and a peer for one halo.
type traffic struct {
	peer  int
	runs  []run
	sites int
	moves []uint32 // of an import, which read the message
}

// halo is the plan of one field's halo on one rank.
type halo struct {
	haloRequest
	sites    int
	patterns []byte
	moves    []uint32
	// chunks cuts moves into calls, between blocks, so that two workers never
	// write one vector.
	chunks           []int
	imports, exports []traffic

	// These serve only while the plan is built.
	blocks    map[blockKey]haloBlock
	patternAt map[pattern]uint32
	chunked   int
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
	moves, source := &h.moves, first // a fixed value reads anything
	if peer := b.Ranks.Rank(slab[:len(b.Extents)]); !whole.fixed {
		if source = b.parts[peer].index(&outer, h.format.half()); peer != b.rank {
			t := h.importFrom(peer)
			moves, source = &t.moves, t.request(source, count)
		}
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
		if part.from != [16]int8{} {
			*moves = append(*moves, uint32(first*halves+to), uint32(source*halves+from), uint32(count), h.store(b.target, part))
		}
	}
	return moves != &h.moves
}

func (h *halo) importFrom(peer int) *traffic {
	i := slices.IndexFunc(h.imports, func(t traffic) bool { return t.peer == peer })
	if i < 0 {
		i, h.imports = len(h.imports), append(h.imports, traffic{peer: peer})
	}
	return &h.imports[i]
}

// request asks for a run of sites and returns where the message will have it.
func (t *traffic) request(first, count int) int {
	t.runs, t.sites = append(t.runs, run{uint32(first), uint32(count)}), t.sites+count
	return t.sites - count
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
	h.chunks, h.blocks, h.patternAt = append(h.chunks, len(h.moves)), nil, nil
}

// announce tells each rank which sites the others need of it.
func (m *Mesh) announce(p *plan) {
	m.run(m.newJob(func(w worker) {
		for i := 0; w.member == 0 && i < len(p.parts[w.rank].halos); i++ {
			h := &p.parts[w.rank].halos[i]
			wanted := make([][]uint32, len(m.parts))
			for _, t := range h.imports {
				for _, r := range t.runs {
					wanted[t.peer] = append(wanted[t.peer], r[:]...)
				}
			}
			for peer, words := range wanted {
				comms.Send(w.comm, peer*m.team, planTag, words)
			}
			for peer := range m.parts {
				t := traffic{peer: peer}
				for r := range slices.Chunk(comms.Receive[uint32](w.comm, peer*m.team, planTag), 2) {
					t.request(int(r[0]), int(r[1]))
				}
				if t.sites > 0 {
					h.exports = append(h.exports, t)
				}
			}
		}
	}), false)
}

// filler fills the halo of one field.
type filler struct {
	field *Field
	calls []*asm.Call // by worker
}

func (m *Mesh) newFiller(f *Field) filler {
	b := simd.NewBuilder("halo", m.target)
	writeMoves(b, f)
	return filler{f, m.calls(m.compile(b.Finish()))}
}

// send sends other ranks the sites that they need.
func (f *filler) send(w worker, h *halo) {
	data, size, outgoing := f.field.parts[w.rank].Data, f.field.siteBytes(), f.field.mesh.outgoing
	for _, t := range h.exports {
		message := slices.Grow(outgoing[w.rank][:0], t.sites*size)
		for _, r := range t.runs {
			message = append(message, data[int(r[0])*size:int(r[0]+r[1])*size]...)
		}
		comms.Send(w.comm, t.peer*w.of, haloTag, message)
		outgoing[w.rank] = message
	}
}

// receive fills the lanes that come from other ranks.
func (f *filler) receive(w worker, h *halo) {
	const batch = 64 * moveWords
	for _, t := range h.imports {
		message := comms.Receive[byte](w.comm, t.peer*w.of, haloTag)
		call := f.calls[w.id].Buffers(f.field.parts[w.rank].Data, message, simd.Bytes(t.moves), h.patterns)
		for at := 0; at < len(t.moves); at += batch {
			call.Ints(at, min(at+batch, len(t.moves))).Run()
		}
	}
}

// fill does a worker's share of the lanes that come from this rank.
func (f *filler) fill(w worker, h *halo) {
	data := f.field.parts[w.rank].Data
	call := f.calls[w.id].Buffers(data, data, simd.Bytes(h.moves), h.patterns)
	for i, end := w.share(len(h.chunks) - 1); i < end; i++ {
		call.Ints(h.chunks[i], h.chunks[i+1]).Run()
	}
}

// writeMoves writes the kernel that does a range of moves. It has only the
// arithmetic that the field's boundaries need.
func writeMoves(b *simd.Builder, f *Field) {
	var scales, rotates, fixes bool
	for _, edge := range f.Boundaries {
		scales, rotates, fixes = scales || edge.Edge == Wrap && edge.Phase != 1, rotates || imag(edge.Phase) != 0, fixes || edge.Edge == Fixed
	}
	to, from, moves, patterns := b.Buffer(), b.Buffer(), b.Buffer(), b.Buffer()
	t, size := f.Type, b.Target().Bytes()
	zero, width := b.Const(t, 0), 1
	if f.Complex {
		width = 2
	}
	b.For(b.IntParam(), b.IntParam(), moveWords, func(at simd.Int) {
		word := func(i int) simd.Int { return moves.At(at, 4).Plus(4 * i).LoadUint32() }
		first, source, p := word(0).Times(f.Components*size), word(1).Times(f.Components*size), patterns.At(word(3), 1)
		number := func(i int) simd.Vec { return p.Plus(2*size+i*t.Size()).LoadRepeat(t, 1) }
		order, written, distance := p.Load(t), p.Plus(size).Load(t).NotEqual(zero), source.Sub(first)
		re, im, fixed, value := number(factorRe), number(factorIm), number(isFixed).NotEqual(zero), []simd.Vec{number(fixedValue), zero}
		copyNumber := func(i simd.Int) {
			var x []simd.Vec
			for c := range width {
				x = append(x, from.At(i.Add(distance), 1).Plus(c*size).Load(t).Shuffle(order))
			}
			for c, v := range x {
				if scales {
					v = v.Mul(re)
				}
				if rotates {
					v = [...]func(y, z simd.Vec) simd.Vec{im.FNMA, im.FMA}[c](x[1-c], v)
				}
				if fixes {
					v = fixed.Select(value[c], v)
				}
				place := to.At(i, 1).Plus(c * size)
				place.Store(written.Select(v, place.Load(t)))
			}
		}
		b.For(first, first.Add(word(2).Times(f.siteBytes())), f.siteBytes(), func(site simd.Int) {
			if f.Components == width {
				copyNumber(site)
			} else {
				b.For(site, site.Plus(f.Components*size), width*size, copyNumber)
			}
		})
	})
}
