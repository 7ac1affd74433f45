package x86

import (
	"bytes"
	"encoding/hex"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/asm/internal/mach"
	"github.com/weft-hpc/weft/asm/internal/random"
	"github.com/weft-hpc/weft/simd"
)

// assemble returns the bytes that Go's assembler gives for the lines.
func assemble(t *testing.T, lines []string) []byte {
	dir := t.TempDir()
	source := filepath.Join(dir, "f.s")
	if err := os.WriteFile(source, []byte("TEXT f(SB), 516, $0\n"+strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("go", "tool", "asm", "-S", "-p", "p", "-o", filepath.Join(dir, "f.o"), source)
	cmd.Env = append(os.Environ(), "GOARCH=amd64")
	listing, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, listing)
	}
	var code []byte
	for _, row := range regexp.MustCompile(`(?m)^\t0x[0-9a-f]{4,}((?: [0-9a-f]{2})+)  `).FindAllSubmatch(listing, -1) {
		if code, err = hex.AppendDecode(code, bytes.ReplaceAll(row[1], []byte(" "), nil)); err != nil {
			t.Fatal(err)
		}
	}
	return code
}

// Go's assembler is the oracle: it must make the encoder's bytes of the
// printer's text. Branches are left out, since it chooses their length.
func TestEncoderAgreesWithGoAssembler(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("one architecture's run is enough, and emulation is slow")
	}
	for _, target := range []simd.Target{simd.SSE, simd.AVX2, simd.AVX512} {
		isa := New(target)
		var body []mach.Inst
		spilled := 0
		for seed := range uint64(100) {
			f := mach.Compile(isa, random.Program(target, seed))
			if f.Spills > 0 {
				spilled++
			}
			for _, in := range f.Body {
				if in.Kind != mach.Plain {
					in.Kind, in.Op = mach.Plain, cmpq
				}
				body = append(body, in)
			}
		}
		if spilled < 10 {
			t.Errorf("%v: only %d random programs spill", target, spilled)
		}
		lines := isa.Lines(body)
		want := assemble(t, lines)
		rest := want
		for i, in := range body {
			got := in.Op.Append(nil, &in)
			if !bytes.HasPrefix(rest, got) {
				t.Fatalf("%v:%s is % x, want % x", target, lines[i], got, rest[:min(len(got), len(rest))])
			}
			rest = rest[len(got):]
		}
		if !bytes.Equal(isa.Assemble(body), want) {
			t.Errorf("%v: the epilogue differs from % x", target, rest)
		}
	}
}
