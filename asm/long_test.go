package asm_test

import (
	"testing"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/simd"
)

// On NEON a conditional branch reaches 2^18 instructions.
func TestLoopMayBeLongerThanABranchReaches(t *testing.T) {
	const length = 1<<18 + 100
	b := simd.NewBuilder("long", simd.Best())
	out, turns, one := b.Buffer(), b.IntParam(), b.Const(simd.F64, 1)
	sum := simd.NewVar(one)
	b.For(b.Int(0), turns, 1, func(simd.Int) {
		for range length {
			sum.Set(sum.Get().Add(one))
		}
	})
	out.Start().StoreFirst(sum.Get(), 1)
	got := make([]float64, 1)
	call := asm.Compile(b.Finish()).NewCall().Buffers(simd.Bytes(got))
	for turns := range 3 {
		if call.Ints(turns).Run(); got[0] != float64(1+turns*length) {
			t.Errorf("%d turns count to %v", turns, got[0])
		}
	}
}
