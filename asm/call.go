package asm

import (
	"fmt"
	"math"
	"runtime"
	"unsafe"

	"github.com/weft-hpc/weft/asm/internal/mach"
	"github.com/weft-hpc/weft/simd"
)

// Call is a kernel with arguments and scratch memory, for one goroutine at a
// time. Arguments keep their values from one Run to the next. Nothing here
// allocates after NewCall.
type Call struct {
	kernel   *Kernel
	args     simd.Args // also keeps buffers on the Go heap alive
	executor *simd.Executor
	frame    simd.Array[byte]
	words    []uintptr // the buffers' addresses and the integers, in the frame
}

// NewCall returns a call whose arguments are all zero.
func (k *Kernel) NewCall() *Call {
	p := k.Program
	c := &Call{kernel: k, args: p.NewArgs()}
	if k.Origin == Emulated {
		c.executor = simd.NewExecutor(p)
	}
	// The spare line keeps the frames of two workers off one cache line.
	if err := c.frame.Resize(max(k.frameSize, mach.ParamOffset(p, simd.Integer, p.Ints)) + simd.MaxBytes); err != nil {
		panic(fmt.Errorf("asm: frame of %s: %w", p.Name, err))
	}
	for _, constant := range k.constants {
		copy(c.frame.Data[constant.Offset:], constant.Data)
	}
	c.words = unsafe.Slice((*uintptr)(unsafe.Pointer(&c.frame.Data[mach.ParamOffset(p, simd.Memory, 0)])), p.Buffers+p.Ints)
	return c
}

func (c *Call) mustCount(kind string, given, declared int) {
	if given != declared {
		panic(fmt.Sprintf("asm: %s takes %d %s, not %d", c.kernel.Program.Name, declared, kind, given))
	}
}

// Buffers sets all the buffer arguments.
func (c *Call) Buffers(buffers ...[]byte) *Call {
	c.mustCount("buffers", len(buffers), len(c.args.Buffers))
	for i, b := range buffers {
		c.args.Buffers[i] = b
		c.words[i] = uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	}
	return c
}

// Ints sets all the integer arguments.
func (c *Call) Ints(ints ...int) *Call {
	c.mustCount("integers", len(ints), len(c.args.Ints))
	for i, n := range ints {
		c.args.Ints[i] = n
		c.words[len(c.args.Buffers)+i] = uintptr(n)
	}
	return c
}

// Floats sets all the float arguments.
func (c *Call) Floats(floats ...float64) *Call {
	c.mustCount("floats", len(floats), len(c.args.Floats))
	p := c.kernel.Program
	for i, x := range floats {
		if math.Float64bits(x) != math.Float64bits(c.args.Floats[i]) {
			c.args.Floats[i] = x
			simd.Fill(c.frame.Data[mach.ParamOffset(p, p.Floats[i], i):][:p.Target.Bytes()], p.Floats[i], x)
		}
	}
	return c
}

// Run runs the kernel once.
func (c *Call) Run() {
	if c.executor != nil {
		c.executor.Run(&c.args)
		return
	}
	c.kernel.run(&c.frame.Data[0])
	runtime.KeepAlive(c)
}
