package mesh

import (
	"slices"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/simd"
)

// block is one rank's sites as a row-major array. Along the axis that is being
// transformed, it is lines whose values lie stride apart.
type block struct {
	frame
	values simd.Array[complex128]
	// lines has this rank's share of the whole lines, where the axis is cut into
	// ranks. Otherwise it is nil.
	lines []complex128
}

// Fourier transforms a complex field of all sites along the given axes. Where an
// axis is cut, its ranks first trade parts of lines for whole ones.
func (f *Field) Fourier(axes []int, inverse bool) error {
	m := f.mesh
	blocks := make([]block, len(m.parts))
	var err error
	for rank := range m.local {
		b, size := &blocks[rank], f.Components/2
		for axis, s := range m.parts[rank].slabs {
			b.corner[axis], b.extents, size = s.origin, append(b.extents, s.size), size*s.size
		}
		if err == nil {
			err = b.values.Resize(size)
		}
		defer b.values.Free()
	}
	if err := process.Agree(err); err != nil {
		return err
	}
	all := func(work func(w worker, b *block)) {
		m.run(m.newJob(func(w worker) { work(w, &blocks[w.rank]) }), false)
	}
	copyAll := func(d Direction) {
		all(func(w worker, b *block) { transferRows(f, w, simd.View[float64](b.values.Data), b.frame, d) })
	}
	copyAll(ToHost)
	for _, axis := range axes {
		n := m.Extents[axis]
		if m.Ranks[axis] == 1 {
			all(func(w worker, b *block) { transformLines(w, b.values.Data, n, f.lineStride(b, axis), inverse) })
			continue
		}
		all(func(w worker, b *block) { f.trade(w, b, axis, true) })
		all(func(w worker, b *block) { transformLines(w, b.lines, n, 1, inverse) })
		all(func(w worker, b *block) { f.trade(w, b, axis, false) })
	}
	copyAll(FromHost)
	return nil
}

func (f *Field) lineStride(b *block, axis int) int {
	stride := f.Components / 2
	for _, n := range b.extents[axis+1:] {
		stride *= n
	}
	return stride
}

// trade exchanges the block's parts of all lines for whole lines, or back.
func (f *Field) trade(w worker, b *block, axis int, gather bool) {
	m := f.mesh
	parts := make([][]complex128, w.comm.Size())
	if w.member != 0 {
		comms.AllToAll(w.comm, parts, parts)
		return
	}
	n, own, stride := m.Extents[axis], m.parts[w.rank].coords, f.lineStride(b, axis)
	count := stride
	for _, extent := range b.extents[:axis] {
		count *= extent
	}
	share := func(k int) (first, end int) { return count * k / m.Ranks[axis], count * (k + 1) / m.Ranks[axis] }
	// These visit the values that pass between this rank and the one at k.
	partial := func(k int, visit func(*complex128)) {
		for line, end := share(k); line < end; line++ {
			for x := range b.extents[axis] {
				visit(&b.values.Data[(line/stride*b.extents[axis]+x)*stride+line%stride])
			}
		}
	}
	whole := func(k int, visit func(*complex128)) {
		for line := range slices.Chunk(b.lines, n) {
			for x := range m.slabs[axis][k].size {
				visit(&line[m.slabs[axis][k].origin+x])
			}
		}
	}
	from, to := whole, partial
	if first, end := share(own[axis]); gather {
		b.lines, from, to = make([]complex128, (end-first)*n), partial, whole
	}
	peer := func(k int) int {
		own[axis] = k
		return m.Ranks.Rank(own[:len(m.Ranks)]) * m.team
	}
	for k := range m.Ranks[axis] {
		part := &parts[peer(k)]
		from(k, func(z *complex128) { *part = append(*part, *z) })
	}
	comms.AllToAll(w.comm, parts, parts)
	for k := range m.Ranks[axis] {
		part := parts[peer(k)]
		to(k, func(z *complex128) { *z, part = part[0], part[1:] })
	}
}

// transformLines does a worker's share of the lines of n values that lie stride
// apart. It gathers neighbouring lines together, so that it uses whole cache lines.
func transformLines(w worker, values []complex128, n, stride int, inverse bool) {
	if len(values) == 0 {
		return
	}
	width, scale := min(8, stride), 1.0
	if inverse {
		scale /= float64(n)
	}
	bundles := (stride + width - 1) / width
	transform, lines := lineTransform(n), make([]complex128, width*n)
	for i, end := w.share(len(values) / n / stride * bundles); i < end; i++ {
		corner, count := values[i/bundles*n*stride+i%bundles*width:], min(width, stride-i%bundles*width)
		for x := range n {
			for l, z := range corner[x*stride:][:count] {
				lines[l*n+x] = z
			}
		}
		for line := range slices.Chunk(lines[:count*n], n) {
			if transform(line); inverse {
				slices.Reverse(line[1:])
			}
		}
		for x := range n {
			row := corner[x*stride:][:count]
			for l := range row {
				row[l] = complex(scale*real(lines[l*n+x]), scale*imag(lines[l*n+x]))
			}
		}
	}
}
