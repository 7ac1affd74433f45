package lattice_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/lattice"
)

func TestVisitsUnderMPI(t *testing.T) { mpitest.Run(t, "TestParticlesAreVisitedAtHome") }

// farFromHome returns n particles in their domains, which have nothing to do with
// the shares that gave them, and the positions of this process's share.
func farFromHome(t testing.TB, n int, ranks comms.Cartesian) (*lattice.Particles, [][3]float64) {
	first, end := process.Share(n)
	side, position := math.Ceil(math.Cbrt(float64(n))), make([][3]float64, end-first)
	for i := range position {
		site, edge := (first+i)*7919%n, int(side)
		position[i] = [3]float64{float64(site % edge), float64(site / edge % edge), float64(site / edge / edge)}
	}
	p, err := lattice.NewParticles(lattice.Box{Hi: [3]float64{side, side, side}}, position, nil, lattice.Options{Decomposition: mpitest.Dealt(ranks)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	r := expr.NewSymbol("r", expr.Real)
	if err := must(p.NewPairStencil(r, r, lattice.PairOptions{Cutoff: 0.5})).Forces(must(p.NewField(expr.Vector(3)))); err != nil {
		t.Fatal(err)
	}
	return p, position
}

func TestParticlesAreVisitedAtHome(t *testing.T) {
	for _, n := range []int{3, 200000} {
		for _, ranks := range []comms.Cartesian{{1, 1, 1}, {2, 3, 1}} {
			p, position := farFromHome(t, n, ranks)
			first, _ := p.Share()
			seen, visits := make([][3]float64, len(position)), make([]int, len(position))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			p.Locate(func(particle int, x [3]float64, _ [3]int32) {
				seen[particle-first] = x
				visits[particle-first]++
			})
			runtime.ReadMemStats(&after)
			if !slices.Equal(seen, position) || slices.ContainsFunc(visits, func(n int) bool { return n != 1 }) {
				t.Errorf("%d particles on %v: some were missed, repeated or misplaced", n, ranks)
			}
			// One copy of the share is 56 bytes a particle.
			if used := int(after.TotalAlloc - before.TotalAlloc); n > 3 && ranks.Size() == 1 && used > 56*len(position) {
				t.Errorf("visiting %d particles allocated %d bytes", len(position), used)
			}
		}
	}
}

// Under a launcher, give a count such as -test.benchtime=20x.
func BenchmarkLocate(b *testing.B) {
	for _, n := range []int{4000, 32000, 1000000} {
		p, position := farFromHome(b, n, comms.Cartesian{1, 1, 1})
		first, _ := p.Share()
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			for range b.N {
				p.Locate(func(particle int, x [3]float64, _ [3]int32) { position[particle-first] = x })
			}
		})
	}
}
