package mesh

import (
	"math/bits"
	"slices"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/simd"
)

const (
	// A bundle has about bundleValues values, so that it stays in the nearest caches. To
	// fill a vector with lines it may have up to mostValues.
	bundleValues, mostValues = 1 << 14, 1 << 18
	// movedSites is how many sites of a bundle are moved together. Their distance is
	// often a power of two, so each takes a way of the cache.
	movedSites = 8
)

// Fourier transforms a complex field of all sites along the given axes. It works in
// double precision, and rounds a single field only once.
func (f *Field) Fourier(axes []int, inverse bool) (err error) {
	m, shop, between := f.mesh, f.mesh.workshop(), f
	axes = slices.DeleteFunc(slices.Clone(axes), func(axis int) bool { return m.Extents[axis] == 1 })
	if f.Type == simd.F32 && len(axes) > 1 {
		if between, err = m.NewField(Format{Type: simd.F64, Components: f.Components}, nil); err == nil {
			defer between.Free()
		}
	}
	defer func() {
		for i := range shop.tools {
			if scratch := &shop.tools[i].scratch; cap(scratch.Data) > 4*mostValues {
				scratch.Free()
			}
		}
	}()
	// Whatever can fail comes before the field is changed.
	sweeps := make([][]lineSweep, m.world.Size())
	small := func(axis int) bool { return m.Ranks[axis] == 1 && m.Volume()*f.Components < 1<<13 }
	for i, axis := range axes {
		n, from, to := m.Extents[axis], between, between
		if i == 0 {
			from = f
		}
		if i == len(axes)-1 {
			to = f
		}
		if err == nil && shop.lines[n] == nil {
			shop.lines[n], err = newLine(&shop.tools[m.first*m.team], n)
		}
		for id := m.first * m.team; err == nil && id < m.end*m.team; id++ {
			s := lineSweep{Mesh: m, from: from, to: to, axis: axis, inverse: inverse, line: shop.lines[n]}
			w := worker{rank: id / m.team, member: id % m.team, of: m.team}
			if small(axis) {
				w.of = 1
			}
			err = s.prepare(w, &shop.tools[id])
			sweeps[id] = append(sweeps[id], s)
		}
	}
	if err := process.Agree(err); err != nil {
		return err
	}
	comms.OnMPIThread(func() {
		for i, axis := range axes {
			m.run(m.newJob(func(w worker) { sweeps[w.id][i].do(w) }), small(axis))
		}
	})
	return nil
}

// lineSweep is a worker's part in the transform along one axis. It numbers a rank's
// lines in the order of memory, those of padding too.
type lineSweep struct {
	*Mesh
	from, to   *Field
	rank, axis int
	inverse    bool
	line       *line

	heads  []int // the lanes in which lines begin
	count  int   // of lines
	stride int   // the outer sites from one site of a line to the next
	bundle bundle
	move   move
	// By rank along the axis, its slab of this rank's bundle, and this rank's slab of its.
	theirs, ours [][]float64

	firstBundle, endBundle int
}

func (s *lineSweep) prepare(w worker, t *toolbox) (err error) {
	s.rank = w.rank
	for lane := range s.lanes {
		if s.lanes[lane][s.axis] == 0 {
			s.heads = append(s.heads, lane)
		}
	}
	s.count, s.stride = len(s.heads)*s.from.Components/2, 1
	for axis, slab := range s.parts[s.rank].slabs {
		if axis != s.axis {
			s.count *= slab.sub
		}
		if axis > s.axis {
			s.stride *= slab.sub
		}
	}
	lanes, length := s.target.Lanes(simd.F64), s.line.length
	// The lines of a bundle are a power of two, and leave work for all who share them.
	lines := min(max(bundleValues/length, lanes), mostValues/length, 2*s.count/(w.of*s.Ranks[s.axis])-1)
	lines = 1 << (bits.Len(uint(max(1, lines))) - 1)
	s.move.lanes, s.move.width = min(lanes, lines), 1
	for s.move.width < min(s.move.lanes, len(s.heads)) && s.heads[s.move.width] == s.move.width {
		s.move.width *= 2
	}
	s.move.places = make([]int64, lines/s.move.width)
	if s.firstBundle, s.endBundle = w.share((s.count + lines - 1) / lines); s.firstBundle < s.endBundle {
		ranks := s.Ranks[s.axis]
		s.theirs, s.ours = make([][]float64, ranks), make([][]float64, ranks)
		s.bundle, err = t.newBundle(lines, max(length, ranks*s.parts[s.rank].slabs[s.axis].size))
	}
	return err
}

// do transforms the worker's bundles. Where the axis is cut, its ranks take them in
// turn: each gets the others' parts of one bundle, and sends them back transformed.
func (s *lineSweep) do(w worker) {
	b, own, slabs, scale := &s.bundle, s.parts[s.rank].coords[s.axis], s.slabs[s.axis], 1.0
	if s.inverse {
		scale /= float64(s.Extents[s.axis])
	}
	for first := s.firstBundle; first < s.endBundle; first += len(slabs) {
		busy := min(len(slabs), s.endBundle-first)
		copyOthers := func(gather bool) {
			for k := range busy {
				if k != own {
					s.copy(first+k, s.roomFor(k), gather)
				}
			}
		}
		copyOthers(true)
		s.transpose(w, busy, true)
		if own < busy {
			s.copy(first+own, b.values, true)
			b.transform(s.line, scale)
			s.copy(first+own, b.values, false)
		}
		s.transpose(w, busy, false)
		copyOthers(false)
	}
}

// roomFor returns planes in which this rank's slab is part k of the bundle's room.
func (s *lineSweep) roomFor(k int) planes {
	b, own := &s.bundle, s.parts[s.rank].slabs[s.axis]
	shift := (k*own.size - own.origin) * b.lines
	return planes{b.room.re + shift, b.room.im + shift}
}

// transpose takes the slabs of the first so many ranks' bundles to those ranks, or back.
func (s *lineSweep) transpose(w worker, busy int, there bool) {
	b, slabs, own := &s.bundle, s.slabs[s.axis], s.parts[s.rank].coords[s.axis]
	if len(slabs) == 1 {
		return
	}
	stride := s.Ranks[:s.axis].Size() * s.team
	peers := comms.Group{First: w.id - own*stride, Stride: stride, Size: len(slabs)}
	for _, plane := range [...]int{0, b.values.im - b.values.re} {
		part := func(p planes, of slab) []float64 {
			return b.scratch.Data[p.re+plane+of.origin*b.lines:][: of.size*b.lines : of.size*b.lines]
		}
		for k := range slabs {
			s.theirs[k], s.ours[k] = nil, nil
			if k != own && own < busy {
				s.theirs[k] = part(b.values, slabs[k])
			}
			if k != own && k < busy {
				s.ours[k] = part(s.roomFor(k), slabs[own])
			}
		}
		// The parts have the lengths that will arrive, so those land in place.
		if there {
			comms.AllToAllIn(w.comm, peers, s.theirs, s.ours)
		} else {
			comms.AllToAllIn(w.comm, peers, s.ours, s.theirs)
		}
	}
}

// copy gathers or scatters the rank's sites of a bundle. The last bundle is filled
// up with repeated lines.
func (s *lineSweep) copy(number int, p planes, gather bool) {
	f, v, b, slab := s.to, &s.move, &s.bundle, s.parts[s.rank].slabs[s.axis]
	if v.gather = gather; gather {
		f = s.from
	}
	if s.inverse {
		p = p.swapped()
	}
	siteSize, numbers := f.Components*len(s.lanes), f.Components/2
	for i := range v.places {
		line := min(number*b.lines+i*v.width, s.count-v.width)
		at, next := f.lane(s.heads[line%len(s.heads)])
		site, c := line/len(s.heads)/numbers, line/len(s.heads)%numbers
		v.places[i] = int64((site/s.stride*s.stride*slab.sub+site%s.stride)*siteSize + at + 2*c*next)
	}
	step, together := s.stride*siteSize, max(movedSites, 256/b.lines)
	for x := 0; x < slab.sub; x += together {
		for q := 0; q*slab.sub+x < slab.size; q++ {
			at, next := f.lane(s.weight[s.axis][q])
			v.outer, v.inner = walk{2, p.im - p.re, next}, walk{min(together, slab.sub-x, slab.size-q*slab.sub-x), b.lines, step}
			v.start = p.re + (slab.origin+q*slab.sub+x)*b.lines
			if data := f.parts[s.rank].Data; f.Type == simd.F32 {
				runMove(b.toolbox, v, b.scratch.Data, simd.View[float32](data)[at+x*step:])
			} else {
				runMove(b.toolbox, v, b.scratch.Data, simd.View[float64](data)[at+x*step:])
			}
		}
	}
}
