package qcd_test

import (
	"math"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/internal/qcdtest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
)

func TestHeatBathGivesKnownPlaquettes(t *testing.T) {
	if runtime.GOARCH != "amd64" || testing.Short() {
		t.Skip("the statistics take too long on a processor that may be emulated")
	}
	for _, c := range []struct {
		beta, want, mostError float64
		extents               []int
		precision             lattice.Precision
	}{
		{0, 0, 1e-3, []int{4, 4, 4, 4}, lattice.Double},
		// The strong-coupling series, β/18 + β²/216 - 5β⁴/93312, is good to 1e-5 here.
		{1, 1.0/18 + 1.0/216 - 5.0/93312, 1e-3, []int{3, 4, 5, 4}, lattice.Double},
		{6, 0.5937, 3e-4, []int{12, 12, 12, 12}, lattice.Single},
	} {
		g := qcdtest.Grid(t, lattice.Options{}, c.extents...)
		u := lattice.Must(qcd.NewGauge(g, c.precision))
		h := lattice.Must(qcd.NewHeatBath(u, c.beta, g.NewRandom(1)))
		var plaquette float64
		measure := g.Prepare(qcd.PlaquetteInto(&plaquette, u))
		h.Run(30, 3)
		blocks := make([]float64, 10)
		for i := range 10 * len(blocks) {
			h.Run(1, 1)
			measure.Run()
			blocks[i/10] += plaquette / 10
		}
		mean, spread := stat.MeanStdDev(blocks, nil)
		deviation := stat.StdErr(spread, float64(len(blocks)))
		if t.Logf("beta %v: %v ± %v", c.beta, mean, deviation); !(math.Abs(mean-c.want) < 3*deviation && deviation < c.mostError) {
			t.Errorf("beta %v: the plaquette should be %v", c.beta, c.want)
		}
		checkSU3(t, u)
	}
}

func TestHeatBathDependsOnNoLayout(t *testing.T) {
	extents := []int{4, 6, 2, 4}
	chain := func(g *lattice.Grid, seed uint64) []qcdtest.Matrix {
		u := qcdtest.Reference(g)
		h := lattice.Must(qcd.NewHeatBath(u, 5.7, g.NewRandom(seed)))
		defer h.Free()
		h.Run(1, 1)
		return qcdtest.Matrices(u)
	}
	g := qcdtest.Grid(t, lattice.Options{}, extents...)
	want := chain(g, 1)
	if !mpitest.Launched() && chain(g, 2)[0].Distance(want[0]) < 1e-3 {
		t.Error("the seed changes nothing")
	}
	qcdtest.OnLayouts(t, extents, func(t *testing.T, g *lattice.Grid) {
		for i, m := range chain(g, 1) {
			if off := m.Distance(want[i]); !(off < 1e-11) {
				t.Fatalf("link %d is off by %v", i, off)
			}
		}
	})
}

func TestOverrelaxationKeepsTheAction(t *testing.T) {
	for _, extents := range [][]int{{4, 2, 4, 6}, {3, 2, 5, 4}} {
		g := qcdtest.Grid(t, lattice.Options{}, extents...)
		u, before := qcdtest.Reference(g), qcdtest.Reference(g)
		lattice.Must(qcd.NewHeatBath(u, 6, g.NewRandom(1))).Overrelax(1)
		if change := qcd.Plaquette(u) - qcd.Plaquette(before); !(math.Abs(change) < 1e-14) {
			t.Errorf("%v: the plaquette changed by %v", extents, change)
		}
		for mu := range 4 {
			if least := lattice.Min(expr.Norm2(qcd.Link(expr.Sub(u, before), mu))); !(least > 1e-4) {
				t.Errorf("%v: a link of direction %d has stayed", extents, mu)
			}
		}
	}
}

func TestHeatBathRefusesBadInput(t *testing.T) {
	for beta, times := range map[float64]int{-1: 2, math.NaN(): 2, math.Inf(1): 2, 6: 1} {
		g := qcdtest.Grid(t, lattice.Options{}, 2, 2, 2, times)
		if _, err := qcd.NewHeatBath(qcdtest.Reference(g), beta, g.NewRandom(1)); err == nil {
			t.Errorf("beta %v on %v is accepted", beta, g.Extents())
		}
	}
}

func BenchmarkHeatBath(b *testing.B) {
	g := qcdtest.Grid(b, lattice.Options{}, 16, 16, 16, 16)
	for _, precision := range []lattice.Precision{lattice.Double, lattice.Single} {
		h := lattice.Must(qcd.NewHeatBath(lattice.Must(qcd.NewGauge(g, precision)), 6, g.NewRandom(1)))
		h.Run(1, 1)
		b.Run("thermal/"+precision.String(), func(b *testing.B) { h.Run(b.N, 0) })
		b.Run("overrelax/"+precision.String(), func(b *testing.B) { h.Overrelax(b.N) })
	}
}
