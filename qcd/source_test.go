package qcd_test

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/qcdtest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
)

func planeWave(g *lattice.Grid, p [4]float64, x [4]int) complex128 {
	angle := 0.0
	for axis, n := range g.Extents() {
		angle += 2 * math.Pi * p[axis] * float64(x[axis]) / float64(n)
	}
	return cmplx.Rect(1, angle)
}

func TestSourcesHaveTheirValues(t *testing.T) {
	p := [4]float64{1, -2, 0.5, 3}
	qcdtest.OnLayouts(t, []int{3, 5, 4, 7}, func(t *testing.T, g *lattice.Grid) {
		for precision, tolerance := range matrixTolerance {
			f := lattice.Must(g.NewField(expr.ColourMatrix, precision))
			values := func(source expr.Tensor, err error) []qcdtest.Matrix {
				f.Set(lattice.Must(source, err))
				return qcdtest.Matrices(f)
			}
			point, wall, noise := values(qcd.Point(g, 2, 0, 3, 6)), values(qcd.Wall(g, 4, p)), values(qcd.Z2(g, g.NewRandom(1), 2, 5))
			counts := map[complex128]int{}
			for i, x := range qcdtest.Sites(g) {
				var want [3]complex128
				if x == [4]int{2, 0, 3, 6} {
					want[0] = 1
				}
				if x[3] == 4 {
					want[1] = planeWave(g, p, x)
				}
				if z := noise[i][0]; 2 <= x[3] && x[3] <= 5 {
					want[2] = complex(math.Copysign(math.Sqrt2/2, real(z)), math.Copysign(math.Sqrt2/2, imag(z)))
					counts[want[2]]++
				}
				for k, got := range []qcdtest.Matrix{point[i], wall[i], noise[i]} {
					if !(got.Distance(qcdtest.Matrix{}.Plus(want[k], qcdtest.Unit)) < tolerance) {
						t.Fatalf("%v: source %d at %v is %v, want %v", precision, k, x, got, want[k])
					}
				}
			}
			for _, n := range counts {
				if n < 40 || len(counts) != 4 {
					t.Errorf("the noise has the values %v", counts)
				}
			}
		}
	})
}

func TestSourcesOutsideTheGridAreErrors(t *testing.T) {
	g, flat := qcdtest.Grid(t, lattice.Options{}, 2, 2, 2, 4), qcdtest.Grid(t, lattice.Options{}, 4, 4)
	rng, failure := g.NewRandom(1), func(_ expr.Tensor, err error) error { return err }
	for i, err := range []error{
		failure(qcd.Point(g, 0, 0, 0)), failure(qcd.Point(g, 0, 2, 0, 0)), failure(qcd.Point(g, 0, 0, 0, -1)),
		failure(qcd.Wall(g, 4, [4]float64{})), failure(qcd.Wall(g, 0, [4]float64{math.NaN()})), failure(qcd.Wall(flat, 0, [4]float64{})),
		failure(qcd.Z2(g, rng, -1, 2)), failure(qcd.Z2(g, rng, 0, 4)), failure(qcd.Z2(g, rng, 2, 1)),
	} {
		if err == nil {
			t.Errorf("case %d is accepted", i)
		}
	}
}
