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

// Transfer copies between a field and the row-major values of its sites from
// number first on. It leaves alone the host's values of sites that a half field
// lacks, or that another process has.
func Transfer[H Float](f *Field, host []H, first int, d Direction) {
	f.mesh.run(f.mesh.newJob(func(w worker) { transferRows(f, w, host, frame{first: first, extents: f.mesh.Extents}, d) }), len(host) < 1<<14)
	runtime.KeepAlive(f)
}

// frame says which sites a host's array has: those of a box with the given
// corner and extents, in row-major order from number first on.
type frame struct {
	corner  coords
	extents []int
	first   int
}

func transferRows[H Float](f *Field, w worker, host []H, box frame, d Direction) {
	if f.Type == simd.F32 {
		copyRows[float32](f, w, host, box, d)
	} else {
		copyRows[float64](f, w, host, box, d)
	}
}

// copyRows goes through the field in its own order, a few sites at a time,
// so that each cache line is fetched once for all its lanes.
func copyRows[S, H Float](f *Field, w worker, host []H, box frame, d Direction) {
	m, n, first := f.mesh, f.Components, box.first
	p, data := &m.parts[w.rank], simd.View[S](f.parts[w.rank].Data)
	along, step, siteSize := p.slabs[m.inner], f.Sites.step(), n*len(m.lanes)
	piece := 2 * max(1, 1024/siteSize)
	pieces := (along.sub + piece - 1) / piece
	starts := make([]int, len(m.lanes)) // the number of each lane's site at inner coordinate 0
	var outer coords
	from, to := w.share(p.rows * pieces)
	for i := from; i < to; i++ {
		if i == from || i%pieces == 0 {
			outer = p.row(i / pieces)
			for lane := range starts {
				starts[lane] = m.siteNumber(p, &outer, lane, &box)
			}
		}
		for lane, start := range starts {
			begin := p.first(f.Sites, &outer, max(i%pieces*piece, first-start))
			end := min(i%pieces*piece+piece, along.sub, along.size-m.lanes[lane][m.inner]*along.sub, first+len(host)/n-start)
			if start < 0 || begin >= end {
				continue
			}
			outer[m.inner] = begin
			at, next := f.lane(lane)
			stored, plain := data[p.index(&outer, f.half())*siteSize+at:], host[(start+begin-first)*n:(start+end-first)*n]
			if n == 1 {
				strided(stored, plain, siteSize, step, d)
				continue
			}
			for s, h := 0, 0; h < len(plain); s, h = s+siteSize, h+step*n {
				strided(stored[s:], plain[h:h+n], next, 1, d)
			}
		}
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

// siteNumber returns the row-major number of a lane's site at the start of a
// row, or -1 if the lane is padding there.
func (l *layout) siteNumber(p *part, outer *coords, lane int, box *frame) int {
	number := 0
	for axis, s := range p.slabs {
		x := l.lanes[lane][axis]*s.sub + outer[axis]
		if x >= s.size {
			return -1
		}
		number = number*box.extents[axis] + s.origin + x - box.corner[axis]
	}
	return number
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
		lane += q * m.weight[axis]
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
