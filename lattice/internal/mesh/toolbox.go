package mesh

import (
	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/simd"
)

// toolbox is what a worker keeps from one transform or host copy to the next.
type toolbox struct {
	target  simd.Target
	compile func(*simd.Program) *asm.Kernel
	calls   map[routine]*asm.Call
	scratch simd.Array[float64]
}

// routine is a comparable description of a small program.
type routine interface {
	program(simd.Target) *simd.Program
}

func call[R routine](t *toolbox, r R) *asm.Call {
	c := t.calls[r]
	if c == nil {
		c = t.compile(r.program(t.target)).NewCall()
		t.calls[r] = c
	}
	return c
}

// workshop has a mesh's toolboxes by worker, and its line transforms by length.
type workshop struct {
	tools []toolbox
	lines map[int]*line
}

func (m *Mesh) workshop() *workshop {
	if m.shop == nil {
		m.shop = &workshop{make([]toolbox, m.world.Size()), map[int]*line{}}
		for i := range m.shop.tools {
			m.shop.tools[i] = toolbox{target: m.target, compile: m.compile, calls: map[routine]*asm.Call{}}
		}
	}
	return m.shop
}
