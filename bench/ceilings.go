package bench

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/simd"
)

// onEachThread times a task that every thread runs at once. setup returns it.
func (s *Suite) onEachThread(ctx context.Context, setup func(thread int) (func(), error)) (float64, error) {
	world := comms.NewWorld(s.options.Threads, s.options.Threads)
	defer world.Close()
	tasks := make([]func(), world.Size())
	if err := world.Run(func(c *comms.Comm) (err error) {
		tasks[c.Rank()], err = setup(c.Rank())
		return err
	}); err != nil {
		return 0, err
	}
	return s.median(ctx, func() error {
		return world.Run(func(c *comms.Comm) error {
			tasks[c.Rank()]()
			return nil
		})
	})
}

// fma measures arithmetic: independent chains of multiply-adds in registers.
func (s *Suite) fma(ctx context.Context, r *Result) (err error) {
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

	r.Seconds, err = s.onEachThread(ctx, func(int) (func(), error) {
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
	r.Rate, r.Unit = 2e-9*rounds*calls*float64(chains*target.Lanes(t)*r.Threads)/r.Seconds, "GFlop/s"
	r.Ceiling, s.flops[r.Precision] = r.Rate, r.Rate*1e9/float64(r.Threads)
	return err
}

// bandwidth measures memory: the triad z = a*x + y on arrays with as many
// elements as the grid has sites. It counts three arrays, and takes the faster of
// plain and streaming stores.
func (s *Suite) bandwidth(ctx context.Context, r *Result) error {
	streaming := *r
	err := cmp.Or(s.triad(ctx, r, simd.Address.Store), s.triad(ctx, &streaming, simd.Address.Stream))
	if streaming.Rate > r.Rate {
		*r = streaming
	}
	return err
}

func (s *Suite) triad(ctx context.Context, r *Result, store func(simd.Address, simd.Vec)) (err error) {
	const stretch = 1 << 20 // bytes in one call
	target, t := s.options.Target, r.Precision.lane()
	bytes := float64(t.Size())
	for _, n := range r.Grid {
		bytes *= float64(n)
	}
	if err := simd.CheckMemory(3 * bytes); err != nil {
		return err
	}
	size := (int(bytes)/r.Threads + simd.MaxBytes) &^ (simd.MaxBytes - 1)
	repeats := max(1, stretch/size)
	b := simd.NewBuilder("triad", target)
	z, x, y, a := b.Buffer(), b.Buffer(), b.Buffer(), b.Param(t)
	b.For(b.IntParam(), b.IntParam(), target.Bytes(), func(i simd.Int) {
		store(z.At(i, 1), a.FMA(x.At(i, 1).Load(t), y.At(i, 1).Load(t)))
	})
	kernel := asm.Compile(b.Finish())

	arrays := make([][3]simd.Array[byte], r.Threads)
	defer func() {
		for i := range 3 * r.Threads {
			arrays[i/3][i%3].Free()
		}
	}()
	r.Seconds, err = s.onEachThread(ctx, func(thread int) (func(), error) {
		own := &arrays[thread]
		for k := range own {
			if err := own[k].Resize(size); err != nil {
				return nil, err
			}
			simd.Fill(own[k].Data, t, float64(k))
		}
		call := kernel.NewCall().Buffers(own[0].Data, own[1].Data, own[2].Data).Floats(3)
		triad := func() {
			for range repeats {
				for start := 0; start < size; start += stretch {
					call.Ints(start, min(start+stretch, size)).Run()
				}
			}
		}
		triad()
		want := simd.Fill(make([]byte, simd.MaxBytes), t, 3*1+2)
		for got := range slices.Chunk(own[0].Data, simd.MaxBytes) {
			if !slices.Equal(got, want) {
				return nil, fmt.Errorf("the triad gave % x", got)
			}
		}
		return triad, nil
	})
	r.Seconds /= float64(repeats)
	r.Rate, r.Unit = 3e-9*float64(size*r.Threads)/r.Seconds, "GB/s"
	r.Ceiling = r.Rate
	return err
}
