package bench

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/simd"
)

// stream is a plain loop that reads some arrays and writes one or none. It does
// next to no arithmetic, so it shows what the caches and the memory deliver.
type stream struct{ reads, writes int }

var (
	reading = stream{reads: 4}
	filling = stream{writes: 1}
	copying = stream{reads: 1, writes: 1}
	triad   = stream{reads: 2, writes: 1}
)

// streamLike returns the stream whose share of writes is nearest to a case's.
func streamLike(w work) stream {
	switch {
	case w.reads == 0:
		return filling
	case w.reads > 16*w.writes:
		return reading
	}
	return stream{reads: int(min(8, max(1, math.Round(w.reads/w.writes)))), writes: 1}
}

// manner is a way to run a stream. Which is the fastest depends on the size.
type manner struct {
	store func(simd.Address, simd.Vec)
	// ahead is how many bytes ahead each read is prefetched, if it is.
	ahead int
}

var manners = []manner{{simd.Address.Store, 0}, {simd.Address.Stream, 0}, {simd.Address.Stream, 1024}}

const (
	cacheLine = 64
	// streamBlock is the bytes of each array in one round of the loop.
	streamBlock = 4 * cacheLine
	// streamStretch bounds the bytes of each array in one call, which cannot be preempted.
	streamStretch = 1 << 20
	// streamGap lies after each array. It keeps them off each other's cache sets, and
	// has room for the last prefetch.
	streamGap = 1024 + 5*cacheLine
)

// kernel takes the output and then the inputs. It passes some times over a range of
// them, and stores a*x + y + ..., or a copy of the only input, or a if there is none.
// One that only reads stores what it has gathered at the end.
func (k stream) kernel(target simd.Target, t simd.Type, m manner) *asm.Kernel {
	b := simd.NewBuilder("stream", target)
	out, in := b.Buffer(), make([]simd.Buffer, k.reads)
	for j := range in {
		in[j] = b.Buffer()
	}
	a, passes, first, end := b.Param(t), b.IntParam(), b.IntParam(), b.IntParam()
	var seen [4]simd.Var[simd.Vec]
	for j := range seen {
		seen[j] = simd.NewVar(b.Const(t, 0))
	}
	b.For(b.Int(0), passes, 1, func(simd.Int) {
		b.For(first, end, streamBlock, func(i simd.Int) {
			for at := 0; at < streamBlock; at += target.Bytes() {
				value := a
				for j, x := range in {
					if m.ahead > 0 && at%cacheLine == 0 {
						x.At(i, 1).Plus(at + m.ahead).Prefetch()
					}
					switch next := x.At(i, 1).Plus(at).Load(t); j {
					case 0:
						value = next
					case 1:
						value = a.FMA(value, next)
					default:
						value = value.Add(next)
					}
				}
				if chain := seen[at/target.Bytes()%len(seen)]; k.writes == 0 {
					chain.Set(chain.Get().Or(value))
				} else {
					m.store(out.At(i, 1).Plus(at), value)
				}
			}
		})
	})
	if k.writes == 0 {
		for at := 0; at < streamBlock; at += target.Bytes() {
			out.Start().Plus(at).Store(seen[at/target.Bytes()%len(seen)].Get())
		}
	}
	return asm.Compile(b.Finish())
}

// start runs a kernel once on one thread's memory, checks the output, and returns the
// task of making so many passes. Each array has size bytes, and the inputs are all ones.
func (k stream) start(kernel *asm.Kernel, t simd.Type, memory []byte, size, passes int) (func(), error) {
	const a = 3
	arrays := make([][]byte, 1+k.reads)
	for j := range k.reads {
		arrays[1+j], memory = memory[:size+streamGap], memory[size+streamGap:]
	}
	arrays[0] = memory[:max(streamBlock, k.writes*size)]
	ends := [][]byte{arrays[0][:streamBlock], arrays[0][len(arrays[0])-streamBlock:]}
	clear(ends[0])
	clear(ends[1])
	call, together := kernel.NewCall().Buffers(arrays...).Floats(a), min(passes, max(1, streamStretch/size))
	task := func() {
		for range passes / together {
			for first := 0; first < size; first += streamStretch {
				call.Ints(together, first, min(first+streamStretch, size)).Run()
			}
		}
	}
	task()
	want := float64(a + max(0, k.reads-1))
	if k.reads == 1 {
		want = 1
	}
	for _, got := range ends {
		if !slices.Equal(got, simd.Fill(make([]byte, streamBlock), t, want)) {
			return nil, fmt.Errorf("a stream gave % x, not %v", got[:t.Size()], want)
		}
	}
	return task, nil
}

// timeStream times one pass over about so many bytes, which the threads share out, in
// the fastest manner. It returns how many bytes that pass moves.
func (s *Suite) timeStream(ctx context.Context, k stream, p Precision, bytes float64) (moved float64, best samples, err error) {
	if err := process.Agree(simd.CheckMemory(bytes)); err != nil {
		return 0, nil, err
	}
	arrays, threads := k.reads+k.writes, s.options.Threads
	size := max(1, int(bytes)/arrays/threads/streamBlock) * streamBlock
	// A task must be long beside the waking of the threads.
	passes := max(1, streamStretch/size) * max(1, 8*streamStretch/max(size, streamStretch))
	memory := make([]simd.Array[byte], threads)
	defer func() {
		for i := range memory {
			memory[i].Free()
		}
	}()
	brief := *s
	brief.Duration /= time.Duration(len(manners))
	for _, m := range manners {
		kernel := k.kernel(s.options.Target, p.lane(), m)
		times, err := brief.onEachThread(ctx, passes, func(thread int) (func(), error) {
			own := &memory[thread]
			if own.Data == nil {
				if err := own.Resize(arrays*(size+streamGap) + streamBlock); err != nil {
					return nil, err
				}
				simd.Fill(own.Data[:streamBlock], p.lane(), 1)
				for done := streamBlock; done < k.reads*(size+streamGap); {
					done += copy(own.Data[done:], own.Data[:min(done, streamStretch)])
				}
			}
			return k.start(kernel, p.lane(), own.Data, size, passes)
		})
		if err != nil {
			return 0, nil, err
		}
		if best == nil || slices.Min(times) < slices.Min(best) {
			best = times
		}
	}
	return float64(arrays * size * threads), best, nil
}
