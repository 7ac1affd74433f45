package asm

import (
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/weft-hpc/weft/asm/internal/random"
	"github.com/weft-hpc/weft/simd"
)

var programs = flag.Int("programs", 600, "random programs for each target")

// guarded returns memory between two pages that fault when touched.
func guarded(t *testing.T, size int) []byte {
	page := os.Getpagesize()
	size = (size + page - 1) / page * page
	pages, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := unix.Munmap(pages); err != nil {
			t.Error(err)
		}
	})
	inside := pages[page : page+size]
	if err := unix.Mprotect(inside, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return inside
}

func sameNumber[F float32 | float64](x, y F) bool {
	return math.Float64bits(float64(x)) == math.Float64bits(float64(y)) || math.IsNaN(float64(x)) && math.IsNaN(float64(y))
}

func TestRandomProgramsAgreeWithTheExecutor(t *testing.T) {
	var start, want, got [random.Buffers][]byte
	for i := range start {
		start[i], want[i], got[i] = make([]byte, random.BufferSize), guarded(t, random.BufferSize), guarded(t, random.BufferSize)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range random.BufferSize / 8 {
		simd.View[float32](start[random.Singles])[2*i] = float32(rng.NormFloat64())
		simd.View[float32](start[random.Singles])[2*i+1] = float32(rng.IntN(5))
		simd.View[float64](start[random.Doubles])[i] = rng.NormFloat64()
		simd.View[uint64](start[random.Integers])[i] = rng.Uint64()
	}
	frames := guarded(t, 1<<16)
	for _, target := range simd.Supported() {
		if target == simd.Go {
			continue
		}
		for seed := range uint64(*programs) {
			p := random.Program(target, seed)
			kernel := Compile(p)
			if kernel.Origin != Encoded {
				t.Fatalf("%v: the kernel is %v", target, kernel.Origin)
			}
			run := func(k *Kernel, buffers [random.Buffers][]byte) {
				for i := range buffers {
					copy(buffers[i], start[i])
				}
				call := k.NewCall().Buffers(buffers[:]...).Ints(int(seed), -7).Floats(0.3, -1.5)
				if k.Origin == Encoded { // the frame, too, ends at a page that faults
					frame := frames[(len(frames)-k.frameSize)&^(simd.MaxBytes-1):]
					copy(frame, call.frame.Data)
					call.frame.Data = frame
				}
				call.Run()
			}
			run(Emulate(p), want)
			run(kernel, got)
			if !slices.EqualFunc(simd.View[float32](want[random.Singles]), simd.View[float32](got[random.Singles]), sameNumber) ||
				!slices.EqualFunc(simd.View[float64](want[random.Doubles]), simd.View[float64](got[random.Doubles]), sameNumber) ||
				!slices.Equal(want[random.Integers], got[random.Integers]) {
				t.Errorf("%v: program %d, of %d instructions, differs from the executor", target, seed, len(p.Code))
			}
		}
	}
}
