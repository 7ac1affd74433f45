package qcd_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/internal/qcdtest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
)

func TestLoopsOfTheReferenceField(t *testing.T) {
	qcdtest.OnLayouts(t, []int{4, 4, 4, 8}, func(t *testing.T, g *lattice.Grid) {
		for _, precision := range []lattice.Precision{lattice.Double, lattice.Single} {
			u, tolerance := qcdtest.Reference(g, precision), map[lattice.Precision]float64{lattice.Double: 1e-14, lattice.Single: 1e-7}[precision]
			if p, l := qcd.Plaquette(u), qcd.LinkTrace(u); !(math.Abs(p-qcdtest.Plaquette) < tolerance && math.Abs(l-qcdtest.LinkTrace) < tolerance) {
				t.Errorf("%v: plaquette %v, link trace %v", u.Precision(), p, l)
			}
		}
	})
}

func TestLoopsEqualPlainOnesInAnyGauge(t *testing.T) {
	for _, times := range []int{1, 2, 7, 12} {
		g := qcdtest.Grid(t, lattice.Options{Decomposition: comms.Cartesian{1, 1, 1, 2}}, 3, 2, 5, times)
		u := qcdtest.Reference(g)
		links := qcdtest.CopyLinks(u)
		var plaquette, loop complex128
		for _, x := range qcdtest.Sites(g) {
			loop += links.Path(x, slices.Repeat([]int{3}, times)...).Trace() / complex(float64(3*g.Volume()), 0)
			for mu := range 4 {
				for nu := range mu {
					plaquette += links.Path(x, mu, nu, ^mu, ^nu).Trace() / complex(float64(18*g.Volume()), 0)
				}
			}
		}
		qcd.Transform(u, randomTransformation(g))
		if p, l := qcd.Plaquette(u), qcd.Polyakov(u); !(math.Abs(p-real(plaquette)) < 1e-14 && cmplx.Abs(l-loop) < 1e-14 && qcd.LinkTrace(u) < 0.3) {
			t.Errorf("%d times: plaquette %v, want %v; Polyakov loop %v, want %v; link trace %v", times, p, real(plaquette), l, loop, qcd.LinkTrace(u))
		}
	}
}
