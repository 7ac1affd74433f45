package mesh

import (
	"slices"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/internal/clock"
	"github.com/weft-hpc/weft/internal/funnel"
	"github.com/weft-hpc/weft/simd"
)

// Mesh is a grid with its workers. Each rank has a team of them, whose first
// member exchanges its messages.
type Mesh struct {
	layout
	target  simd.Target
	compile func(*simd.Program) *asm.Kernel
	world   *comms.World
	team    int
	// exchange runs a pass that sends messages.
	exchange func(*pass) error
	// This process has the ranks from first to end. Others' parts have no memory.
	first, end int
	// Clocks times each worker, where it is not nil.
	Clocks []*clock.Clock

	plans  map[string]*plan
	tables map[table][]simd.Array[byte] // by rank
	spares map[spareKey]*Field
	shop   *workshop
	// outgoing is where each rank puts a message together.
	outgoing [][]byte
}

// New returns a mesh. Its workers run until Close.
func New(extents []int, ranks comms.Cartesian, threads int, target simd.Target, compile func(*simd.Program) *asm.Kernel) (*Mesh, error) {
	team := max(1, threads*process.Count()/ranks.Size())
	world, err := comms.NewJob(team*ranks.Size(), threads)
	first, end := process.Share(ranks.Size())
	return &Mesh{layout: newLayout(extents, ranks, target.Lanes(simd.F32)), target: target, compile: compile, outgoing: make([][]byte, ranks.Size()),
		world: world, team: team, exchange: funnel.Bind((*pass).sweep), first: first, end: end,
		plans: map[string]*plan{}, tables: map[table][]simd.Array[byte]{}, spares: map[spareKey]*Field{}}, err
}

// World returns the workers.
func (m *Mesh) World() *comms.World { return m.world }

// local yields the ranks of this process.
func (m *Mesh) local(yield func(rank int) bool) {
	for rank := m.first; rank < m.end; rank++ {
		if !yield(rank) {
			return
		}
	}
}

// MostSites returns the sites of a whole or a half field, with its padding, in the
// process that has the most. faces is those that a step along each axis and back gets
// from other ranks.
func (m *Mesh) MostSites(half bool) (own, faces int) {
	for parts := range slices.Chunk(m.parts, m.end-m.first) {
		sites, received := 0, 0
		for _, p := range parts {
			sites += p.sites(half) * len(m.lanes)
			volume := 1
			for _, s := range p.slabs {
				volume *= s.size
			}
			for axis, s := range p.slabs {
				if m.Ranks[axis] > 1 {
					received += 2 * volume / max(1, s.size)
				}
			}
		}
		own, faces = max(own, sites), max(faces, received)
	}
	if half {
		faces /= 2
	}
	return own, faces
}

// Close ends the workers and frees the scratch memory. Fields have their own Free.
func (m *Mesh) Close() {
	m.world.Close()
	for _, f := range m.spares {
		f.Free()
	}
	m.plans, m.tables, m.spares, m.shop, m.outgoing = nil, nil, nil, nil, nil
}

// worker is a member of a rank's team.
type worker struct {
	comm                 *comms.Comm // nil when the caller works alone
	id, rank, member, of int
}

// share returns the worker's part of n things.
func (w worker) share(n int) (first, end int) { return n * w.member / w.of, n * (w.member + 1) / w.of }

// job is work for all workers, which can be run without allocating.
type job struct {
	work func(worker)
	task func(*comms.Comm) error
	// ahead leaves messages under way, for a later job to receive.
	ahead bool
}

// timedJob is newJob for work that a profile counts as a phase.
func (m *Mesh) timedJob(phase clock.Phase, work func(worker)) job {
	return m.newJob(func(w worker) {
		m.Clocks[w.id].Begin()
		work(w)
		m.Clocks[w.id].End(phase)
	})
}

func (m *Mesh) newJob(work func(worker)) job {
	return job{work: work, task: func(c *comms.Comm) error {
		work(worker{c, c.Rank(), c.Rank() / m.team, c.Rank() % m.team, m.team})
		return nil
	}}
}

// run does a job. A small one that sends no message is not worth waking anyone.
func (m *Mesh) run(j job, small bool) {
	if small {
		for rank := range m.local {
			j.work(worker{id: rank * m.team, rank: rank, of: 1})
		}
		return
	}
	run := m.world.Run
	if j.ahead {
		run = m.world.RunAhead
	}
	if err := run(j.task); err != nil {
		panic(process.Lost(err))
	}
}

// calls returns a call of the kernel for each worker.
func (m *Mesh) calls(k *asm.Kernel) []*asm.Call {
	calls := make([]*asm.Call, m.world.Size())
	for i := m.first * m.team; i < m.end*m.team; i++ {
		calls[i] = k.NewCall()
	}
	return calls
}
