package lattice_test

import (
	"math"
	"slices"
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

func plainSum(values []float64) (sum float64) {
	for _, x := range values {
		sum += x
	}
	return sum
}

// The offsets would show if padding, which holds zero, were counted.
func TestReductionsSeeOnlyTheSites(t *testing.T) {
	extents := []int{5, 3, 7}
	onLayouts(t, extents, func(t *testing.T, g *lattice.Grid) {
		for i, sites := range []lattice.Parity{lattice.Both, lattice.Both, lattice.Even, lattice.Odd} {
			options := []lattice.FieldOption{sites, bothPrecisions[i%2], lattice.Fixed(0)}
			u, a := wholeField(g, 1, expr.Real, options...)
			z, b := wholeField(g, 2, expr.Complex, options...)
			above, below := expr.Add(u, expr.Const(1000)), expr.Sub(u, expr.Const(1000))
			var kept []float64
			var norm2 float64
			var inner complex128
			slice := tabulate(3, func(axis int) []float64 { return make([]float64, extents[axis]) })
			for n, p := range points(extents) {
				if p.in(sites) {
					kept, norm2 = append(kept, a[n]), norm2+b[2*n]*b[2*n]+b[2*n+1]*b[2*n+1]
					inner += complex(b[2*n], -b[2*n+1]) * complex(a[n]+1000, 0)
					for axis := range slice {
						slice[axis][p[axis]] += a[n] + 1000
					}
				}
			}
			sameNumbers(t, sites,
				[]float64{lattice.Sum(above).Real(), lattice.Norm2(z), lattice.Min(expr.Abs(below)), lattice.Max(expr.Neg(above))},
				[]float64{plainSum(kept) + 1000*float64(len(kept)), norm2, 1000 - slices.Max(kept), -1000 - slices.Min(kept)})
			if got := lattice.Inner(z, above); got != inner {
				t.Errorf("on %v sites the inner product is %v, want %v", sites, got, inner)
			}
			for axis, want := range slice {
				sums := lattice.SliceSum(above, axis)
				sameNumbers(t, axis, tabulate(len(sums), func(x int) float64 { return sums[x].Real() }), want)
			}
		}
	})
}

func TestNaNCountsAtEverySiteButNotInPadding(t *testing.T) {
	extents := []int{5, 7}
	onLayouts(t, extents, func(t *testing.T, g *lattice.Grid) {
		for _, precision := range bothPrecisions {
			u := must(g.NewField(expr.Real, precision))
			var sum, least, most float64
			var rows []expr.Value
			st := g.Prepare(lattice.SumInto(&sum, u), lattice.MinInto(&least, u), lattice.MaxInto(&most, u), lattice.SliceSumInto(&rows, u, 0))
			u.Set(expr.Const(math.NaN()))
			u.Fill(func(_ []int, value []float64) { value[0] = 2 })
			st.Run()
			sameNumbers(t, "NaN in the padding", []float64{sum, least, most, rows[4].Real()}, []float64{70, 2, 2, 14})
			for _, p := range points(extents) {
				u.SetAt(expr.Const(math.NaN()), p[:2]...)
				st.Run()
				if !math.IsNaN(sum) || !math.IsNaN(least) || !math.IsNaN(most) || !math.IsNaN(rows[p[0]].Real()) || rows[(p[0]+1)%5].Real() != 14 {
					t.Fatalf("a NaN at %v gives sum %v, min %v, max %v and rows %v", p[:2], sum, least, most, rows)
				}
				u.SetAt(expr.Const(2), p[:2]...)
			}
		}
	})
}

func TestSinglePrecisionSumsInDouble(t *testing.T) {
	g := openGrid(t, lattice.Options{}, 10001)
	u := must(g.NewField(expr.Real, lattice.Single))
	u.Set(expr.Where(expr.Less(g.Coordinate(0), expr.Const(1)), expr.Const(1<<40), expr.Const(1)))
	if got := lattice.Sum(u).Real(); got != 1<<40+10000 {
		t.Errorf("the sum is 2^40 + %v, want 2^40 + 10000", got-1<<40)
	}
}

func TestSumsHaveTheSameBitsForAnyThreads(t *testing.T) {
	for _, ranks := range []comms.Cartesian{{1, 1, 1}, {2, 1, 1}} {
		var first []float64
		for _, threads := range []int{1, 2, 3, 7, 16} {
			g := openGrid(t, lattice.Options{Threads: threads, Decomposition: ranks}, 53, 47, 59)
			u := must(g.NewField(expr.Real))
			u.Set(g.NewRandom(1).Uniform(expr.Real))
			got := []float64{lattice.Sum(u).Real(), lattice.Norm2(expr.Laplacian(u))}
			for axis := range 3 {
				for _, sum := range lattice.SliceSum(u, axis) {
					got = append(got, sum.Real())
				}
			}
			if first == nil {
				first = got
			}
			sameNumbers(t, g, got, first)
		}
	}
}
