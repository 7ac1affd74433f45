package main

import (
	"encoding/binary"
	"fmt"
	"slices"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/weft-hpc/weft/asm/internal/arm64"
	"github.com/weft-hpc/weft/asm/internal/mach"
	"github.com/weft-hpc/weft/asm/internal/x86"
	"github.com/weft-hpc/weft/simd"
)

// listing compiles p and returns the lines of its Go assembly. Go's assembler
// lacks most of NEON's arithmetic, so that target gets words, each with a
// disassembler's reading of it.
func listing(p *simd.Program) (*mach.Func, []string, error) {
	if p.Target != simd.NEON {
		isa := x86.New(p.Target)
		f := mach.Compile(isa, p)
		return f, append([]string{"\tMOVQ frame+0(FP), DI"}, isa.Lines(f.Body)...), nil
	}
	isa := arm64.New()
	f := mach.Compile(isa, p)
	lines := []string{"\tMOVD frame+0(FP), R0"}
	for word := range slices.Chunk(isa.Assemble(f.Body), 4) {
		in, err := arm64asm.Decode(word)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: % x: %w", p.Name, word, err)
		}
		lines = append(lines, fmt.Sprintf("\tWORD $0x%08x // %s", binary.LittleEndian.Uint32(word), arm64asm.GNUSyntax(in)))
	}
	lines[len(lines)-1] = "\tRET"
	return f, lines, nil
}
