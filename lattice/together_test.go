package lattice_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// Each pair of lines must give what it gives through spare fields.
func TestTogetherSeesOldValues(t *testing.T) {
	g := lattice.Must(lattice.New([]int{6, 10}))
	defer g.Close()
	u := lattice.Must(g.NewField(expr.Complex.Matrix(expr.Plain, 5)))
	v, wantU, wantV, rng := lattice.Must(u.Like()), lattice.Must(u.Like()), lattice.Must(u.Like()), g.NewRandom(1)
	for _, formulas := range [][2]string{{"v", "u"}, {"u*v", "adj(u) - v"}, {"laplacian(v)", "shift(u, 1, 3)*v"}, {"shift(u, 0, 1)", "u"}, {"2", "u"}} {
		u.Set(rng.Gaussian(u.Shape()))
		v.Set(rng.Gaussian(u.Shape()))
		names := expr.Names{"u": u, "v": v}
		nextU, nextV := expr.MustParse(formulas[0], names), expr.MustParse(formulas[1], names)
		wantU.Set(nextU)
		wantV.Set(nextV)
		want := [2]float64{lattice.Norm2(u), lattice.Norm2(wantU)}
		var got [2]float64
		st := g.Prepare(lattice.Together(lattice.Assign(u, nextU), lattice.SumInto(&got[0], expr.Norm2(u)), lattice.Assign(v, nextV)),
			lattice.SumInto(&got[1], expr.Norm2(u)))
		st.Run()
		if st.Passes() != 1 || got != want || lattice.Norm2(expr.Sub(u, wantU)) != 0 || lattice.Norm2(expr.Sub(v, wantV)) != 0 {
			t.Errorf("%q: %d passes, and the norms are %v, want %v", formulas, st.Passes(), got, want)
		}
	}
	if got := panicOf(func() { g.Prepare(lattice.Together(lattice.Assign(u, v), lattice.Assign(u, v))) }); !strings.Contains(got, "different fields") {
		t.Errorf("assigning twice gives %q", got)
	}
}

func TestLaterLinesSeeASumInAParam(t *testing.T) {
	g := lattice.Must(lattice.New([]int{4}))
	defer g.Close()
	u := lattice.Must(g.NewField(expr.Real))
	var total expr.Param
	st := g.Prepare(lattice.Assign(u, expr.Add(g.Coordinate(0), expr.Const(0.5))), lattice.SumInto(&total.Value, u), lattice.Assign(u, expr.Div(u, &total)))
	if st.Run(); st.Passes() != 2 || !slices.Equal(lattice.ToSlice[float64](u), []float64{0.0625, 0.1875, 0.3125, 0.4375}) {
		t.Errorf("%d passes give %v", st.Passes(), lattice.ToSlice[float64](u))
	}
}

func TestSharingAPassKeepsALinesPrecision(t *testing.T) {
	g := lattice.Must(lattice.New([]int{4}))
	defer g.Close()
	single, double := lattice.Must(g.NewField(expr.Real, lattice.Single)), lattice.Must(g.NewField(expr.Real))
	single.Set(expr.Const(1e-10))
	g.Prepare(lattice.Assign(single, expr.MustParse("s + 1 - 1", expr.Names{"s": single})), lattice.Assign(double, expr.Const(1))).Run()
	if got := single.At(0).Real(); got != 0 {
		t.Errorf("float32 kept %v", got)
	}
}
