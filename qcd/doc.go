// Package qcd is lattice QCD: SU(3) gauge fields, Dirac operators, their solves, and
// correlators. It is written in expressions, on the public API of lattice alone.
//
//	u, err := qcd.NewGauge(grid)
//	d, err := qcd.NewDirac(u, qcd.Wilson{Mass: 0.1, Boundary: qcd.Antiperiodic}, lattice.Double)
//	x, err := d.NewField()
//	b, err := d.NewField()
//	cg, err := d.NewCG(x, b)
//	result, err := cg.Solve(ctx, solver.Goal{Tolerance: 1e-10})
//
// The axes are x, y, z and t, and the conventions are Grid's. docs/qcd.md has the formulas.
package qcd
