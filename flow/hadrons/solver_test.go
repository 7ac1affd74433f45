package hadrons

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/internal/qcdtest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
	"github.com/weft-hpc/weft/solver"
)

func distance(x, y expr.Expr) float64 {
	return math.Sqrt(lattice.Norm2(expr.Sub(x, y)) / lattice.Norm2(y))
}

const hotWilson = `
	hot MGauge::Random
	u MGauge::StoutSmearing; gauge=hot; steps=1; rho=0.1
	w MAction::Wilson; gauge=u; mass=2; boundary=1 (0,1) 1 -1
	z2 MSource::Z2; tA=1; tB=2
`

func TestSolversMeetTheirResidual(t *testing.T) {
	w, _ := load(t, hotWilson+`uF MUtilities::GaugeSinglePrecisionCast; field=u
		wF MAction::WilsonF; gauge=uF; mass=2; boundary=1 (0,1) 1 -1
		cg MSolver::RBPrecCG; action=w; maxIteration=100; residual=1e-6
		mixed MSolver::MixedPrecisionRBPrecCG; innerAction=wF; outerAction=w; maxInnerIteration=10; maxOuterIteration=10; residual=1e-12
		q MFermion::GaugeProp; source=z2; solver=cg_subtract
		sequential MFermion::GaugeProp; source=q; solver=mixed`, 2, 2, 2, 4)
	for names, residual := range map[[2]string]float64{{"z2", "q"}: 1e-6, {"q", "sequential"}: 1e-12} {
		look(w, func(objects ...any) {
			d, source, q := objects[0].(*Action).Dirac, matrix(objects[1].(propagator)), matrix(objects[2].(propagator))
			last := expr.NewValue(expr.SpinColourVector)
			last.Data[len(last.Data)-2] = 1
			x := lattice.Must(d.NewField())
			x.Set(expr.Mul(q, last))
			if off := distance(d.Operator()(x).Value, expr.Mul(source, last)); !(off <= residual) {
				t.Errorf("%s has the residual %g", names[1], off)
			}
		}, "w", names[0], names[1])
	}
	must(t, w.Run(t.Context(), oneThread))
}

func TestOnlyNoFailToleratesAMiss(t *testing.T) {
	const rest = "; action=w; maxIteration=1; residual=1e-12\nq MFermion::GaugeProp; source=z2; solver=cg"
	w, _ := load(t, hotWilson+"cg MSolver::RBPrecCG"+rest, 2, 2, 2, 4)
	if _, missed := errors.AsType[*solver.NotConverged](w.Run(t.Context(), oneThread)); !missed {
		t.Error("a solve that misses its residual is no error")
	}
	w, _ = load(t, hotWilson+"cg MSolver::RBPrecCGNoFail"+rest, 2, 2, 2, 4)
	options, notes := oneThread, ""
	options.Progress = func(r flow.Report) error { notes += strings.Join(r.Notes, ", "); return nil }
	if must(t, w.Run(t.Context(), options)); !strings.HasPrefix(notes, "12 iterations") || !strings.HasSuffix(notes, "not converged") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestFiveDimensionalPropagatorIsMadeOnlyIfNeeded(t *testing.T) {
	if emulated {
		t.Skip("slow")
	}
	w, _ := load(t, `u MGauge::Unit
		pt MSource::Point; position=1 0 1 3
		w MAction::DWF; gauge=u; Ls=2; mass=0.5; M5=1
		cg MSolver::RBPrecCG; action=w; maxIteration=100; residual=1e-10
		whole MFermion::GaugeProp; source=pt; solver=cg
		walls MFermion::GaugeProp; source=pt; solver=cg`, 2, 2, 2, 4)
	look(w, func(objects ...any) {
		walls := objects[2].(*Propagator).Field
		if off := distance(qcd.OnWalls(objects[0].(*Propagator5D).Field), walls) + distance(objects[1].(*Propagator).Field, walls); !(off < 1e-14) {
			t.Errorf("the propagators differ by %g", off)
		}
	}, "whole_5d", "whole", "walls")
	must(t, w.Run(t.Context(), oneThread))
}

// A small lattice's solver keeps its workspace, and a large one's gives it back.
func TestObjectsHoldWhatTheyDeclare(t *testing.T) {
	for _, extents := range [][]int{{4, 4, 4, 4}, {16, 16, 16, 8}} {
		if emulated && extents[0] > 4 {
			continue
		}
		w, _ := load(t, hotWilson+`uF MUtilities::GaugeSinglePrecisionCast; field=u
			cg MSolver::RBPrecCGNoFail; action=w; maxIteration=1; residual=1e-2
			q MFermion::GaugeProp; source=z2; solver=cg
			again MFermion::GaugeProp; source=z2; solver=cg
			sink MSink::Point; mom=1`, extents...)
		held, options := 0, oneThread
		look(w, func(objects ...any) {
			// Links in SU(3) lack their third rows, of six numbers each.
			held = qcdtest.Held(objects) + doubleBytes(objects[0].(*Gauge).Field.Grid(), expr.Vector(8*6))
			if off := distance(objects[1].(*Propagator).Field, objects[2].(*Propagator).Field); off != 0 {
				t.Errorf("a second solve differs by %g", off)
			}
		}, "u", "q", "again", "w", "uF", "z2", "cg", "sink")
		options.Progress = func(r flow.Report) error {
			if held != 0 && r.Predicted != int64(held) {
				t.Errorf("on %v the objects hold %d bytes, and declare %d", extents, held, r.Predicted)
			}
			return nil
		}
		if must(t, w.Run(t.Context(), options)); held == 0 {
			t.Error("nothing is held")
		}
	}
}

func TestNoiseDependsOnItsSeedAndNotOnTheLayout(t *testing.T) {
	draw := func(runID string, trajectory int, ranks comms.Cartesian) (values [][]float32) {
		w, _ := load(t, "u MGauge::Random\nz2 MSource::Z2; tA=1; tB=2\nother MSource::Z2; tA=1; tB=2", 4, 2, 2, 4)
		w.RunID, w.Trajectories = runID, flow.Range{Start: trajectory, End: trajectory + 1, Step: 1}
		look(w, func(objects ...any) {
			z2 := objects[1].(*Source).Field
			values = [][]float32{lattice.ToSlice[float32](objects[0].(*Gauge).Field), lattice.ToSlice[float32](z2)}
			if norm := lattice.Norm2(z2); math.Abs(norm-32) > 1e-12 || distance(z2, objects[2].(*Source).Field) == 0 {
				t.Errorf("a source of 32 sites has the norm %g, or the noise of another module", norm)
			}
		}, "u", "z2", "other")
		must(t, w.Run(t.Context(), flow.Options{Machine: lattice.Options{Threads: 1, Decomposition: mpitest.Dealt(ranks)}}))
		return values
	}
	one := comms.Cartesian{1, 1, 1, 1}
	first, split, renamed, later := draw("a", 1, one), draw("a", 1, comms.Cartesian{2, 1, 1, 2}), draw("b", 1, one), draw("a", 2, one)
	for i := range first {
		if !slices.Equal(first[i], split[i]) || slices.Equal(first[i], renamed[i]) || slices.Equal(first[i], later[i]) {
			t.Errorf("field %d depends on the layout, or not on the run or the trajectory", i)
		}
	}
}
