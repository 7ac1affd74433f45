package asm

import (
	"runtime"
	"sync"

	"github.com/weft-hpc/weft/asm/internal/arm64"
	"github.com/weft-hpc/weft/asm/internal/mach"
	"github.com/weft-hpc/weft/asm/internal/x86"
	"github.com/weft-hpc/weft/simd"
)

// Origin says what runs a kernel.
type Origin uint8

// The origins.
const (
	Emulated  Origin = iota // the pure-Go executor
	Committed               // generated Go assembly
	Encoded                 // machine code written at run time
)

func (o Origin) String() string { return [...]string{"emulated", "committed", "encoded"}[o] }

// Kernel is a program that is ready to run. It is safe for concurrent use.
type Kernel struct {
	Program *simd.Program
	Origin  Origin
	native
}

// native is machine code and what its frame must hold.
type native struct {
	run       func(frame *byte)
	frameSize int
	constants []mach.Constant
}

// committed is filled by the generated files. Without them it stays empty, so
// the generator builds without its own output.
var committed map[simd.Fingerprint]native

// encoded holds the code written so far, which lives as long as the process.
var encoded struct {
	sync.Mutex
	code map[simd.Fingerprint]native
}

// Emulate returns a kernel that runs p on the pure-Go executor.
func Emulate(p *simd.Program) *Kernel { return &Kernel{Program: p} }

// Compile returns the fastest kernel for p that this process can run.
func Compile(p *simd.Program) *Kernel {
	if p.Target.Arch() != runtime.GOARCH || !p.Target.Supported() {
		return Emulate(p)
	}
	key := p.Fingerprint()
	if n, ok := committed[key]; ok {
		return &Kernel{p, Committed, n}
	}
	encoded.Lock()
	defer encoded.Unlock()
	n, ok := encoded.code[key]
	if !ok {
		var err error
		if n, err = encode(p); err != nil {
			return Emulate(p)
		}
		if encoded.code == nil {
			encoded.code = map[simd.Fingerprint]native{}
		}
		encoded.code[key] = n
	}
	return &Kernel{p, Encoded, n}
}

// encode fails only where the system denies executable pages.
func encode(p *simd.Program) (native, error) {
	var isa mach.ISA = x86.New(p.Target)
	if p.Target == simd.NEON {
		isa = arm64.New()
	}
	f := mach.Compile(isa, p)
	run, err := executable(isa.Assemble(f.Body))
	return native{run, f.FrameSize, f.Constants}, err
}
