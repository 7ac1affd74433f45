package qcd_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"runtime"
	"strings"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/internal/qcdtest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
	"github.com/weft-hpc/weft/simd"
	"github.com/weft-hpc/weft/solver"
)

// gridResults are Grid's, on the reference field: the pion at t = 0 and t = 4.
var gridResults = []struct {
	name   string
	action qcd.Action
	pion   [2]float64
}{
	{"wilson", qcd.Wilson{Mass: 0.1, Boundary: qcd.Antiperiodic}, [2]float64{8.8937759202653321e-01, 2.8796115359249665e-03}},
	{"clover", qcd.Clover{Wilson: qcd.Wilson{Mass: 0.1, Boundary: qcd.Antiperiodic}, Spatial: 1, Temporal: 1}, [2]float64{9.2245431943028611e-01, 4.6164454933333449e-03}},
	{"shamir", qcd.DomainWall{Mass: 0.04, M5: 1.8, Ls: 8, Boundary: qcd.Antiperiodic}, [2]float64{4.2539403326650577e-01, 4.9938884612089715e-02}},
	{"moebius", qcd.DomainWall{Mass: 0.04, M5: 1.8, Ls: 8, B: 1.5, C: 0.5, Boundary: qcd.Antiperiodic}, [2]float64{4.2610855810917242e-01, 4.8145386476274130e-02}},
	{"staggered", qcd.Staggered{Mass: 0.1, Boundary: qcd.Antiperiodic}, [2]float64{1.8108043825219573e+00, 1.5635002896492906e-01}},
	{"staggered_periodic", qcd.Staggered{Mass: 0.1}, [2]float64{2.8851314466474176e+00, 1.0364722872188703e+00}},
}

// pointPropagator returns that from the origin.
func pointPropagator(t *testing.T, u *lattice.Field, action qcd.Action, tolerance float64) (*lattice.Field, solver.Result) {
	d := lattice.Must(qcd.NewDirac(u, action, lattice.Double))
	defer d.Free()
	cg := lattice.Must(d.NewCG(lattice.Must(d.NewField()), lattice.Must(d.NewField())))
	defer cg.Free()
	q, source := lattice.Must(u.Grid().NewField(d.PropagatorShape())), lattice.Must(u.Grid().NewField(expr.Real))
	source.SetAt(expr.Const(1), 0, 0, 0, 0)
	result, err := cg.Propagator(t.Context(), q, source, solver.Goal{Tolerance: tolerance})
	if err != nil {
		t.Fatal(err)
	}
	return q, result
}

func TestPropagatorsAreGrids(t *testing.T) {
	var reference map[string]json.RawMessage
	if text, err := os.ReadFile("../../shared/reference/qcd/grid-results.json"); err == nil && json.Unmarshal(text, &reference) != nil {
		t.Fatal("the reference cannot be read")
	}
	worst := [2]float64{}
	for _, target := range simd.Supported() {
		for k, ranks := range []comms.Cartesian{{1, 1, 1, 1}, {1, 1, 1, 2}, {2, 1, 2, 1}} {
			for i, c := range gridResults {
				// Without -all, the slow machines share the cases between them.
				slow := target == simd.Go || runtime.GOARCH != "amd64"
				if !*everywhere && (slow && (target == simd.Go || i+k > 0) || (target != simd.Best() || mpitest.Launched()) && (i+k)%3 != 0) {
					continue
				}
				g := qcdtest.Grid(t, lattice.Options{Target: target, Decomposition: ranks}, 4, 4, 4, 8)
				q, _ := pointPropagator(t, qcdtest.Reference(g), c.action, 1e-13)
				got := map[string]expr.Expr{"norm2": expr.Norm2(q)}
				if q.Shape() == expr.SpinColourMatrix {
					for name, gamma := range map[string]expr.Gamma{"gamma5": expr.Gamma5, "gammaX": expr.GammaX} {
						got[name] = expr.MustParse("tr(g5*G*q*adj(G)*g5*adj(q))", expr.Names{"g5": expr.Gamma5, "G": gamma, "q": q})
					}
				}
				check := func(what string, kind int, off float64) {
					if worst[kind] = max(worst[kind], off); !(off <= [...]float64{1e-10, 1e-9}[kind]) {
						t.Errorf("%s, %v, %v ranks: %s is off by %.1e", c.name, target, ranks, what, off)
					}
				}
				pion := lattice.SliceSum(got["norm2"], 3)
				check("the pion", 0, max(math.Abs(pion[0].Real()/c.pion[0]-1), math.Abs(pion[4].Real()/c.pion[1]-1)))

				var want struct {
					Gamma5, GammaX, Norm2 []float64
					Spinor                [][2]float64 `json:"q_at_1_2_3_5_source_spin0_colour0"`
					Vector                [][2]float64 `json:"q_at_1_2_3_5_source_colour0"`
				}
				if json.Unmarshal(reference[c.name], &want) != nil {
					continue
				}
				for j, name := range []string{"gamma5", "gammaX", "norm2"} {
					if values := [][]float64{want.Gamma5, want.GammaX, want.Norm2}[j]; values != nil {
						for time, sum := range lattice.SliceSum(got[name], 3) {
							check(name, 0, cmplx.Abs(sum.Complex()/complex(values[time], 0)-1))
						}
					}
				}
				var sample, wanted []complex128
				for j, z := range append(want.Spinor, want.Vector...) {
					at := []int{j / 3, 0, j % 3, 0}[4-len(q.Shape().Dims()):]
					sample, wanted = append(sample, q.At(1, 2, 3, 5).Complex(at...)), append(wanted, complex(z[0], z[1]))
				}
				check("the sample", 1, cmplxs.Distance(sample, wanted, 2)/cmplxs.Norm(wanted, 2))
			}
		}
	}
	t.Logf("the largest relative differences are %.1e in correlators and %.1e in samples", worst[0], worst[1])
}

var twisted = qcd.Boundary{Phase: [4]complex128{1i, 1, cmplx.Rect(1, 0.4), -1}, Twist: [4]float64{0, 0.3, 0.2}}

var actions = []qcd.Action{
	qcd.Wilson{Mass: 0.3, Boundary: twisted, Anisotropy: 0.7},
	qcd.Clover{Wilson: qcd.Wilson{Mass: 0.2, Boundary: qcd.Antiperiodic}, Spatial: 1.2, Temporal: 0.8},
	qcd.DomainWall{Mass: 0.2, M5: 1.4, Ls: 3, Boundary: twisted},
	qcd.DomainWall{Mass: 0.3, M5: 1.2, Ls: 4, B: 1.5, C: 0.5},
	qcd.Staggered{Mass: 0.4, Boundary: twisted},
}

// onRandomFields runs a test for each action, in turn on several layouts and in both
// precisions. Some extents leave lanes empty.
func onRandomFields(t *testing.T, test func(t *testing.T, r randomCase)) {
	for i, action := range actions {
		for k, precision := range []lattice.Precision{lattice.Double, lattice.Single} {
			targets := simd.Supported()[:len(simd.Supported())-1]
			if len(targets) == 0 || runtime.GOARCH != "amd64" && (i+k)%2 == 0 {
				continue
			}
			ranks := []comms.Cartesian{{1, 1, 1, 1}, {1, 2, 1, 1}, {1, 1, 1, 3}}[(i+k)%3]
			g := qcdtest.Grid(t, lattice.Options{Target: targets[(i+2*k)%len(targets)], Decomposition: ranks}, [][]int{{4, 6, 2, 6}, {8, 4, 4, 4}}[(i/2+k)%2]...)
			r := randomCase{action: action, u: qcdtest.Reference(g), rng: g.NewRandom(uint64(i)), precision: precision, tolerance: []float64{1e-13, 2e-5}[k]}
			r.Dirac = lattice.Must(qcd.NewDirac(r.u, action, precision))
			t.Run(fmt.Sprintf("%d/%v", i, precision), func(t *testing.T) { test(t, r) })
			r.Free()
		}
	}
}

type randomCase struct {
	*qcd.Dirac
	action    qcd.Action
	u         *lattice.Field
	rng       *lattice.Random
	precision lattice.Precision
	tolerance float64
}

func (r randomCase) field(value expr.Expr, options ...lattice.FieldOption) *lattice.Field {
	f := lattice.Must(r.NewField(options...))
	f.Set(value)
	return f
}

func (r randomCase) noise(options ...lattice.FieldOption) *lattice.Field {
	return r.field(r.rng.Gaussian(r.Shape()), options...)
}

func (r randomCase) apply(a solver.Operator, in *lattice.Field) *lattice.Field {
	image := a(in)
	if image.Before != nil {
		image.Before()
	}
	return r.field(image.Value, in.Parity())
}

func (r randomCase) same(t *testing.T, what string, got, want expr.Expr) {
	t.Helper()
	if off := math.Sqrt(lattice.Norm2(expr.Sub(got, want)) / lattice.Norm2(want)); !(off < r.tolerance) {
		t.Errorf("%s is off by %.1e", what, off)
	}
}

func TestAdjointsAreAdjoint(t *testing.T) {
	onRandomFields(t, func(t *testing.T, r randomCase) {
		for i, pair := range [][2]solver.Operator{{r.Operator(), r.Adjoint()}, {r.Schur(), r.SchurAdjoint()}} {
			parity := []lattice.Parity{lattice.Both, lattice.Odd}[i]
			x, y := r.noise(parity), r.noise(parity)
			if a, b := lattice.Inner(x, r.apply(pair[0], y)), lattice.Inner(r.apply(pair[1], x), y); !(cmplx.Abs(a-b) < r.tolerance*lattice.Norm2(x)) {
				t.Errorf("on %v sites, <x, A y> is %v and <A† x, y> is %v", parity, a, b)
			}
		}
	})
}

func TestOperatorsAreGaugeCovariant(t *testing.T) {
	onRandomFields(t, func(t *testing.T, r randomCase) {
		omega, x := lattice.Must(r.u.Grid().NewField(expr.ColourMatrix)), r.noise()
		omega.Set(qcd.RandomSU3(r.rng))
		want := expr.Mul(omega, r.apply(r.Operator(), x))
		qcd.Transform(r.u, omega)
		rotated := lattice.Must(qcd.NewDirac(r.u, r.action, r.precision))
		defer rotated.Free()
		r.same(t, "D", r.apply(rotated.Operator(), r.field(expr.Mul(omega, x))), want)
	})
}

// D† = Γ D Γ, where Γ is γ5, times the reflection of a fifth dimension, or for
// staggered quarks the sign of a site's colour. Möbius' D lacks the symmetry.
func TestOperatorsAreGamma5Hermitian(t *testing.T) {
	onRandomFields(t, func(t *testing.T, r randomCase) {
		if wall, ok := r.action.(qcd.DomainWall); ok && wall.C != 0 {
			return
		}
		gamma := func(x expr.Expr) expr.Expr {
			if g := r.u.Grid(); r.Shape() == expr.ColourVector {
				return expr.Mul(expr.Cos(expr.Scale(math.Pi, expr.Add(g.Coordinate(0), g.Coordinate(1), g.Coordinate(2), g.Coordinate(3)))), x)
			}
			var slices []expr.Expr
			for s := r.Shape().Copies() - 1; s >= 0 && r.Shape().Copies() > 1; s-- {
				slices = append(slices, expr.Peek(x, expr.Batch, s))
			}
			if slices != nil {
				x = expr.Stack(expr.Batch, slices...)
			}
			return expr.Mul(expr.Gamma5, x)
		}
		x := r.noise()
		r.same(t, "Γ D Γ", gamma(r.apply(r.Operator(), r.field(gamma(x)))), r.apply(r.Adjoint(), x))
	})
}

// On links that are not in SU(3) the operator must keep all rows.
func TestHopIsTheFormulaOnAnyLinks(t *testing.T) {
	qcdtest.OnLayouts(t, []int{3, 4, 5, 8}, func(t *testing.T, g *lattice.Grid) {
		rng, u := g.NewRandom(1), lattice.Must(qcd.NewGauge(g))
		u.Set(rng.Gaussian(u.Shape()))
		r := randomCase{Dirac: lattice.Must(qcd.NewDirac(u, qcd.Wilson{Boundary: qcd.Boundary{Phase: [4]complex128{1i, 1, 1, -1}}}, lattice.Double)), rng: rng, tolerance: 1e-14}
		x := r.noise()
		phased := r.field(x, lattice.Phase(1i).Along(0), lattice.Antiperiodic.Along(3))
		want := r.field(expr.Const(0))
		for mu := range 4 {
			want.Set(expr.MustParse("want - ((1 - g)*up + (1 + g)*down)/2", expr.Names{"want": want, "g": expr.GammaMu(mu),
				"up": expr.Mul(qcd.Link(u, mu), expr.Shift(phased, mu, 1)), "down": expr.Shift(expr.Mul(expr.Adj(qcd.Link(u, mu)), phased), mu, -1)}))
		}
		r.same(t, "the hop", r.apply(r.Hop(), x), want)
	})
}

// With M = m + Σ(1 - cos p), the free propagator is the Fourier sum of
// (M - i Σ γ sin p)/(M² + Σ sin² p).
func TestFreePropagatorHasItsClosedForm(t *testing.T) {
	extents, site, boundary := []int{4, 2, 6, 8}, []int{3, 1, 2, 5}, qcd.Boundary{Phase: [4]complex128{1i, 1, 1, -1}, Twist: [4]float64{2: 0.3}}
	g := qcdtest.Grid(t, lattice.Options{}, extents...)
	q, _ := pointPropagator(t, lattice.Must(qcd.NewGauge(g)), qcd.Wilson{Mass: 0.2, Boundary: boundary}, 1e-13)
	var terms [5]complex128 // of the gamma matrices, and of 1
	for k := range g.Volume() {
		mass, size, wave, sines := 0.2, 0.0, complex(1/float64(g.Volume()), 0), [4]float64{}
		for mu, n := range extents {
			p := (2*math.Pi*float64(k%n) + cmplx.Phase(boundary.Phase[mu])) / float64(n)
			wave, k, p = wave*cmplx.Rect(1, p*float64(site[mu])), k/n, p+2*math.Pi*boundary.Twist[mu]/float64(n)
			mass, sines[mu], size = mass+1-math.Cos(p), math.Sin(p), size+math.Pow(math.Sin(p), 2)
		}
		for mu, z := range []complex128{complex(0, -sines[0]), complex(0, -sines[1]), complex(0, -sines[2]), complex(0, -sines[3]), complex(mass, 0)} {
			terms[mu] += wave * z / complex(mass*mass+size, 0)
		}
	}
	want := expr.Convert(expr.ComplexConst(terms[4]), expr.SpinColourMatrix)
	for mu := range 4 {
		want = expr.Add(want, expr.Mul(expr.ComplexConst(terms[mu]), expr.GammaMu(mu)))
	}
	if got, want := q.At(site...).Data, expr.Eval(want).Data; !(floats.Distance(got, want, 2) < 1e-10*floats.Norm(want, 2)) {
		t.Errorf("got %v, want %v", got[:8], want[:8])
	}
}

func TestEverySolverSolvesTheWholeSystem(t *testing.T) {
	onRandomFields(t, func(t *testing.T, r randomCase) {
		x, b := r.noise(), r.noise()
		solvers := []*qcd.Solver{lattice.Must(r.NewCG(x, b))}
		if r.precision == lattice.Double {
			solvers = append(solvers, lattice.Must(r.NewMixedCG(lattice.Must(qcd.NewDirac(r.u, r.action, lattice.Single)), x, b)))
		}
		if r.Shape().Copies() == 1 {
			solvers = append(solvers, lattice.Must(r.NewBiCGSTAB(x, b)))
		}
		for i, s := range solvers {
			x.Set(r.rng.Gaussian(r.Shape()))
			_, err := s.Solve(t.Context(), solver.Goal{Tolerance: r.tolerance, Iterations: 3})
			if e, ok := errors.AsType[*solver.NotConverged](err); !ok || e.Cause != solver.OutOfIterations || e.Iterations != 3 {
				t.Errorf("solver %d, in three iterations: %v", i, err)
			}
			result, err := s.Solve(t.Context(), solver.Goal{Tolerance: r.tolerance / 2})
			if r.same(t, fmt.Sprint("D x of solver ", i), r.apply(r.Operator(), x), b); err != nil || !(result.Residual > 0) {
				t.Errorf("solver %d: %+v, %v", i, result, err)
			}
			s.Free()
		}
	})
}

func TestSolveAllocatesNothingInAnIteration(t *testing.T) {
	g := qcdtest.Grid(t, lattice.Options{}, 4, 4, 4, 8)
	r := randomCase{Dirac: lattice.Must(qcd.NewDirac(qcdtest.Reference(g), qcd.Wilson{}, lattice.Double)), rng: g.NewRandom(1)}
	x := r.noise()
	cg, clear := lattice.Must(r.NewCG(x, r.noise())), g.Prepare(lattice.Assign(x, expr.Const(0)))
	allocations := func(iterations int) float64 {
		return testing.AllocsPerRun(3, func() {
			clear.Run()
			_, _ = cg.Solve(t.Context(), solver.Goal{Iterations: iterations})
		})
	}
	if few, many := allocations(2), allocations(22); few != many {
		t.Errorf("2 iterations allocate %v times, and 22 iterations %v times", few, many)
	}
}

func TestBadOperatorsAreNamed(t *testing.T) {
	solve := func(extents []int, action qcd.Action, options ...lattice.FieldOption) error {
		d, err := qcd.NewDirac(lattice.Must(qcd.NewGauge(qcdtest.Grid(t, lattice.Options{}, extents...))), action, lattice.Double)
		if err == nil {
			_, err = d.NewCG(lattice.Must(d.NewField(options...)), lattice.Must(d.NewField()))
		}
		return err
	}
	even := []int{2, 2, 2, 2}
	for want, err := range map[string]error{
		"needs even extents": solve([]int{2, 3, 2, 2}, qcd.Clover{}),
		"staggered quarks":   solve([]int{2, 3, 2, 2}, qcd.Staggered{Mass: 1}),
		"cannot be inverted": solve(even, qcd.Clover{Wilson: qcd.Wilson{Mass: -4}}),
		"another mass":       solve(even, qcd.Staggered{}),
		"must be finite":     solve(even, qcd.Wilson{Mass: math.NaN()}),
		"2 to 256 slices":    solve(even, qcd.DomainWall{Ls: 1}),
		"must be periodic":   solve(even, qcd.Wilson{}, lattice.Antiperiodic.Along(3)),
		"not a complex spin": solve(even, qcd.Wilson{}, lattice.Odd),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

var everywhere = flag.Bool("all", false, "compare every action with Grid on every target and decomposition")
