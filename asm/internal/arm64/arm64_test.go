package arm64

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/weft-hpc/weft/asm/internal/mach"
	"github.com/weft-hpc/weft/asm/internal/random"
	"github.com/weft-hpc/weft/simd"
)

// An independent disassembler must accept every word, find no reserved register
// in it, and see just the instructions that the tables mean.
func TestDisassemblerReadsEveryWord(t *testing.T) {
	want := strings.Fields(`add addv and b b.lt bic bit bsl clz cmp csel eor fadd fcmeq fcmge fcmgt fcvtl fcvtn fdiv fmla fmls fmov
		fmul frintm fsqrt fsub ld1r ldr ldur lsl lsr mov movk mul mvn orr prfm prfum rbit ret shl str stur sub tbl ushr`)
	var got []string
	spilled := 0
	for seed := range uint64(100) {
		isa := New()
		f := mach.Compile(isa, random.Program(simd.NEON, seed))
		if f.Spills > 0 {
			spilled++
		}
		for word := range slices.Chunk(isa.Assemble(f.Body), 4) {
			in, err := arm64asm.Decode(word)
			if err != nil {
				t.Fatalf("% x: %v", word, err)
			}
			text := arm64asm.GNUSyntax(in)
			words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,[]", r) })
			if !slices.Contains(got, words[0]) {
				got = append(got, words[0])
			}
			for _, w := range words[1:] {
				if w == "sp" || strings.ContainsAny(w[:1], "xw") && slices.Contains([]string{"17", "18", "27", "28", "29", "30"}, w[1:]) {
					t.Fatalf("%s uses a reserved register", text)
				}
			}
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) || spilled < 10 {
		t.Errorf("%d programs spill, and the instructions are\n%v, want\n%v", spilled, got, want)
	}
}
