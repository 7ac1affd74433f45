package mesh

import (
	"runtime"

	"github.com/weft-hpc/weft/simd"
)

// Float is a host's element.
type Float interface{ float32 | float64 }

// Direction says which way values are copied.
type Direction bool

// The directions.
const (
	ToHost   Direction = false
	FromHost Direction = true
)

// Region is a box of sites, as a host's array holds it.
type Region struct {
	Corner, Extents []int
	// ColumnMajor says that the first coordinate runs fastest, and not the last.
	ColumnMajor bool
}

// Transfer copies between a field and the values of a region. Those of a row-major
// one may be any run of its sites, from number first on. Transfer leaves alone the
// host's values of sites that a half field lacks, or that another process has.
func Transfer[H Float](f *Field, host []H, r Region, first int, d Direction) {
	box := frame{extents: r.Extents, first: first, columnMajor: r.ColumnMajor}
	copy(box.corner[:], r.Corner)
	tools, rows := f.mesh.workshop().tools, copyRows[float64, H]
	if f.Type == simd.F32 {
		rows = copyRows[float32, H]
	}
	f.mesh.run(f.mesh.newJob(func(w worker) { rows(f, w, &tools[w.id], host, box, d) }), len(host) < 1<<14)
	runtime.KeepAlive(f)
}

// frame says which sites a host's array has: those of a box with the given
// corner and extents, from number first on.
type frame struct {
	corner      coords
	extents     []int
	first       int
	columnMajor bool
}

// strides returns what a step on each axis adds to a site's number.
func (box *frame) strides() (strides coords) {
	stride := 1
	for i := range box.extents {
		axis := len(box.extents) - 1 - i
		if box.columnMajor {
			axis = i
		}
		strides[axis], stride = stride, stride*box.extents[axis]
	}
	return strides
}

// span is the part of a row that the host has of one lane: the inner coordinates
// from begin to end. start is where in the host's sites coordinate 0 would be.
type span struct{ start, begin, end int }

// span returns a lane's part of the row at outer, for a host with so many sites.
func (box *frame) span(p *part, outer, lane, strides *coords, sites int) span {
	r, inner := span{start: -box.first}, len(p.slabs)-1
	for axis, s := range p.slabs {
		local := lane[axis]*s.sub + outer[axis]
		x := s.origin + local - box.corner[axis]
		r.start += x * strides[axis]
		if axis == inner {
			r.begin, r.end = max(0, -x), min(s.sub, s.size-local, box.extents[axis]-x)
		} else if local >= s.size || x < 0 || x >= box.extents[axis] {
			return span{}
		}
	}
	if !box.columnMajor {
		r.begin, r.end = max(r.begin, -r.start), min(r.end, sites-r.start)
	}
	return r
}

// quad is how many neighbouring lanes are copied in one loop, where they can be.
const quad = 4

// copyRows goes through the field in its own order, a few sites at a time,
// so that each cache line is fetched once for all its lanes.
func copyRows[S, H Float](f *Field, w worker, t *toolbox, host []H, box frame, d Direction) {
	m, n, strides := f.mesh, f.Components, box.strides()
	p, data := &m.parts[w.rank], simd.View[S](f.parts[w.rank].Data)
	length, step, siteSize := p.slabs[m.inner].sub, f.Sites.step(), n*len(m.lanes)
	piece, hostStep := 2*max(1, 1024/siteSize), step*strides[m.inner]*n
	spans, places, next := make([]span, len(m.lanes)), make([]int, len(m.lanes)), 0
	for lane := range places {
		places[lane], next = f.lane(lane)
	}
	// A lane's run in the host is a site, or all of a piece if its sites are adjacent there.
	// Then long pieces pay; otherwise each site takes a cache line of the host's.
	tile, joined := m.target.Lanes(simd.F64), 1
	if hostStep == n {
		piece = 2 * max(1, 8192/siteSize)
		joined = min(piece, length)
	}
	starts, offsets := make([]int64, tile), make([]int64, 0, joined*n)
	for site := range joined {
		for c := range n {
			offsets = append(offsets, int64(site*siteSize+c*next))
		}
	}
	transpose := call(t, transposer{typeOf[S](), typeOf[H](), d}).Buffers(simd.Bytes(data), simd.Bytes(host), simd.Bytes(starts), simd.Bytes(offsets))
	defer transpose.Buffers(nil, nil, nil, nil) // or it would keep the host's array alive
	from, to := w.share(p.rows * length)
	for row := from / max(1, length); row*length < to; row++ {
		outer, low, high := p.row(row), length, 0
		for lane := range spans {
			s := &spans[lane]
			if *s = box.span(p, &outer, &m.lanes[lane], &strides, len(host)/n); s.begin < s.end {
				low, high = min(low, s.begin), max(high, s.end)
			}
		}
		for x, high := max(low, from-row*length), min(high, to-row*length); x < high; x += piece {
			for lane := 0; lane < len(spans); {
				s, group := spans[lane], lane
				begin, end := p.first(f.Sites, &outer, max(x, s.begin)), min(x+piece, high, s.end)
				if lane++; begin >= end {
					continue
				}
				outer[m.inner] = begin
				first, sites := p.index(&outer, f.half())*siteSize+places[group], (end-begin+step-1)/step
				if run := min(joined, sites); m.target != simd.Go && run*n >= tile && alike(spans, group, tile) {
					for k := range starts {
						starts[k] = int64((spans[group+k].start + begin*strides[m.inner]) * n)
					}
					transpose.Ints(first, sites/run, siteSize, hostStep, run*n).Run()
					lane = group + tile
					continue
				}
				if next%quad == 0 && alike(spans, group, quad) {
					lane = group + quad
				}
				stored := data[first:]
				var at [quad]int
				width := lane - group
				for k := range width {
					at[k] = (spans[group+k].start + begin*strides[m.inner]) * n
				}
				// The longer of the two loops, over sites and over components, goes inside.
				if n < sites {
					for c := range n {
						copyLanes(stored[c*next:], host[c:], at[:width], sites, siteSize, hostStep, d)
					}
					continue
				}
				for site := range sites {
					copyLanes(stored[site*siteSize:], host[site*hostStep:], at[:width], n, next, 1, d)
				}
			}
		}
	}
}

// alike reports whether a group of so many lanes begins at first, all with the same sites.
func alike(spans []span, first, lanes int) bool {
	if first&(lanes-1) != 0 {
		return false
	}
	for _, s := range spans[first+1 : first+lanes] {
		if s.begin != spans[first].begin || s.end != spans[first].end {
			return false
		}
	}
	return true
}

// copyLanes copies so many values of one lane or of a quad. at has where each
// lane's start in the host's array.
func copyLanes[S, H Float](stored []S, host []H, at []int, count, storedStep, hostStep int, d Direction) {
	size := (count-1)*hostStep + 1
	a := host[at[0]:][:size]
	if len(at) == 1 {
		strided(stored, a, storedStep, hostStep, d)
		return
	}
	b, c, e := host[at[1]:][:size], host[at[2]:][:size], host[at[3]:][:size]
	if d == ToHost {
		for s, h := 0, uint(0); h < uint(len(a)); s, h = s+storedStep, h+uint(hostStep) {
			v := (*[quad]S)(stored[s : s+quad])
			a[h], b[h], c[h], e[h] = H(v[0]), H(v[1]), H(v[2]), H(v[3])
		}
		return
	}
	for s, h := 0, uint(0); h < uint(len(a)); s, h = s+storedStep, h+uint(hostStep) {
		v := (*[quad]S)(stored[s : s+quad])
		v[0], v[1], v[2], v[3] = S(a[h]), S(b[h]), S(c[h]), S(e[h])
	}
}

func strided[S, H Float](stored []S, plain []H, storedStep, plainStep int, d Direction) {
	if d == ToHost {
		for s, h := 0, 0; h < len(plain); s, h = s+storedStep, h+plainStep {
			plain[h] = H(stored[s])
		}
		return
	}
	for s, h := 0, 0; h < len(plain); s, h = s+storedStep, h+plainStep {
		stored[s] = S(plain[h])
	}
}

// Site copies the value at one site, which the field must have. If another
// process has it, Site does nothing.
func (f *Field) Site(site []int, value []float64, d Direction) {
	m := f.mesh
	var rank, outer coords
	lane := 0
	for axis, x := range site {
		var q int
		rank[axis], q, outer[axis] = m.locate(axis, x)
		lane += m.weight[axis][q]
	}
	r := m.Ranks.Rank(rank[:len(site)])
	if r < m.first || r >= m.end {
		return
	}
	data := f.parts[r].Data[m.parts[r].index(&outer, f.half())*f.siteBytes():]
	if at, next := f.lane(lane); f.Type == simd.F32 {
		strided(simd.View[float32](data)[at:], value, next, 1, d)
	} else {
		strided(simd.View[float64](data)[at:], value, next, 1, d)
	}
	runtime.KeepAlive(f)
}
