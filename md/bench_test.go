package md_test

import (
	"fmt"
	"testing"

	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/simd"
)

func BenchmarkMelt(b *testing.B) {
	for _, cells := range []int{5, 20, 40, 100} {
		for _, target := range simd.Supported() {
			for _, precision := range []lattice.Precision{lattice.Double, lattice.Mixed} {
				b.Run(fmt.Sprintf("cells=%d/%v/%v", cells, target, precision), func(b *testing.B) {
					state := melt(b, cells)
					sim := start(b, state, md.Config{Precision: precision, Machine: lattice.Options{Target: target}})
					run(b, sim, 100)
					builds := sim.Pairs().Builds()
					b.ResetTimer()
					run(b, sim, int64(b.N))
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(state.ID)), "ns/atom-step")
					b.ReportMetric(float64(b.N)/float64(max(1, sim.Pairs().Builds()-builds)), "steps/list")
				})
			}
		}
	}
}
