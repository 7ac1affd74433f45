package bench

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/simd"
)

// Exchange is the cost of one way to communicate.
type Exchange struct {
	Strategy string  `json:"strategy"`
	Ranks    int     `json:"ranks"`
	Seconds  float64 `json:"seconds"`
	// Messages and Bytes are the most that any rank sends, and Rate is those bytes
	// over the time, in GB/s.
	Messages int64   `json:"messages"`
	Bytes    int64   `json:"bytes"`
	Rate     float64 `json:"rate"`
}

// ranks returns the decomposition of the options, or else one rank for each
// thread, and at least two.
func (s *Suite) ranks(extents []int) comms.Cartesian {
	if s.options.Decomposition != nil {
		return s.options.Decomposition
	}
	edges := make([]float64, len(extents))
	for axis, n := range extents {
		edges[axis] = float64(n)
	}
	return comms.LeastSurface(max(2, s.options.Threads*process.Count()), edges)
}

// report makes an exchange the case's result. Its ceiling is one thread's share of
// a plain copy of as many bytes.
func (s *Suite) report(ctx context.Context, r *Result, e Exchange, times samples) error {
	limit, err := s.streamLimit(ctx, copying, 2*float64(e.Bytes)*float64(r.Threads), 0)
	r.setTimes(times)
	r.Rate, r.Unit, r.Ceiling, r.Footprint = e.Rate, gigabytes.String(), 1e-9*limit/2/float64(r.Threads), Size(e.Bytes)
	return err
}

// halo measures the exchange of a Laplacian: packing, messages, and the copies
// into the halo. It leaves out the sweep, and with it any waiting that it hides.
func (s *Suite) halo(ctx context.Context, r *Result) error {
	options := s.options
	options.Decomposition, options.Profile = s.ranks(r.Grid), true
	g, err := lattice.NewWith(r.Grid, options)
	if err != nil {
		return err
	}
	defer g.Close()
	stencil, err := laplacian.prepare(ctx, g, r.Precision)
	if err != nil {
		return err
	}
	e := Exchange{Strategy: "faces", Ranks: options.Decomposition.Size()}
	runs, before := int64(max(1, 1<<20/g.Volume())), g.Profile()
	times, err := s.collect(ctx, func() (seconds float64, err error) {
		for range runs {
			err = cmp.Or(err, stencil.run())
		}
		after := g.Profile()
		for i, w := range after.Workers {
			was := before.Workers[i]
			seconds = max(seconds, (w.Phases["halo"]-was.Phases["halo"])/float64(runs))
			e.Messages, e.Bytes = max(e.Messages, (w.Messages-was.Messages)/runs), max(e.Bytes, (w.Bytes-was.Bytes)/runs)
		}
		before = after
		return seconds, err
	})
	if err != nil {
		return err
	}
	e.Seconds = times.median()
	e.Rate = 1e-9 * float64(e.Bytes) / e.Seconds
	r.Layout, r.Exchanges = g.String(), []Exchange{e}
	return s.report(ctx, r, e, times)
}

// buffers is one rank's data in the collectives case.
type buffers struct {
	values  []float64
	in, out [][]float64
}

// operation runs a collective, and reports whether the result is right.
type operation func(c *comms.Comm, b *buffers) bool

func allReduce(c *comms.Comm, b *buffers) bool {
	b.values[0] = 1
	c.AllReduce(b.values, comms.Sum)
	return b.values[0] == float64(c.Size())
}

func broadcast(c *comms.Comm, b *buffers) bool {
	b.values[0] = float64(c.Rank() + 1)
	comms.Broadcast(c, 0, b.values)
	c.Barrier() // or the root would run ahead
	return b.values[0] == 1
}

func allGather(c *comms.Comm, b *buffers) bool {
	b.values[0] = float64(c.Rank())
	comms.AllGather(c, b.in, b.values)
	return b.in[c.Size()-1][0] == float64(c.Size()-1)
}

func allToAll(c *comms.Comm, b *buffers) bool {
	b.values[0] = float64(c.Rank())
	comms.AllToAll(c, b.in, b.out)
	return b.in[c.Size()-1][0] == float64(c.Size()-1)
}

// streamItems sends each value as an item of its own to every rank.
func streamItems(c *comms.Comm, b *buffers) bool {
	received := 0
	s := comms.NewStream(c, 1024, func(_ int, batch []float64) { received += len(batch) })
	for i := range b.values {
		for to := range c.Size() {
			s.Send(to, b.values[i:i+1]...)
		}
	}
	s.Close()
	return received == len(b.values)*c.Size()
}

// method is a collective done in one way.
type method struct {
	name       string
	run        operation
	strategies comms.Strategies
}

// methods returns those that differ among so many ranks.
func methods(ranks int) []method {
	list := []method{
		{"all-reduce", allReduce, comms.Strategies{}},
		{"all-reduce tree", allReduce, comms.Strategies{Reduce: comms.ReduceTree}},
		{"all-reduce butterfly", allReduce, comms.Strategies{Reduce: comms.ReduceButterfly}},
		{"all-reduce scatter", allReduce, comms.Strategies{Reduce: comms.ReduceScatter}},
		{"broadcast tree", broadcast, comms.Strategies{Broadcast: comms.BroadcastTree}},
		{"broadcast pipeline", broadcast, comms.Strategies{Broadcast: comms.BroadcastPipeline}},
		{"all-gather ring", allGather, comms.Strategies{AllGather: comms.AllGatherRing}},
		{"all-to-all direct", allToAll, comms.Strategies{AllToAll: comms.AllToAllDirect}},
		{"all-to-all mesh", allToAll, comms.Strategies{AllToAll: comms.AllToAllMesh}},
		{"stream", streamItems, comms.Strategies{}},
	}
	if ranks == 1 || ranks != process.Count() {
		return list
	}
	return append(list,
		method{"broadcast mpi", broadcast, comms.Strategies{Broadcast: comms.BroadcastMPI}},
		method{"all-gather mpi", allGather, comms.Strategies{AllGather: comms.AllGatherMPI}},
		method{"all-to-all mpi", allToAll, comms.Strategies{AllToAll: comms.AllToAllMPI}})
}

// collectives measures each strategy on messages of as many numbers as the grid
// has sites. The result is that of the all-reduce that chooses its own.
func (s *Suite) collectives(ctx context.Context, r *Result) error {
	length, ranks := max(1, comms.Cartesian(r.Grid).Size()*r.Precision.lane().Size()/8), s.ranks([]int{1}).Size()
	if err := process.Agree(simd.CheckMemory(4 * 8 * float64(length) * float64(ranks*ranks/process.Count()))); err != nil {
		return err
	}
	world, err := comms.NewJob(ranks, r.Threads)
	if err != nil {
		return err
	}
	defer world.Close()
	all, brief := make([]buffers, ranks), *s
	brief.Duration /= 5
	var own samples
	for _, op := range methods(ranks) {
		sent, repeats := make([]float64, 2), max(1, 200/ranks/(1+length/1000))
		if err := world.Run(func(c *comms.Comm) error {
			b, before := &all[c.Rank()], c.Traffic()
			b.values, b.in = make([]float64, length), make([][]float64, ranks)
			b.out = slices.Repeat([][]float64{b.values}, ranks)
			c.Force(op.strategies)
			if !op.run(c, b) {
				return fmt.Errorf("%s gives a wrong result on rank %d", op.name, c.Rank())
			}
			most := []float64{float64(c.Traffic().Messages - before.Messages), float64(c.Traffic().Bytes - before.Bytes)}
			c.AllReduce(most, comms.Max)
			if first, _ := world.Local(); c.Rank() == first {
				sent = most
			}
			return nil
		}); err != nil {
			return err
		}
		times, err := brief.sample(ctx, repeats, func() error {
			return world.Run(func(c *comms.Comm) error {
				for range repeats {
					op.run(c, &all[c.Rank()])
				}
				return nil
			})
		})
		if err != nil {
			return err
		}
		if own == nil {
			own = times
		}
		seconds := times.median()
		r.Exchanges = append(r.Exchanges, Exchange{op.name, ranks, seconds, int64(sent[0]), int64(sent[1]), 1e-9 * sent[1] / seconds})
	}
	return s.report(ctx, r, r.Exchanges[0], own)
}
