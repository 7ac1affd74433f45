package asm_test

import (
	"fmt"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/simd"
)

func Example() {
	b := simd.NewBuilder("scale", simd.Best())
	data, size, factor := b.Buffer(), b.IntParam(), b.Param(simd.F64)
	b.For(b.Int(0), size, b.Target().Bytes(), func(i simd.Int) {
		data.At(i, 1).Store(data.At(i, 1).Load(simd.F64).Mul(factor))
	})
	call := asm.Compile(b.Finish()).NewCall()

	x := []float64{1, 2, 3, 4, 5, 6, 7, 8}
	call.Buffers(simd.Bytes(x)).Ints(8 * len(x)).Floats(0.5).Run()
	fmt.Println(x)
	// Output: [0.5 1 1.5 2 2.5 3 3.5 4]
}
