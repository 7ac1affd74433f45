// Package qcdtest gives tests a gauge field with known results, and grids to run
// on.
//
//	qcdtest.OnLayouts(t, []int{4, 4, 4, 8}, func(t *testing.T, g *lattice.Grid) {
//		got := qcd.Plaquette(qcdtest.Reference(g)) // qcdtest.Plaquette
//	})
package qcdtest
