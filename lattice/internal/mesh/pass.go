package mesh

import (
	"math"
	"math/bits"
	"runtime"
	"slices"

	"github.com/klauspost/cpuid/v2"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/clock"
	"github.com/weft-hpc/weft/simd"
)

// The sizes of the caches, with usual values where the processor does not say.
var (
	privateCache = max(cpuid.CPU.Cache.L2, 256<<10)
	sharedCache  = max(cpuid.CPU.Cache.L3, 8<<20)
)

// A kernel's call and a worker's task are sized in vector instructions. The one
// must be short, as it cannot be preempted, and the other must repay its start.
const (
	chunkWork = 1 << 20
	grainWork = 1 << 15
	mostTasks = 240
)

// binding is the memory behind one of a kernel's buffers. One field is set.
type binding struct {
	field  *Field
	table  []simd.Array[byte]
	totals *totals
}

// detour is a field that a pass both writes and reads at other sites. The pass
// writes a spare field, and then the two change places.
type detour struct{ field, spare *Field }

// pass is one sweep over the sites.
type pass struct {
	mesh     *Mesh
	request  request
	plan     *plan
	keys     []uint64
	bindings []binding
	detours  []detour
	fillers  []filler // one for each of the request's halos
	totals   []*totals

	arguments *expr.Arguments
	floats    []float64
	calls     []*asm.Call // by worker
	buffers   [][][]byte  // by worker

	send, fill, sweepInterior, receive, sweepRest job
}

func (m *Mesh) newPass(st *Statement, lines []Line, operand func(*expr.Symbol) Operand) (*pass, error) {
	p := &pass{mesh: m, keys: st.keys, request: request{sites: lines[0].Sites, tasks: mostTasks, tile: math.MaxInt}}
	k := &kernel{pass: p, lines: lines, noises: st.noises, operand: operand}
	if err := k.declare(); err != nil {
		return nil, err
	}
	program := k.write()
	p.arguments, p.calls = k.lowerer.Arguments, m.calls(m.compile(program))
	for range p.calls {
		// The spare capacity keeps two workers' lists off one cache line.
		p.buffers = append(p.buffers, make([][]byte, program.Buffers, program.Buffers+3))
	}

	// Rounding lets similar passes share a plan.
	work := 1 << bits.Len(uint(len(program.Code)*k.t.Size()/4*k.mostCopies()))
	p.request.chunk, p.request.grain = max(1, chunkWork/work), max(1, grainWork/work)
	shifted := 0
	for _, f := range p.fillers {
		shifted += f.field.siteBytes()
	}
	if shifted > 0 {
		p.request.tile = privateCache / shifted
	}
	if p.request.listed > 0 { // long streams are worth more than hits in the private cache
		p.request.tile = sharedCache / 16 / shifted
	}
	for _, t := range p.totals {
		// Merging the tasks' totals should cost little beside making them.
		p.request.tasks = min(p.request.tasks, max(1, m.parts[0].sites(false)/max(32, 8192*t.shape.Components/work)/max(1, t.slab(0).sub)))
	}
	var err error
	if p.plan, err = m.plan(&p.request); err != nil {
		return nil, err
	}
	for _, t := range p.totals {
		for rank := range m.local {
			if err := t.parts[rank].Resize((len(p.plan.parts[rank].tasks) - 1) * t.size(rank)); err != nil {
				return nil, err
			}
		}
	}
	p.send = m.timedJob(clock.Halo, func(w worker) { p.eachHalo(w, (*filler).send) })
	p.receive = m.timedJob(clock.Halo, func(w worker) { p.eachHalo(w, (*filler).receive) })
	p.fill = m.timedJob(clock.Halo, p.fillHalos)
	p.sweepInterior = m.timedJob(clock.Statements, func(w worker) { p.runTasks(w, 0, p.plan.parts[w.rank].interior) })
	p.send.ahead, p.fill.ahead, p.sweepInterior.ahead = true, !p.plan.local, !p.plan.local
	p.sweepRest = m.timedJob(clock.Statements, func(w worker) {
		p.runTasks(w, p.plan.parts[w.rank].interior, len(p.plan.parts[w.rank].tasks)-1)
	})
	return p, nil
}

// destination returns the field in which the pass stores what it assigns to f.
func (p *pass) destination(f *Field, lines []Line) (*Field, error) {
	if i := slices.IndexFunc(p.detours, func(d detour) bool { return d.field == f }); i >= 0 {
		return p.detours[i].spare, nil
	}
	if !slices.ContainsFunc(lines, func(l Line) bool { return slices.ContainsFunc(l.reads, func(r read) bool { return p.races(f, r) }) }) {
		return f, nil
	}
	spare, err := p.mesh.spare(spareKey{f.Format, len(p.detours)})
	p.detours = append(p.detours, detour{f, spare})
	return spare, err
}

// races reports whether a read could find a value of f that the pass has
// already overwritten. On a checkerboard, an odd shift reads the other colour,
// unless a mirror or an odd period turns it back.
func (p *pass) races(f *Field, r read) bool {
	if r.operand != Operand(f) || r.offset == (expr.Offset{}) {
		return false
	}
	for axis, b := range f.Boundaries {
		if r.offset[axis] != 0 && (b.Edge == Mirror || b.Edge == Wrap && p.mesh.Extents[axis]%2 != 0) {
			return true
		}
	}
	return p.request.sites.Shifted(r.offset) == p.request.sites
}

func (p *pass) run() error {
	if p.plan.local {
		return p.sweep()
	}
	return p.mesh.exchange(p)
}

func (p *pass) sweep() error {
	m, small := p.mesh, p.plan.small
	for i, f := range p.fillers {
		for rank := range m.local {
			if err := f.field.reserve(rank, p.plan.parts[rank].halos[i].sites); err != nil {
				return err
			}
		}
	}
	if !p.plan.local {
		m.run(p.send, false)
	}
	if p.plan.copies || len(p.detours) > 0 {
		m.run(p.fill, small)
	}
	p.floats = p.arguments.Floats()
	m.run(p.sweepInterior, small) // while the messages travel
	if !p.plan.local {
		m.run(p.receive, false)
		m.run(p.sweepRest, small)
	}
	for _, d := range p.detours {
		d.field.Swap(d.spare)
	}
	for _, t := range p.totals {
		t.finish()
	}
	runtime.KeepAlive(p)
	return nil
}

// eachHalo has the first of a team send or receive each field's halo.
func (p *pass) eachHalo(w worker, exchange func(*filler, worker, *halo)) {
	for i := 0; w.member == 0 && i < len(p.fillers); i++ {
		exchange(&p.fillers[i], w, &p.plan.parts[w.rank].halos[i])
	}
}

func (p *pass) fillHalos(w worker) {
	for i := range p.fillers {
		p.fillers[i].fill(w, &p.plan.parts[w.rank].halos[i])
	}
	for _, d := range p.detours {
		if d.field.Sites != p.request.sites { // the sweep will write only half of the spare
			first, end := w.share(p.mesh.parts[w.rank].sites(false))
			size := d.field.siteBytes()
			copy(d.spare.parts[w.rank].Data[first*size:end*size], d.field.parts[w.rank].Data[first*size:])
		}
	}
}

// runTasks does a worker's share of some tasks. In the interior it keeps messages moving.
func (p *pass) runTasks(w worker, first, last int) {
	plan, buffers, call := &p.plan.parts[w.rank], p.buffers[w.id], p.calls[w.id].Floats(p.floats...)
	buffers[0], buffers[1], buffers[2] = simd.Bytes(plan.segments), plan.patterns, simd.Bytes(p.keys)
	overlap := first < plan.interior && !p.plan.local && w.comm != nil
	from, to := w.share(last - first)
	for task := first + from; task < first+to; task++ {
		for i, b := range p.bindings {
			switch {
			case b.field != nil:
				buffers[3+i] = b.field.parts[w.rank].Data
			case b.totals != nil:
				buffers[3+i] = b.totals.begin(w.rank, task)
			default:
				buffers[3+i] = b.table[w.rank].Data
			}
		}
		call.Buffers(buffers...)
		for chunk := plan.tasks[task]; chunk < plan.tasks[task+1]; chunk++ {
			if call.Ints(plan.chunks[chunk], plan.chunks[chunk+1]).Run(); overlap {
				w.comm.Progress()
			}
		}
	}
}
