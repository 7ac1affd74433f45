package lattice_test

import (
	"math"
	"slices"
	"testing"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

func TestRandomFieldsDependOnNoLayout(t *testing.T) {
	extents, shape := []int{6, 10, 4}, expr.Vector(3)
	draw := func(g *lattice.Grid, options ...lattice.FieldOption) (all [][]float64) {
		u, rng := must(g.NewField(shape, options...)), g.NewRandom(7)
		for _, e := range []expr.Expr{rng.Uniform(shape), rng.Z2(shape), rng.Gaussian(shape)} {
			u.Set(e)
			all = append(all, lattice.ToSlice[float64](u))
		}
		return all
	}
	want := draw(openGrid(t, lattice.Options{Threads: 1}, extents...))
	onLayouts(t, extents, func(t *testing.T, g *lattice.Grid) {
		double, single, odd := draw(g), draw(g, lattice.Single), draw(g, lattice.Odd)
		sameNumbers(t, "uniform", double[0], want[0])
		sameNumbers(t, "Z2", double[1], want[1])
		for i, x := range double[2] {
			// Targets differ in whether the logarithm and the sine use fused steps.
			if math.Abs(x-want[2][i]) > 8*float64(doubleUlp)*math.Abs(x) {
				t.Fatalf("Gaussian number %d is %v, want %v", i, x, want[2][i])
			}
		}
		for kind, values := range double {
			sameNumbers(t, "single", single[kind], tabulate(len(values), func(i int) float64 { return float64(float32(values[i])) }))
			for n, p := range points(extents) {
				if p.in(lattice.Even) {
					clear(values[3*n:][:3])
				}
			}
			sameNumbers(t, "odd sites", odd[kind], values)
		}
	})
}

// Each estimate must lie within five of its standard errors.
func TestRandomMomentsAndCorrelations(t *testing.T) {
	g := openGrid(t, lattice.Options{}, 200, 201)
	rng, u := g.NewRandom(3), must(g.NewField(expr.Vector(3)))
	for _, c := range []struct {
		name    string
		value   expr.Expr
		moments [9]float64
	}{
		{"uniform", expr.Sub(expr.Scale(2, rng.Uniform(u.Shape())), expr.NewValue(u.Shape(), 1, 1, 1)), [9]float64{1, 0, 1. / 3, 0, 1. / 5, 0, 1. / 7, 0, 1. / 9}},
		{"Gaussian", rng.Gaussian(u.Shape()), [9]float64{1, 0, 1, 0, 3, 0, 15, 0, 105}},
		{"Z2", rng.Z2(u.Shape()), [9]float64{1, 0, 1, 0, 1, 0, 1, 0, 1}},
	} {
		u.Set(c.value)
		x := lattice.ToSlice[float64](u)
		u.Set(c.value)
		x = append(x, lattice.ToSlice[float64](u)...)
		n := float64(len(x))
		for k := 1; k <= 4; k++ {
			mean := plainSum(tabulate(len(x), func(i int) float64 { return math.Pow(x[i], float64(k)) })) / n
			if math.Abs(mean-c.moments[k]) > 5*math.Sqrt((c.moments[2*k]-c.moments[k]*c.moments[k])/n) {
				t.Errorf("%s: moment %d is %v, want %v", c.name, k, mean, c.moments[k])
			}
		}
		// The next components, the next site on each axis, and the next draw.
		for _, lag := range []int{1, 2, 3, 3 * 201, len(x) / 2} {
			pairs := float64(len(x) - lag)
			if mean := plainSum(tabulate(len(x)-lag, func(i int) float64 { return x[i] * x[i+lag] })) / pairs; math.Abs(mean) > 5*c.moments[2]/math.Sqrt(pairs) {
				t.Errorf("%s: the correlation at lag %d is %v", c.name, lag, mean)
			}
		}
	}
	z := must(g.NewField(expr.Complex))
	z.Set(rng.Z2(expr.Complex))
	if i := slices.IndexFunc(lattice.ToSlice[float64](z), func(x float64) bool { return math.Abs(x) != math.Sqrt(0.5) }); i >= 0 {
		t.Errorf("component %d of complex Z2 noise is not ±1/√2", i)
	}
}

func TestDrawsAreFreshAndCanBeReplayed(t *testing.T) {
	const n = 50
	g := openGrid(t, lattice.Options{}, n)
	u, shifted, other := must(g.NewField(expr.Real)), must(g.NewField(expr.Real)), must(g.NewField(expr.Real))
	rng := g.NewRandom(1)
	noise := rng.Uniform(expr.Real)
	st := g.Prepare(lattice.Assign(u, noise), lattice.Assign(shifted, expr.Shift(noise, 0, 1)), lattice.Assign(other, rng.Uniform(expr.Real)))
	var draws [][]float64
	for range 3 {
		st.Run()
		x := lattice.ToSlice[float64](u)
		fieldHolds(t, "the same expression, shifted", shifted, slices.Concat(x[1:], x[:1]))
		draws = append(draws, x, lattice.ToSlice[float64](other))
	}
	if rng.Draws() != 6 {
		t.Errorf("%d draws, want 6", rng.Draws())
	}
	for i, want := range slices.Backward(draws) {
		replay := g.NewRandom(1)
		replay.SetDraws(uint64(i))
		u.Set(replay.Uniform(expr.Real))
		fieldHolds(t, i, u, want)
	}
	u.Set(g.NewRandom(1 + 1<<63).Uniform(expr.Real))
	all := slices.Sorted(slices.Values(append(slices.Concat(draws...), lattice.ToSlice[float64](u)...)))
	if all[0] < 0 || all[7*n-1] >= 1 || len(slices.Compact(all)) != 7*n {
		t.Error("the numbers of seven draws are not all different and in [0, 1)")
	}
}
