package mesh

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
)

// A kernel works through segments: runs of outer sites in which every read and
// write moves on by a fixed step. A segment is a count of sites and, for each
// column, the site at which that column starts. Whatever is not a plain load
// from the field itself (another lane, another rank, a boundary) is first copied
// into the field's halo, where it is one. So one kernel serves all geometries.

// column is one way in which a kernel moves through memory.
type column struct {
	// axis is that whose outer coordinate this is, or -1 for the sites of a field.
	axis int
	half bool
	// A shifted column also says which of the request's halos it may point into.
	offset expr.Offset
	halo   int
}

// request is all that a plan depends on.
type request struct {
	sites   Sites
	columns []column
	halos   []haloRequest
	// listed, if not zero, asks for a list in place of segments, and is the runs of
	// vectors in an outer site. frames has the offsets of the shifted columns.
	listed int
	frames []expr.Offset
	// A call takes at most chunk sites, and a task at least grain. A rank has no
	// more than tasks of those. A tile has so many sites that it fits the cache.
	chunk, grain, tasks, tile int
}

// plan is the segments and halos of a request.
type plan struct {
	parts []partPlan
	// small says that one worker should do it all, and local that no rank needs
	// another's sites.
	small, local bool
	copies       bool // some halo may have sites
}

type partPlan struct {
	segments []uint32
	patterns []byte // of a list
	// chunks has where in segments each call starts, and tasks which chunk each
	// task starts at. Both close with their ends. Tasks depend on no thread count.
	chunks, tasks []int
	// interior is how many tasks, the first, need nothing from other ranks.
	interior int
	halos    []halo
}

// smallGrains is the work, some tens of microseconds, below which moving the
// data between cores costs more than a second core saves.
const smallGrains = 16

// mostPlans bounds the cache of plans.
const mostPlans = 256

func (m *Mesh) plan(r *request) (*plan, error) {
	key := fmt.Sprint(*r)
	if p := m.plans[key]; p != nil {
		return p, nil
	}
	p := &plan{parts: make([]partPlan, len(m.parts)), local: true}
	for rank := range m.local {
		b := planner{Mesh: m, request: r, part: &m.parts[rank], out: &p.parts[rank], rank: rank}
		b.build()
		for _, h := range b.out.halos {
			p.copies = p.copies || h.sites > 0 || process.Count() > 1
			if p.local = p.local && len(h.imports) == 0; 2*(b.part.sites(false)+h.sites) > math.MaxUint32 {
				return nil, fmt.Errorf("a rank has more sites than 32 bits can count: use more ranks")
			}
		}
	}
	// Every process must decide alike, and the last rank has the most sites.
	p.small = m.parts[len(m.parts)-1].sites(r.sites != All)*(m.end-m.first) < smallGrains*r.grain
	// Whether other processes need this one's sites shows only once they say so.
	if p.local = p.local && (process.Count() == 1 || len(r.halos) == 0); !p.local {
		m.announce(p)
	}
	if len(m.plans) >= mostPlans {
		clear(m.plans)
	}
	m.plans[key] = p
	return p, nil
}

// planner builds one rank's plan.
type planner struct {
	*Mesh
	*request
	rank int
	part *part
	out  *partPlan

	readings [][][]reading // by column and axis; nil for a column without a shift
	filled   int           // sites in the last chunk
	imported bool          // whether a start has pointed at sites from another rank
	turns    map[turnKey]*turn
}

func (b *planner) build() {
	for _, r := range b.halos {
		b.out.halos = append(b.out.halos, halo{haloRequest: r, blocks: map[blockKey]haloBlock{}, patternAt: map[pattern]uint32{}})
	}
	length := b.part.rowLength(false)
	cuts := []int{0, length}
	b.readings = make([][][]reading, len(b.columns))
	for i, c := range b.columns {
		if c.offset == (expr.Offset{}) {
			continue
		}
		for axis := range b.Extents {
			b.readings[i] = append(b.readings[i], b.layout.readings(b.part, axis, c.offset[axis], &b.halos[c.halo].boundaries[axis]))
		}
		for _, r := range b.readings[i][b.inner] {
			cuts = append(cuts, r.end)
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)

	sweep := func(imported bool) {
		before := len(b.out.chunks)
		tasks := max(1, min(b.tasks, b.part.sites(b.sites != All)/b.grain))
		perChunk := max(1, min(b.chunk, (b.part.sites(b.sites != All)+tasks-1)/tasks))
		if b.filled = perChunk; b.listed == 0 {
			b.sweep(cuts, perChunk, imported)
		} else {
			b.list(perChunk*b.listed, imported)
		}
		chunks := len(b.out.chunks) - before
		tasks = max(1, min(tasks, chunks))
		for task := range tasks {
			b.out.tasks = append(b.out.tasks, before+chunks*task/tasks)
		}
	}
	sweep(false)
	if b.out.interior = len(b.out.tasks); slices.ContainsFunc(b.out.halos, func(h halo) bool { return len(h.imports) > 0 }) {
		sweep(true)
	}
	b.out.tasks = append(b.out.tasks, len(b.out.chunks))
	b.out.chunks = append(b.out.chunks, len(b.out.segments))
	if b.listed > 0 { // for the last entry to look ahead into
		b.out.segments = append(b.out.segments, make([]uint32, b.entryWords())...)
	}
	for i := range b.out.halos {
		b.out.halos[i].finish()
	}
}

// sweep adds chunks of the segments that read what other ranks send, or of those
// that do not. Rows are cut at the given inner coordinates.
func (b *planner) sweep(cuts []int, perChunk int, imported bool) {
	starts, step := make([]uint32, len(b.columns)), b.sites.step()
	for outer := range b.rows() {
		for i := range len(cuts) - 1 {
			for x := b.part.first(b.sites, &outer, cuts[i]); x < cuts[i+1]; {
				outer[b.inner], b.imported = x, false
				for c := range starts {
					starts[c] = uint32(b.start(c, &outer))
				}
				if b.imported != imported {
					break
				}
				if b.filled == perChunk {
					b.out.chunks, b.filled = append(b.out.chunks, len(b.out.segments)), 0
				}
				count := min((cuts[i+1]-x+step-1)/step, perChunk-b.filled)
				b.append(count, starts)
				x += count * step
			}
		}
	}
}

// rows yields the rank's rows.
func (b *planner) rows() iter.Seq[coords] {
	return func(yield func(coords) bool) {
		for corner, extents := range b.tiles(b.inner) {
			for outer := range product(extents[:b.inner]) {
				for axis := range b.inner {
					outer[axis] += corner[axis]
				}
				if !yield(outer) {
					return
				}
			}
		}
	}
}

// tiles cuts so many axes, but for the first, and yields the corner and the extents
// of each tile. Sweeping the first axis within one tile at a time, a stencil finds its
// neighbours in the cache.
func (b *planner) tiles(axes int) iter.Seq2[coords, coords] {
	return func(yield func(coords, coords) bool) {
		var extent, tile, tiles coords
		size := 1
		for axis, s := range b.part.slabs {
			if extent[axis], tile[axis] = s.sub, s.sub; axis > 0 {
				size *= s.sub
			}
		}
		for size > b.tile && axes > 1 {
			longest := 1 + slices.Index(tile[1:axes], slices.Max(tile[1:axes]))
			if tile[longest] <= 4 {
				break
			}
			size, tile[longest] = size/2, (tile[longest]+1)/2
		}
		for axis := range axes {
			tiles[axis] = (extent[axis] + tile[axis] - 1) / max(1, tile[axis])
		}
		for corner := range product(tiles[:axes]) {
			within := tile
			for axis := range axes {
				corner[axis] *= tile[axis]
				within[axis] = min(tile[axis], extent[axis]-corner[axis])
			}
			if !yield(corner, within) {
				return
			}
		}
	}
}

// product yields all coordinates below the given extents, in row-major order.
func product(extents []int) iter.Seq[coords] {
	return func(yield func(coords) bool) {
		var at coords
		for more := !slices.Contains(extents, 0); more && yield(at); {
			more = false
			for axis := len(extents) - 1; axis >= 0 && !more; axis-- {
				at[axis] = (at[axis] + 1) % extents[axis]
				more = at[axis] != 0
			}
		}
	}
}

// advance returns how far a column moves from one site of a set to the next.
func (l *layout) advance(c *column, set Sites) int {
	switch {
	case c.axis >= 0 && c.axis != l.inner:
		return 0
	case c.half:
		return 1
	}
	return set.step()
}

// append adds a segment, or lengthens the last one if this one carries on from it.
func (b *planner) append(count int, starts []uint32) {
	last := len(b.out.segments) - 1 - len(starts)
	joins := b.filled > 0
	for c := 0; joins && c < len(starts); c++ {
		joins = int(starts[c]) == int(b.out.segments[last+1+c])+int(b.out.segments[last])*b.advance(&b.columns[c], b.sites)
	}
	if b.filled += count; joins {
		b.out.segments[last] += uint32(count)
	} else {
		b.out.segments = append(append(b.out.segments, uint32(count)), starts...)
	}
}

// start returns where column i is at an outer site.
func (b *planner) start(i int, outer *coords) int {
	c := &b.columns[i]
	switch {
	case c.axis >= 0:
		return outer[c.axis]
	case b.readings[i] == nil:
		return b.part.index(outer, c.half)
	}
	var key blockKey
	var source coords
	direct := true
	for axis, list := range b.readings[i] {
		r := readingAt(list, outer[axis])
		key.readings[axis], key.along[axis], direct = r, outer[axis]-r.start, direct && r.direct
		source[axis] = r.sources[0].outer + key.along[axis]
	}
	if direct {
		return b.part.index(&source, c.half)
	}
	// The block spans the whole reading on the inner axis.
	r, step := key.readings[b.inner], 1
	first := r.start
	if c.half {
		first, step = b.part.first(b.sites, outer, r.start), 2
	}
	key.along[b.inner] = first - r.start
	found := b.block(&b.out.halos[c.halo], &key, (r.end-first+step-1)/step)
	b.imported = b.imported || found.imported
	return found.first + (outer[b.inner]-first)/step
}
