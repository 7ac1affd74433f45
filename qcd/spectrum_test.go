package qcd_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/qcdtest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
	"github.com/weft-hpc/weft/solver"
)

// denseSpectrum returns the eigenvalues of a Hermitian operator on odd fields. It is
// written as a real matrix, which has each of them twice.
func denseSpectrum(t *testing.T, d *qcd.Dirac, a solver.Operator) []float64 {
	whole, in := lattice.Must(d.NewField()), lattice.Must(d.NewField(lattice.Odd))
	image := a(in)
	load, store := in.Grid().Prepare(lattice.Assign(in, whole)), in.Grid().Prepare(lattice.Assign(whole.On(lattice.Odd), image.Value))
	whole.On(lattice.Odd).Set(expr.Assemble(d.Shape(), func(int) expr.Expr { return expr.Const(1) }))
	var odd []int
	unit := lattice.ToSlice[float64](whole)
	for i, mark := range unit {
		if mark != 0 {
			odd = append(odd, i)
		}
	}
	dense := mat.NewSymDense(len(odd), nil)
	for j, at := range odd {
		clear(unit)
		unit[at] = 1
		lattice.FromSlice(whole, unit)
		load.Run()
		image.Before()
		store.Run()
		column := lattice.ToSlice[float64](whole)
		for i, at := range odd {
			dense.SetSym(i, j, column[at])
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(dense, false) {
		t.Fatal("gonum found no eigenvalues")
	}
	return eigen.Values(nil)
}

func TestLanczosFindsTheDenseSpectrumAndDeflates(t *testing.T) {
	g := qcdtest.Grid(t, lattice.Options{}, 2, 2, 2, 4)
	for _, action := range []qcd.Action{qcd.Wilson{Mass: -1.2, Boundary: qcd.Antiperiodic}, qcd.Staggered{Mass: 0.02, Boundary: qcd.Antiperiodic}} {
		r := randomCase{Dirac: lattice.Must(qcd.NewDirac(qcdtest.Reference(g), action, lattice.Double)), rng: g.NewRandom(1), tolerance: 1e-10}
		scratch := r.noise(lattice.Odd)
		pairs, err := solver.Lanczos(t.Context(), r.Positive(scratch), scratch, solver.Search{Count: 16, Degree: 5}, solver.Goal{Tolerance: 1e-12})
		if err != nil {
			t.Fatal(err)
		}
		want := denseSpectrum(t, r.Dirac, r.Positive(scratch))
		for i, value := range pairs.Values {
			if !(math.Abs(value-want[2*i]) < 1e-11) {
				t.Errorf("%T: eigenvalue %d is %v, and gonum's %v", action, i, value, want[2*i])
			}
		}

		x, b := lattice.Must(r.NewField()), r.noise()
		cg := lattice.Must(r.NewCG(x, b))
		plain := lattice.Must(cg.Solve(t.Context(), solver.Goal{}))
		if err := cg.Deflate(pairs); err != nil {
			t.Fatal(err)
		}
		b.Set(r.rng.Gaussian(r.Shape()))
		deflated := lattice.Must(cg.Solve(t.Context(), solver.Goal{}))
		if r.same(t, "D x after deflation", r.apply(r.Operator(), x), b); deflated.Iterations > plain.Iterations*4/5 {
			t.Errorf("%T: %d iterations with deflation, and %d without", action, deflated.Iterations, plain.Iterations)
		}
		if lattice.Must(r.NewBiCGSTAB(x, b)).Deflate(pairs) == nil {
			t.Error("BiCGSTAB accepts eigenvectors of another operator")
		}
	}
}
