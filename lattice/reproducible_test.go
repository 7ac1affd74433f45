package lattice_test

import (
	"math"
	"math/big"
	"reflect"
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/lattice"
)

// The terms span 30 orders of magnitude, and both signs.
func TestReproducibleSumsAreExactOnAnyRanks(t *testing.T) {
	var first []expr.Value
	for _, ranks := range []comms.Cartesian{{1, 1, 1}, {2, 2, 1}, {1, 1, 4}, {3, 2, 2}} {
		g := lattice.Must(lattice.NewWith([]int{13, 10, 21}, lattice.Options{Decomposition: mpitest.Dealt(ranks), Reproducible: true}))
		u, single, rng := lattice.Must(g.NewField(expr.Complex)), lattice.Must(g.NewField(expr.Real, lattice.Single)), g.NewRandom(7)
		u.Set(expr.Mul(rng.Gaussian(expr.Complex), expr.Exp(expr.Scale(-3.5, g.Coordinate(2)))))
		single.Set(rng.Gaussian(expr.Real))
		got := append(lattice.SliceSum(u, 2), lattice.Sum(u), lattice.Sum(expr.Norm2(single)))
		if first == nil {
			first = got
		} else if !reflect.DeepEqual(got, first) {
			t.Errorf("%v ranks give %v, and one gives %v", ranks, got, first)
		}

		exact := make([]big.Float, 22)
		for i, z := range lattice.ToSlice[complex128](u) {
			for _, sum := range []*big.Float{&exact[i%21], &exact[21]} {
				sum.SetPrec(1000).Add(sum, big.NewFloat(real(z)))
			}
		}
		for i := range exact {
			if want, _ := exact[i].Float64(); math.Abs(got[i].Real()/want-1) > 1e-15 {
				t.Errorf("sum %d is %v, want %v", i, got[i].Real(), want)
			}
		}

		var before float64
		g.Prepare(lattice.Together(lattice.Assign(single, expr.Const(math.Inf(1))), lattice.SumInto(&before, expr.Norm2(single)))).Run()
		if after := lattice.Sum(single).Real(); before != got[22].Real() || !math.IsInf(after, 1) {
			t.Errorf("the sums before and after are %v and %v", before, after)
		}
		g.Close()
	}
}
