package qcd_test

import (
	"math"
	"testing"

	"github.com/weft-hpc/weft/internal/qcdtest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
)

func TestLoopsOfTheReferenceField(t *testing.T) {
	qcdtest.OnLayouts(t, []int{4, 4, 4, 8}, func(t *testing.T, g *lattice.Grid) {
		for precision, tolerance := range []float64{lattice.Double: 1e-14, lattice.Single: 1e-7} {
			if lattice.Precision(precision) == lattice.Mixed {
				continue
			}
			u := qcdtest.Reference(g, lattice.Precision(precision))
			if p, l := qcd.Plaquette(u), qcd.LinkTrace(u); !(math.Abs(p-qcdtest.Plaquette) < tolerance && math.Abs(l-qcdtest.LinkTrace) < tolerance) {
				t.Errorf("%v: plaquette %v, link trace %v", u.Precision(), p, l)
			}
		}
	})
}
