// Package simd describes vector hardware and the portable programs that run on
// it.
//
// A [Target] names an instruction set. A [Builder] writes a [Program] for one:
// values in static single assignment form, inside structured loops. An
// [Executor] runs any program in pure Go and checks every memory access;
// package asm turns the same program into machine code. An [Array] is aligned
// memory for programs to work on.
//
// This builds y += a*x:
//
//	b := simd.NewBuilder("axpy", simd.Best())
//	x, y, size, a := b.Buffer(), b.Buffer(), b.IntParam(), b.Param(simd.F64)
//	b.For(b.Int(0), size, b.Target().Bytes(), func(i simd.Int) {
//		sum := a.FMA(x.At(i, 1).Load(simd.F64), y.At(i, 1).Load(simd.F64))
//		y.At(i, 1).Store(sum)
//	})
//	program := b.Finish()
//
// Misuse of a Builder, such as adding a float32 vector to a float64 one, is a
// programmer's mistake and panics.
package simd
