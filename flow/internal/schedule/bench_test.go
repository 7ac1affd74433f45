package schedule

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// BenchmarkOrder should take under 5 s for 10,000 tasks, and grow about linearly.
func BenchmarkOrder(b *testing.B) {
	for _, f := range []family{
		{"spectrum", func(_ *rand.Rand, n int) *Graph {
			return measurement{flavours: 3, times: max(n/20, 1), solver: 10, triples: true}.graph()
		}},
		{"band", func(r *rand.Rand, n int) *Graph {
			return shuffled(measurement{flavours: 3, times: max(n/28, 1), solver: 10, reach: 3, gather: true}.graph(), r)
		}},
		{"chain", chain}, {"star", star}, {"tree", tree}, {"layered", layered}, families[0], families[1],
	} {
		for _, n := range []int{12, 100, 10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", f.name, n), func(b *testing.B) {
				g := f.make(seeded(1), n)
				var peak int64
				for b.Loop() {
					_, peak = plan(b, g, Search{})
				}
				b.ReportMetric(float64(peak), "peak")
			})
		}
	}
}

// BenchmarkManyEdges has 10,000 tasks with 100 inputs each, on average.
func BenchmarkManyEdges(b *testing.B) {
	r := seeded(1)
	g := random(r, 10_000, 200, func() int64 { return 1 + r.Int64N(100) })
	for b.Loop() {
		plan(b, g, Search{})
	}
}
