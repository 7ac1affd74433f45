package qcdtest

import (
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/simd"
)

// Grid returns a grid that is closed after the test. It has one thread unless the
// options ask for more, and under MPI ranks enough for all processes.
func Grid(t testing.TB, options lattice.Options, extents ...int) *lattice.Grid {
	t.Helper()
	options.Threads, options.Decomposition = max(1, options.Threads), mpitest.Dealt(options.Decomposition)
	g, err := lattice.NewWith(extents, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.Close)
	return g
}

// OnLayouts runs a test on each target of this processor, which take turns with
// 1, 2, 4 and 3 ranks. Under MPI it runs just the best target.
func OnLayouts(t *testing.T, extents []int, test func(t *testing.T, g *lattice.Grid)) {
	ranks := []comms.Cartesian{{1, 1, 1, 1}, {1, 1, 1, 2}, {2, 1, 2, 1}, {1, 3, 1, 1}}
	for i, target := range simd.Supported() {
		if i > 0 && mpitest.Launched() {
			return
		}
		t.Run(target.String(), func(t *testing.T) {
			test(t, Grid(t, lattice.Options{Target: target, Threads: 1 + i%2, Decomposition: ranks[i%len(ranks)]}, extents...))
		})
	}
}
