package mesh

import (
	"slices"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/simd"
)

// filler fills the halo of one field.
type filler struct {
	field *Field
	// By worker, the moves that apply the boundaries, and those that only copy.
	calls, packs []*asm.Call
}

func (m *Mesh) newFiller(f *Field) filler {
	moves := func(boundaries []Boundary) []*asm.Call {
		b := simd.NewBuilder("halo", m.target)
		writeMoves(b, f, boundaries)
		return m.calls(m.compile(b.Finish()))
	}
	filler := filler{field: f, calls: moves(f.Boundaries)}
	if len(m.parts) > 1 {
		filler.packs = moves(nil)
	}
	return filler
}

// send sends other ranks the sites that they need.
func (f *filler) send(w worker, h *halo) {
	outgoing := &f.field.mesh.outgoing[w.rank]
	for _, t := range h.exports {
		size := t.sites * f.field.siteBytes()
		*outgoing = slices.Grow((*outgoing)[:0], size)[:size]
		t.run(f.packs[w.id], *outgoing, f.field.parts[w.rank].Data, h)
		comms.Send(w.comm, t.peer*w.of, haloTag, *outgoing)
	}
}

// receive fills the lanes that come from other ranks.
func (f *filler) receive(w worker, h *halo) {
	for _, t := range h.imports {
		t.run(f.calls[w.id], f.field.parts[w.rank].Data, comms.Receive[byte](w.comm, t.peer*w.of, haloTag), h)
	}
}

// run does the moves, in calls that are short enough.
func (t *traffic) run(call *asm.Call, to, from []byte, h *halo) {
	const batch = 64 * moveWords
	call.Buffers(to, from, simd.Bytes(t.moves), h.patterns)
	for at := 0; at < len(t.moves); at += batch {
		call.Ints(at, min(at+batch, len(t.moves))).Run()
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
// arithmetic that the boundaries need.
func writeMoves(b *simd.Builder, f *Field, boundaries []Boundary) {
	var scales, rotates, fixes bool
	for _, edge := range boundaries {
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
