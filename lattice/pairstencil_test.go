package lattice_test

import (
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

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

// mixture is particles whose potential is weight times u(r) below the cutoff of
// their types. A unit of position is scale long.
type mixture struct {
	box            lattice.Box
	x              [][3]float64
	types          []int
	weight, cutoff [][]float64
	u              potential
	scale          float64
}

// boxEdge returns the vector to the box's next image on an axis.
func boxEdge(box lattice.Box, axis int) [3]float64 {
	l := box.Edges()
	return [3][3]float64{{l[0], 0, 0}, {box.Tilt[0], l[1], 0}, {box.Tilt[1], box.Tilt[2], l[2]}}[axis]
}

func plus(x [3]float64, n float64, y [3]float64) [3]float64 {
	return [3]float64{x[0] + n*y[0], x[1] + n*y[1], x[2] + n*y[2]}
}

// eachPair visits both ends of each pair and periodic image within a true distance.
func (m *mixture) eachPair(reach float64, visit func(i, j int, d [3]float64, r float64)) {
	var images func(i, j int, d [3]float64, axis int)
	images = func(i, j int, d [3]float64, axis int) {
		switch {
		case axis < 0:
			d = plus([3]float64{}, m.scale, d)
			if r := math.Sqrt(d[0]*d[0] + d[1]*d[1] + d[2]*d[2]); r > 0 && r <= reach {
				visit(i, j, d, r)
			}
		case m.box.Open[axis]:
			images(i, j, d, axis-1)
		default:
			e := boxEdge(m.box, axis)
			for n := math.Ceil((-reach/m.scale - d[axis]) / e[axis]); d[axis]+n*e[axis] <= reach/m.scale; n++ {
				images(i, j, plus(d, n, e), axis-1)
			}
		}
	}
	for i, a := range m.x {
		for j, b := range m.x {
			images(i, j, plus(a, -1, b), 2)
		}
	}
}

const bins = 5

// directSum adds up every pair. slack bounds the error that moving each pair by
// blur, and rounding each term by eps, can cause.
type directSum struct {
	force      [][3]float64
	forceSlack []float64
	sums       [8]float64 // energy, virial and its tensor
	slack      float64
	// least and most bound the count for two types and a bin.
	least, most map[[3]int]float64
}

func (m *mixture) sumDirectly(blur, eps float64) directSum {
	s := directSum{force: make([][3]float64, len(m.x)), forceSlack: make([]float64, len(m.x)), least: map[[3]int]float64{}, most: map[[3]int]float64{}}
	m.eachPair(1+blur, func(i, j int, d [3]float64, r float64) {
		a, b := m.types[i], m.types[j]
		low, high := [3]int{min(a, b), max(a, b), int((r - blur) * bins)}, [3]int{min(a, b), max(a, b), int((r + blur) * bins)}
		if s.most[low] += 0.5; low == high {
			s.least[low] += 0.5
		} else {
			s.most[high] += 0.5
		}
		cutoff, u, du := m.cutoff[a][b], m.weight[a][b]*m.u.u(r), m.weight[a][b]*m.u.du(r)
		if r > cutoff+blur {
			return
		}
		share := eps + 8*blur/r
		if r > cutoff-blur {
			share = 1 // may fall on either side
		}
		size := math.Abs(du) + (math.Abs(u)+1)/r
		s.forceSlack[i] += share * size
		s.slack += share * size * r
		if r < cutoff {
			s.force[i] = plus(s.force[i], -du/r, d)
			s.sums[0] += u / 2
			for k, product := range []float64{r * r, d[0] * d[0], d[1] * d[1], d[2] * d[2], d[0] * d[1], d[0] * d[2], d[1] * d[2]} {
				s.sums[1+k] -= du / r * product / 2
			}
		}
	})
	return s
}

// confine brings the particles back through the open faces.
func (m *mixture) confine() {
	for i := range m.x {
		for c, open := range m.box.Open {
			if lo, length := m.box.Lo[c], m.box.Edges()[c]; c == 2 && m.box.Flat {
				m.x[i][c] = lo + length/2
			} else if open {
				m.x[i][c] = min(m.box.Hi[c], lo+math.Abs(math.Remainder(m.x[i][c]-lo, 2*length)))
			}
		}
	}
}

// randomMixture is as often plain as it is tilted, open, flat or of several types.
func randomMixture(rng *rand.Rand) *mixture {
	m := &mixture{u: potentials[rng.IntN(len(potentials))], scale: 1}
	m.box, m.x = randomCloud(rng)
	if m.box.Flat = rng.IntN(6) == 0; m.box.Flat {
		m.box.Open[2] = true
	}
	for axis := range 3 {
		m.box.Open[axis] = m.box.Open[axis] || rng.IntN(8) == 0
	}
	for i, tilted := 0, rng.IntN(2) == 0; i < 3 && tilted; i++ {
		if !m.box.Open[i/2] && (i == 0 || !m.box.Flat) {
			m.box.Tilt[i] = m.box.Edges()[i/2] * []float64{0, 0.5, 0.4 * rng.NormFloat64(), 2 * rng.NormFloat64()}[rng.IntN(4)]
		}
	}
	m.confine()
	types := []int{1, 1, 1, 2, 3, 4, 5, 11}[rng.IntN(8)]
	for range m.x {
		m.types = append(m.types, rng.IntN(types))
	}
	symmetric := func(least float64) (matrix [][]float64) {
		twin, equal := rng.IntN(3) == 0, rng.IntN(4) == 0
		for i := range types {
			matrix = append(matrix, make([]float64, types))
			for j := range i + 1 {
				if matrix[i][j] = least + (1-least)*rng.Float64(); equal || twin && i < 2 {
					matrix[i][j] = 1
				} else if twin && j == 1 {
					matrix[i][j] = matrix[i][0]
				}
				matrix[j][i] = matrix[i][j]
			}
		}
		return matrix
	}
	m.weight, m.cutoff = symmetric(-1), symmetric(0.5)
	return m
}

// stencil returns the mixture's particles, a field and their stencil.
func (m *mixture) stencil(options lattice.Options, pair lattice.PairOptions) (*lattice.Particles, *lattice.ParticleField, *lattice.PairStencil) {
	first, end := process.Share(len(m.x))
	p := must(lattice.NewParticles(m.box, m.x[first:end], nil, options))
	r, weight := expr.NewSymbol("r", expr.Real), expr.NewParam(0)
	pair.Cutoff, pair.Types = 1, &lattice.PairTypes{Field: must(p.NewField(expr.Real)), Count: len(m.weight), Cutoffs: m.cutoff, Values: map[*expr.Param][][]float64{weight: m.weight}}
	pair.Types.Field.Fill(func(i int, value []float64) { value[0] = float64(m.types[i]) })
	return p, must(p.NewField(expr.Vector(3))), must(p.NewPairStencil(expr.Mul(weight, m.u.formula(r)), r, pair))
}

func ranksFor(rng *rand.Rand, box lattice.Box) comms.Cartesian {
	ranks := comms.Cartesian{1, 1, 1}[:box.Dimensions()]
	for range rng.IntN(4) {
		ranks[rng.IntN(len(ranks))] += 1 + rng.IntN(2)
	}
	return mpitest.Dealt(ranks)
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
		m := randomMixture(rng)
		options := lattice.Options{Threads: 1 + rng.IntN(3), Emulate: seed%5 == 0, Decomposition: ranksFor(rng, m.box)}
		targets := simd.Supported()
		if options.Emulate {
			targets = simd.Targets()
		}
		options.Target = targets[rng.IntN(len(targets))]
		pair := lattice.PairOptions{Precision: lattice.Precision(rng.IntN(2))}
		if rng.IntN(4) == 0 {
			pair.Scale = expr.NewParam(1)
		}
		p, f, stencil := m.stencil(options, pair)
		box, x, edges := m.box, m.x, m.box.Edges()
		first, end := p.Share()
		eps, span := 1e-14, 100+max(edges[0], edges[1], edges[2])
		blur := 4e-15 * (span + floats.Norm(box.Tilt[:], 1)*floats.Sum(edges[:])/floats.Min(edges[:]))
		rounding := 2.5 * blur
		if stencil.Precision() == lattice.Mixed {
			eps, blur = 2e-6, 2e-7*(span-99)
		}
		for round, step := range []float64{0, 0.02, 0.02, 0.05, 0.3 * edges[0]} {
			old := slices.Clone(x)
			for i := range x {
				x[i] = plus(x[i], step, [3]float64{2*rng.Float64() - 1, 2*rng.Float64() - 1, 2*rng.Float64() - 1})
			}
			m.confine()
			f.Fill(func(i int, value []float64) { *(*[3]float64)(value) = plus(x[i], -1, old[i]) })
			p.Position().Set(expr.Add(p.Position(), f))
			if pair.Scale != nil {
				m.scale *= 1 + []float64{0, -0.01, 0.01, -0.05, 0.1}[round]
				pair.Scale.Value = m.scale
			}

			builds, want := stencil.Builds(), m.sumDirectly(blur, eps)
			switch round {
			case 1:
				must(0, stencil.Forces(f))
			case 3:
				if got := must(stencil.Virial(f)); !(math.Abs(got-want.sums[1]) <= want.slack) {
					t.Errorf("the virial is %v, want %v ± %g", got, want.sums[1], want.slack)
				}
			default:
				sums := must(stencil.Measure(f))
				if got := append([]float64{sums.Energy, sums.Virial}, sums.Tensor[:]...); !(floats.Distance(got, want.sums[:], math.Inf(1)) <= want.slack) || floats.HasNaN(got) {
					t.Errorf("sums are %v, want %v ± %g", got, want.sums, want.slack)
				}
			}
			if stencil.Builds() == builds {
				kept++
			}
			for a, row := range must(stencil.Histogram(bins, 1)) {
				for b, counts := range row {
					for bin, got := range counts {
						if key := [3]int{min(a, b), max(a, b), bin}; got < want.least[key] || got > want.most[key] {
							t.Errorf("types and bin %v count %g pairs, want %g to %g", key, got, want.least[key], want.most[key])
						}
					}
				}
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
			f.Set(p.Unwrapped())
			f.Read(func(i int, value []float64) { got[i] = [3]float64(value) })
			p.Locate(func(i int, at [3]float64, image [3]int32) {
				rest := plus(at, -1, box.Lo)
				for axis := 2; axis >= 0; axis-- {
					fraction, give := rest[axis]/edges[axis], 0.0
					if box.Tilt != [3]float64{} || box.Open[axis] {
						give = rounding / edges[axis]
					}
					if fraction < -give || fraction > 1+give {
						t.Errorf("particle %d is %g of the way along edge %d", i, fraction, axis)
					}
					rest, at = plus(rest, -fraction, boxEdge(box, axis)), plus(at, float64(image[axis]), boxEdge(box, axis))
				}
				if floats.Distance(at[:], x[i][:], math.Inf(1)) > rounding || floats.Distance(got[i][:], x[i][:], math.Inf(1)) > rounding {
					t.Errorf("particle %d unwraps to %v and %v, want %v", i, at, got[i], x[i])
				}
			})
			if process.Any(t.Failed()) {
				t.Fatalf("seed %d, round %d: %d particles in %v, %s, %v, %+v", seed, round, len(x), box, m.u.name, stencil.Precision(), options)
			}
		}
		p.Close()
	}
	if kept < *boxes {
		t.Errorf("only %d evaluations used an old list", kept)
	}
}

func TestReproducibleStencilsDependOnNoLayout(t *testing.T) {
	for seed := range uint64(*boxes / 4) {
		rng := rand.New(rand.NewPCG(seed, 1))
		m, precision := randomMixture(rng), lattice.Precision(rng.IntN(2))
		var results [2][]float64
		for k := range results {
			scale := expr.NewParam(1)
			p, f, stencil := m.stencil(lattice.Options{Reproducible: true, Decomposition: ranksFor(rng, m.box)}, lattice.PairOptions{Precision: precision, Scale: scale})
			step := expr.NewValue(expr.Vector(3))
			for axis, open := range m.box.Open {
				step.Data[axis] = map[bool]float64{false: 0.013}[open]
			}
			move := p.Prepare(p.Move(step))
			for range 8 {
				move.Run()
				scale.Value *= 0.995
				if k == 1 { // another stencil wraps the particles, and ends the list's life
					must(must(p.NewPairStencil(expr.Const(0), expr.NewSymbol("r", expr.Real), lattice.PairOptions{Cutoff: 1})).Histogram(1, 1))
				}
				sums, forces := must(stencil.Measure(f)), make([]float64, 3*len(m.x))
				f.Read(func(i int, value []float64) { copy(forces[3*i:], value) })
				results[k] = slices.Concat(results[k], []float64{sums.Energy, sums.Virial, must(stencil.Virial(f)) - sums.Virial}, sums.Tensor[:], forces)
			}
			p.Close()
		}
		if process.Any(!floats.Same(results[0], results[1])) {
			t.Fatalf("seed %d: the layouts differ for %d particles in %v, %s, %v", seed, len(m.x), m.box, m.u.name, precision)
		}
	}
}

// Two particles close in from just outside the list, on different ranks.
func TestListIsRebuiltBeforeAPairIsMissed(t *testing.T) {
	box := lattice.Box{Hi: [3]float64{10, 10, 10}}
	p := must(lattice.NewParticles(box, [][3]float64{{4.249, 5, 5}, {5.751, 5, 5}}, nil, lattice.Options{Decomposition: comms.Cartesian{2, 1, 1}}))
	defer p.Close()
	r, f := expr.NewSymbol("r", expr.Real), must(p.NewField(expr.Vector(3)))
	stencil := must(p.NewPairStencil(expr.Pow(r, -2), r, lattice.PairOptions{Cutoff: 1, Skin: 0.2}))
	for distance := 1.502; distance > 0.9; distance -= 0.003 {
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
