package qcd_test

import (
	"errors"
	"runtime"
	"testing"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/qcdtest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
	"github.com/weft-hpc/weft/solver"
)

func TestForetoldBytesAreThoseHeld(t *testing.T) {
	g := qcdtest.Grid(t, lattice.Options{}, 4, 4, 4, 4)
	u, source := qcdtest.Reference(g), lattice.Must(g.NewField(expr.Real))
	u.Set(expr.Scale(1.01, u)) // so that all three rows are kept
	source.SetAt(expr.Const(1), 0, 0, 0, 0)
	q := lattice.Must(g.NewField(expr.SpinColourMatrix))
	actions := []qcd.Action{qcd.Wilson{Mass: 1}, qcd.Clover{Spatial: 1}, qcd.DomainWall{M5: 1.8, Ls: 2}, qcd.DomainWall{M5: 1.8, Ls: 2, B: 1.5, C: 0.5}}
	if runtime.GOARCH != "amd64" {
		actions = actions[:1]
	}
	for _, action := range actions {
		d, single := lattice.Must(qcd.NewDirac(u, action, lattice.Double)), lattice.Must(qcd.NewDirac(u, action, lattice.Single))
		operators := lattice.Must(qcd.DiracBytes(g, action, lattice.Double)) + lattice.Must(qcd.DiracBytes(g, action, lattice.Single))
		for _, precision := range []lattice.Precision{lattice.Double, lattice.Mixed} {
			if held := qcdtest.Held([]any{d, single}); held != operators {
				t.Errorf("%+v: the operators hold %d bytes, not %d", action, held, operators)
			}
			x, b := lattice.Must(d.NewField()), lattice.Must(d.NewField())
			var cg *qcd.Solver
			if precision == lattice.Mixed {
				cg = lattice.Must(d.NewMixedCG(single, x, b))
			} else {
				cg = lattice.Must(d.NewCG(x, b))
			}
			cg.Lenient = true
			result := lattice.Must(cg.Propagator(t.Context(), q, source, solver.Goal{Iterations: 1}))
			if held, want := qcdtest.Held([]any{cg, single})-operators, lattice.Must(qcd.CGBytes(g, action, precision)); held != want {
				t.Errorf("%+v: a %v solver holds %d bytes, not %d", action, precision, held, want)
			}
			cg.Lenient = false
			_, err := cg.Propagator(t.Context(), q, source, solver.Goal{Iterations: 1})
			if _, missed := errors.AsType[*solver.NotConverged](err); !missed || result.Iterations != 12 {
				t.Errorf("with one iteration a column, a lenient solver gives %+v and a strict one %v", result, err)
			}
			d.FreeScratch()
			single.FreeScratch()
		}
	}
}
