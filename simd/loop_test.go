package simd_test

import (
	"slices"
	"testing"

	"github.com/weft-hpc/weft/simd"
)

func TestSprinkleSpreadsEvenly(t *testing.T) {
	for _, c := range [][2]int{{0, 0}, {0, 3}, {12, 0}, {12, 1}, {12, 4}, {12, 12}, {3, 12}} {
		b := simd.NewBuilder("", simd.Go)
		out, one := b.Buffer(), b.Int(1)
		b.Sprinkle(func() {
			for i := range c[0] {
				out.Start().Plus(8 * i).StoreInt64(one)
			}
		}, func() {
			for i := range c[1] {
				out.Start().Plus(64 * i).Prefetch()
			}
		})
		program := b.Finish()
		var done [2]int
		for _, in := range program.Code {
			switch {
			case in.Op == simd.OpPrefetch:
				done[1]++
			case in.Op.HasEffect():
				done[0]++
			}
			if lead := done[0]*c[1] - done[1]*c[0]; max(lead, -lead) > max(c[0], c[1]) {
				t.Errorf("of %v stores and prefetches, %v come first", c, done)
			}
		}
		got := make([]int64, c[0])
		if simd.NewExecutor(program).Run(&simd.Args{Buffers: [][]byte{simd.Bytes(got)}}); done != c || slices.Contains(got, 0) {
			t.Errorf("of %v stores and prefetches, %v are left, and store %v", c, done, got)
		}
	}
}

func TestSprinkleWaitsForOperands(t *testing.T) {
	b := simd.NewBuilder("", simd.Go)
	out, n := b.Buffer(), b.IntParam()
	var late simd.Int
	b.Sprinkle(func() {
		for range 9 {
			n = n.Add(n)
		}
	}, func() {
		late = n.Add(n).Add(n)
		out.At(late, 1).Prefetch()
	})
	out.Start().StoreInt64(late)
	got := []int64{0}
	if simd.NewExecutor(b.Finish()).Run(&simd.Args{Buffers: [][]byte{simd.Bytes(got)}, Ints: []int{1}}); got[0] != 3<<9 {
		t.Errorf("got %d, want %d", got[0], 3<<9)
	}
}
