package lattice_test

import (
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/simd"
)

var boxes = flag.Int("boxes", 250, "random boxes to check against the direct sum")

// potential is one function, as an expression and as plain Go.
type potential struct {
	name    string
	formula func(r expr.Expr) expr.Expr
	u, du   func(r float64) float64
}

// Each takes another path through the compiler.
var potentials = []potential{
	{"even powers",
		func(r expr.Expr) expr.Expr { return expr.Sub(expr.Pow(r, -4), expr.Scale(2, expr.Pow(r, -2))) },
		func(r float64) float64 { return math.Pow(r, -4) - 2/(r*r) },
		func(r float64) float64 { return -4*math.Pow(r, -5) + 4/(r*r*r) }},
	{"odd power and constant",
		func(r expr.Expr) expr.Expr { return expr.Add(expr.Div(expr.Const(3), r), expr.Const(0.5)) },
		func(r float64) float64 { return 3/r + 0.5 },
		func(r float64) float64 { return -3 / (r * r) }},
	{"no polynomial",
		func(r expr.Expr) expr.Expr { return expr.Sqrt(expr.Add(expr.Const(1), expr.Pow(r, 3))) },
		func(r float64) float64 { return math.Sqrt(1 + r*r*r) },
		func(r float64) float64 { return 1.5 * r * r / math.Sqrt(1+r*r*r) }},
}

// directSum adds up every pair and periodic image. slack bounds the error that
// moving each pair by blur, and rounding each term by eps, can cause.
type directSum struct {
	force      [][3]float64
	forceSlack []float64
	sums       lattice.PairSums
	slack      float64
}

func sumDirectly(box lattice.Box, x [][3]float64, u potential, cutoff, blur, eps float64) directSum {
	s := directSum{force: make([][3]float64, len(x)), forceSlack: make([]float64, len(x))}
	edges, reach := box.Edges(), cutoff+blur
	var visit func(i int, d [3]float64, axis int)
	visit = func(i int, d [3]float64, axis int) {
		if axis < 3 {
			nearest := d[axis]
			for n := math.Ceil((-reach - nearest) / edges[axis]); nearest+n*edges[axis] <= reach; n++ {
				d[axis] = nearest + n*edges[axis]
				visit(i, d, axis+1)
			}
			return
		}
		r := math.Sqrt(d[0]*d[0] + d[1]*d[1] + d[2]*d[2])
		if r == 0 || r > reach {
			return
		}
		share := eps + 8*blur/r
		if r > cutoff-blur {
			share = 1 // may fall on either side
		}
		size := math.Abs(u.du(r)) + (math.Abs(u.u(r))+1)/r
		s.forceSlack[i] += share * size
		s.slack += share * size * r
		if r < cutoff {
			s.sums.Energy += u.u(r) / 2
			s.sums.Virial -= r * u.du(r) / 2
			for c := range d {
				s.force[i][c] -= u.du(r) * d[c] / r
			}
		}
	}
	for i, a := range x {
		for _, b := range x {
			visit(i, [3]float64{a[0] - b[0], a[1] - b[1], a[2] - b[2]}, 0)
		}
	}
	return s
}

// randomCloud returns a box from far thinner than the cutoff of 1 to far wider,
// with particles spread over it or gathered in drops, and not all inside it.
func randomCloud(rng *rand.Rand) (lattice.Box, [][3]float64) {
	var box lattice.Box
	scale := []float64{1, 3, 3, 8, 8, 100, 1e5}[rng.IntN(7)]
	for axis := range 3 {
		box.Lo[axis] = 20 * rng.NormFloat64()
		box.Hi[axis] = box.Lo[axis] + scale*(0.3+rng.Float64())
		if rng.IntN(8) == 0 {
			box.Hi[axis] = box.Lo[axis] + 0.3 + rng.Float64()
		}
	}
	edges, drops := box.Edges(), rng.IntN(3)
	x := make([][3]float64, 1+rng.IntN(min(3+int(20*box.Volume()), 4<<rng.IntN(8))))
	for i := range x {
		for c := range 3 {
			x[i][c] = box.Lo[c] + edges[c]*(3*rng.Float64()-1)
			if drops > 0 && i > 0 && rng.IntN(20) > 0 {
				x[i][c] = x[0][c] + float64(i%drops)*edges[c]/3 + rng.NormFloat64()
			}
		}
	}
	if drops > 0 && rng.IntN(2) == 0 { // put the drop across a corner
		for i := len(x) - 1; i >= 0; i-- {
			for c := range 3 {
				x[i][c] += box.Lo[c] - x[0][c]
			}
		}
	}
	return box, x
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Forces must equal the direct sum at the start, after small moves that keep the
// list, and after moves that end its life. A fifth of the boxes run emulated,
// which checks every memory access of every target's kernels.
func TestForcesEqualTheDirectSum(t *testing.T) {
	kept := 0
	for seed := range uint64(*boxes) {
		rng := rand.New(rand.NewPCG(seed, 0))
		box, x := randomCloud(rng)
		options := lattice.Options{Threads: 1 + rng.IntN(3), Emulate: seed%5 == 0, Decomposition: comms.Cartesian{1, 1, 1}}
		targets := simd.Supported()
		if options.Emulate {
			targets = simd.Targets()
		}
		options.Target = targets[rng.IntN(len(targets))]
		for range rng.IntN(4) {
			options.Decomposition[rng.IntN(3)] += 1 + rng.IntN(2)
		}
		u, r := potentials[rng.IntN(len(potentials))], expr.NewSymbol("r", expr.Real)

		options.Decomposition = mpitest.Dealt(options.Decomposition)
		first, end := process.Share(len(x))
		p := must(lattice.NewParticles(box, x[first:end], nil, options))
		f := must(p.NewField(expr.Vector(3)))
		stencil := must(p.NewPairStencil(u.formula(r), r, lattice.PairOptions{Cutoff: 1, Precision: lattice.Precision(rng.IntN(2))}))
		edges := box.Edges()
		eps, span := 1e-14, 100+max(edges[0], edges[1], edges[2])
		blur := 4e-15 * span
		if stencil.Precision() == lattice.Mixed {
			eps, blur = 2e-6, 2e-7*(span-99)
		}
		for round, step := range []float64{0, 0.02, 0.02, 0.05, 0.3 * edges[0]} {
			moves := make([][3]float64, len(x))
			for i := range x {
				for c := range 3 {
					moves[i][c] = step * (2*rng.Float64() - 1)
					x[i][c] += moves[i][c]
				}
			}
			f.Fill(func(i int, value []float64) { copy(value, moves[i][:]) })
			p.Position().Set(expr.Add(p.Position(), f))

			builds, want := stencil.Builds(), sumDirectly(box, x, u, 1, blur, eps)
			if round%2 == 1 {
				if err := stencil.Forces(f); err != nil {
					t.Fatal(err)
				}
			} else if got := must(stencil.Measure(f)); !(math.Abs(got.Energy-want.sums.Energy) <= want.slack && math.Abs(got.Virial-want.sums.Virial) <= want.slack) {
				t.Errorf("sums are %v, want %v ± %g", got, want.sums, want.slack)
			}
			if stencil.Builds() == builds {
				kept++
			}
			got := make([][3]float64, len(x))
			f.Read(func(i int, value []float64) { got[i] = [3]float64(value) })
			for i := first; i < end; i++ {
				for c := range 3 {
					if !(math.Abs(got[i][c]-want.force[i][c]) <= want.forceSlack[i]) && !t.Failed() {
						t.Errorf("force on %d is %v, want %v ± %g", i, got[i], want.force[i], want.forceSlack[i])
					}
				}
			}
			p.Locate(func(i int, at [3]float64, image [3]int32) {
				for c := range 3 {
					if at[c] < box.Lo[c] || at[c] >= box.Hi[c] || math.Abs(at[c]+float64(image[c])*edges[c]-x[i][c]) > 1e-14*span {
						t.Errorf("particle %d is at %v in image %v, want %v", i, at, image, x[i])
					}
				}
			})
			if process.Any(t.Failed()) {
				t.Fatalf("seed %d, round %d: %d particles in %v, %s, %v, %+v", seed, round, len(x), box, u.name, stencil.Precision(), options)
			}
		}
		p.Close()
	}
	if kept < *boxes {
		t.Errorf("only %d evaluations used an old list", kept)
	}
}

// Two particles close in from just outside the list, on different ranks.
func TestListIsRebuiltBeforeAPairIsMissed(t *testing.T) {
	box := lattice.Box{Hi: [3]float64{10, 10, 10}}
	p := must(lattice.NewParticles(box, [][3]float64{{4.399, 5, 5}, {5.601, 5, 5}}, nil, lattice.Options{Decomposition: comms.Cartesian{2, 1, 1}}))
	defer p.Close()
	r, f := expr.NewSymbol("r", expr.Real), must(p.NewField(expr.Vector(3)))
	stencil := must(p.NewPairStencil(expr.Pow(r, -2), r, lattice.PairOptions{Cutoff: 1, Skin: 0.2}))
	for distance := 1.202; distance > 0.9; distance -= 0.003 {
		p.Position().Fill(func(i int, x []float64) { x[0] = 5 + (float64(i)-0.5)*distance })
		if got := must(stencil.Measure(f)); (got.Energy != 0) != (distance < 1) {
			t.Fatalf("at distance %g the energy is %g", distance, got.Energy)
		}
	}
	if stencil.Builds() != 2 {
		t.Errorf("%d lists were built, want 2", stencil.Builds())
	}
}

func TestLostParticleIsNamed(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1), 1e18, -1e300, 7} {
		for _, precision := range []lattice.Precision{lattice.Double, lattice.Mixed} {
			x := [][3]float64{{1, 1, 1}, {2, 2, 2}, {3, 3, 3}, {8, 8, 8}}
			p := must(lattice.NewParticles(lattice.Box{Hi: [3]float64{10, 10, 10}}, x, nil, lattice.Options{Decomposition: comms.Cartesian{2, 2, 1}}))
			r, f := expr.NewSymbol("r", expr.Real), must(p.NewField(expr.Vector(3)))
			stencil := must(p.NewPairStencil(expr.Pow(r, -2), r, lattice.PairOptions{Cutoff: 2, MaxMove: 1, Precision: precision}))
			must(stencil.Measure(f))
			p.Position().Fill(func(i int, x []float64) {
				if i == 2 {
					x[0] = bad
				}
			})
			if lost, ok := errors.AsType[*lattice.LostError](stencil.Forces(f)); !ok || lost.Particle != 2 {
				t.Errorf("x = %g in %v: the error is %v", bad, precision, lost)
			}
			p.Close()
		}
	}
}
