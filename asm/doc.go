// Package asm turns the vector programs of package simd into machine code and
// runs them.
//
// [Compile] returns the [Kernel] for a program. The library's own hot programs
// are committed as Go assembly, which the program's fingerprint finds. Any
// other program is encoded at run time by the same back end. Where neither is
// possible, the kernel runs on the pure-Go executor.
//
//	call := asm.Compile(program).NewCall()
//	call.Buffers(simd.Bytes(x), simd.Bytes(y)).Ints(8 * len(x)).Floats(a).Run()
//
// Machine code checks no bounds and cannot be preempted. Keep each Run under
// about a millisecond, and test with [Emulate], which does check.
package asm

//go:generate go run ./gen
