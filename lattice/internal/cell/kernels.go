package cell

import (
	"fmt"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/simd"
)

// Kernels compiles the kernels that all ranks share. It is not safe to compile
// while ranks run.
type Kernels struct {
	Target simd.Target
	// All has every kernel compiled so far.
	All []*asm.Kernel

	backEnd       func(*simd.Program) *asm.Kernel
	outside, keys *asm.Kernel
	gather        map[int]*asm.Kernel // by the components of a field
}

// NewKernels compiles what a store needs.
func NewKernels(target simd.Target, backEnd func(*simd.Program) *asm.Kernel) *Kernels {
	k := &Kernels{Target: target, backEnd: backEnd, gather: map[int]*asm.Kernel{}}
	k.outside = k.compile("findOutside", findOutside)
	k.keys = k.compile("cellKeys", cellKeys)
	k.Admit(1)
	k.Admit(3)
	return k
}

// Admit compiles what stores need to hold a field of so many components.
func (k *Kernels) Admit(components int) {
	if k.gather[components] == nil {
		k.gather[components] = k.compile(fmt.Sprint("gather", components), func(b *simd.Builder) { gather(b, components) })
	}
}

func (k *Kernels) compile(name string, write func(*simd.Builder)) *asm.Kernel {
	b := simd.NewBuilder(name, k.Target)
	write(b)
	kernel := k.backEnd(b.Finish())
	k.All = append(k.All, kernel)
	return kernel
}

// params declares three float parameters.
func params(b *simd.Builder, t simd.Type) [3]simd.Vec {
	return [3]simd.Vec{b.Param(t), b.Param(t), b.Param(t)}
}

// norm2 returns the sum of the squares.
func norm2(d [3]simd.Vec) simd.Vec { return d[2].FMA(d[2], d[1].FMA(d[1], d[0].Mul(d[0]))) }
