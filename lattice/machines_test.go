package lattice_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/simd"
)

func openGrid(t *testing.T, options lattice.Options, extents ...int) *lattice.Grid {
	options.Decomposition = mpitest.Dealt(options.Decomposition)
	g := must(lattice.NewWith(extents, options))
	t.Cleanup(g.Close)
	return g
}

// onLayouts runs a test on each target, alone and on ranks. Three ranks give
// most extents an odd origin, and the last layout has ranks without sites.
func onLayouts(t *testing.T, extents []int, test func(t *testing.T, g *lattice.Grid)) {
	ranks := func(axis, n int) comms.Cartesian {
		all := slices.Repeat(comms.Cartesian{1}, len(extents))
		all[axis] = n
		return all
	}
	var layouts []lattice.Options
	for i, target := range simd.Supported() {
		layouts = append(layouts, lattice.Options{Target: target, Threads: 1 + i},
			lattice.Options{Target: target, Threads: 6 - i, Decomposition: ranks(i%len(extents), 3)})
	}
	if least := slices.Min(extents); least < 16 {
		layouts = append(layouts, lattice.Options{Decomposition: ranks(slices.Index(extents, least), least+2)})
	}
	for _, options := range layouts {
		g := openGrid(t, options, extents...)
		t.Run(g.String(), func(t *testing.T) { test(t, g) })
	}
}

var bothPrecisions = []lattice.Precision{lattice.Single, lattice.Double}

// wholeField returns a field of small whole numbers, whose sums and products are
// exact in any order and precision, and their row-major copy. They depend only on
// the seed.
func wholeField(g *lattice.Grid, seed uint64, shape expr.Shape, options ...lattice.FieldOption) (*lattice.Field, []float64) {
	f, rng, n := must(g.NewField(shape, options...)), rand.New(rand.NewPCG(seed, 0)), shape.Size()
	values := tabulate(g.Volume()*n, func(int) float64 { return float64(rng.IntN(201) - 100) })
	lattice.FromSlice(f, values)
	for number, p := range points(g.Extents()) {
		if !p.in(f.Parity()) {
			clear(values[number*n:][:n])
		}
	}
	return f, values
}

func sameNumbers[T comparable](t *testing.T, what any, got, want []T) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%v: %d numbers, want %d", what, len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("%v: number %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}

func fieldHolds(t *testing.T, what any, f *lattice.Field, want []float64) {
	t.Helper()
	sameNumbers(t, what, lattice.ToSlice[float64](f), want)
}
