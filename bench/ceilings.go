package bench

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/simd"
)

// ceiling names a measured limit: that of a stream over so many bytes, or, with
// none, that of arithmetic in a precision.
type ceiling struct {
	target    simd.Target
	threads   int
	precision Precision
	stream    stream
	bytes     float64
}

// recall returns a limit, and measures it unless the suite has done so. A limit that
// is below what a case has reached was taken at a bad moment, so it gets more tries.
func (s *Suite) recall(c ceiling, reached float64, measure func(brief *Suite) (float64, error)) (float64, error) {
	const tries = 3
	c.target, c.threads = s.options.Target, s.options.Threads
	brief := *s
	brief.Duration /= 2
	for try := 0; try < tries && process.Any(s.ceilings[c] <= reached); try++ {
		limit, err := measure(&brief)
		if err != nil {
			return 0, err
		}
		s.ceilings[c] = max(s.ceilings[c], limit)
	}
	return s.ceilings[c], nil
}

// peak returns the flops a second of all threads of a process.
func (s *Suite) peak(ctx context.Context, precision Precision) (float64, error) {
	return s.recall(ceiling{precision: precision}, 0, func(brief *Suite) (float64, error) {
		r := Result{Precision: precision, Threads: s.options.Threads}
		err := brief.fma(ctx, &r)
		return 1e9 * r.Ceiling, err
	})
}

// streamLimit returns the bytes a second that all threads of a process move through
// about so many bytes. Similar sizes share a measurement, at a size below them, where
// the caches hold no less. reached is the rate of the case that asks.
func (s *Suite) streamLimit(ctx context.Context, kind stream, bytes, reached float64) (float64, error) {
	bytes = math.Exp2(math.Floor(2*math.Log2(max(1, bytes))) / 2)
	return s.recall(ceiling{stream: kind, bytes: bytes}, reached, func(brief *Suite) (float64, error) {
		moved, times, err := brief.timeStream(ctx, kind, Single, bytes)
		if err != nil {
			return 0, err
		}
		return moved / slices.Min(times), nil
	})
}

// onEachThread times a task that every thread runs at once, and that makes so many
// applications. setup returns it.
func (s *Suite) onEachThread(ctx context.Context, applications int, setup func(thread int) (func(), error)) (samples, error) {
	world := comms.NewWorld(s.options.Threads, s.options.Threads)
	defer world.Close()
	tasks := make([]func(), world.Size())
	if err := process.Agree(world.Run(func(c *comms.Comm) (err error) {
		tasks[c.Rank()], err = setup(c.Rank())
		return err
	})); err != nil {
		return nil, err
	}
	return s.sample(ctx, applications, func() error {
		return world.Run(func(c *comms.Comm) error {
			tasks[c.Rank()]()
			return nil
		})
	})
}

// fma measures arithmetic: independent chains of multiply-adds in registers.
func (s *Suite) fma(ctx context.Context, r *Result) error {
	const rounds, calls = 20000, 10
	target, t := s.options.Target, r.Precision.lane()
	chains := target.Registers() * 3 / 4
	b := simd.NewBuilder("fma", target)
	out, count, one := b.Buffer(), b.IntParam(), b.Param(t)
	var sums []simd.Var[simd.Vec]
	for range chains {
		sums = append(sums, simd.NewVar(b.Const(t, 0)))
	}
	b.For(b.Int(0), count, 1, func(simd.Int) {
		for _, sum := range sums {
			sum.Set(sum.Get().FMA(one, one))
		}
	})
	for i, sum := range sums {
		out.Start().Plus(i * target.Bytes()).Store(sum.Get())
	}
	kernel := asm.Compile(b.Finish())

	times, err := s.onEachThread(ctx, calls, func(int) (func(), error) {
		got := make([]byte, chains*target.Bytes())
		call := kernel.NewCall().Buffers(got).Ints(rounds).Floats(1)
		if call.Run(); !slices.Equal(got, simd.Fill(slices.Clone(got), t, rounds)) {
			return nil, fmt.Errorf("the kernel did not count to %d", rounds)
		}
		return func() {
			for range calls {
				call.Run()
			}
		}, nil
	})
	if err == nil {
		r.setBest(times, 2*rounds*float64(chains*target.Lanes(t)*r.Threads), gigaflops)
	}
	return err
}

// bandwidth measures the triad z = a*x + y on arrays with as many elements as the
// grid has sites.
func (s *Suite) bandwidth(ctx context.Context, r *Result) error {
	moved, times, err := s.timeStream(ctx, triad, r.Precision, 3*r.Precision.bytes()*volume(r.Grid))
	if err == nil {
		r.setBest(times, moved, gigabytes)
		r.Footprint = Size(moved)
	}
	return err
}
