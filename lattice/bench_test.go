package lattice_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// BenchmarkOverhead times what a call costs beyond its kernel, on a tiny grid.
func BenchmarkOverhead(b *testing.B) {
	g := lattice.Must(lattice.New([]int{4, 4}))
	defer g.Close()
	u, v, dt := lattice.Must(g.NewField(expr.Real)), lattice.Must(g.NewField(expr.Real)), expr.NewParam(0.1)
	step := func() expr.Expr { return expr.Add(u, expr.Mul(dt, expr.Laplacian(u))) }
	var norm float64
	prepared := g.Prepare(lattice.Assign(v, step()), lattice.SumInto(&norm, expr.Norm2(v)))
	q1, q2 := lattice.Must(g.NewField(expr.SpinColourMatrix)), lattice.Must(g.NewField(expr.SpinColourMatrix))
	pairs := 0
	measure(b, 1, []timed{
		{"prepared", prepared.Run},
		{"Set", func() { v.Set(step()) }},
		{"Norm2", func() { lattice.Norm2(u) }},
		{"compile meson", func() { // each pair of gammas is a new program
			names := expr.Names{"g5": expr.Gamma5, "gSnk": expr.Gamma(pairs % 32), "gSrc": expr.Gamma(pairs / 32 % 16), "q1": q1, "q2": q2}
			lattice.SliceSum(expr.MustParse("tr(g5*gSnk*q1*adj(gSrc)*g5*adj(q2))", names), 1)
			pairs++
		}},
	})
}

// BenchmarkFeatures times each kind of operation on a million sites or two.
func BenchmarkFeatures(b *testing.B) {
	for _, extents := range [][]int{{128, 128, 128}, {101, 97, 103}} {
		b.Run(fmt.Sprint(extents), func(b *testing.B) {
			g := lattice.Must(lattice.New(extents))
			defer g.Close()
			u, z, rng := lattice.Must(g.NewField(expr.Real)), lattice.Must(g.NewField(expr.Complex)), g.NewRandom(1)
			v, single := lattice.Must(u.Like()), lattice.Must(u.Like(lattice.Single))
			walled, mirrored := lattice.Must(u.Like(lattice.Fixed(0))), lattice.Must(u.Like(lattice.ZeroGradient))
			u.Set(rng.Uniform(expr.Real))
			values, path := lattice.ToSlice[float64](u), filepath.Join(b.TempDir(), "u.h5")
			set := func(f lattice.Assignable, e expr.Expr) func() { return g.Prepare(lattice.Assign(f, e)).Run }
			check := func(f func() error) func() { return func() { lattice.Must(0, f()) } }
			measure(b, g.Volume(), []timed{
				{"periodic", set(v, expr.Laplacian(u))},
				{"fixed", set(v, expr.Laplacian(walled))},
				{"zero gradient", set(v, expr.Laplacian(mirrored))},
				{"one colour", set(walled.On(lattice.Even), expr.Neighbours(walled))},
				{"far shift", set(v, expr.At(u, 37, -50, 41))},
				{"convert", set(single, u)},
				{"exp", set(v, expr.Exp(u))},
				{"sin", set(v, expr.Sin(u))},
				{"uniform", set(v, rng.Uniform(expr.Real))},
				{"gaussian", set(v, rng.Gaussian(expr.Real))},
				{"Sum", func() { lattice.Sum(u) }},
				{"SliceSum", func() { lattice.SliceSum(u, 2) }},
				{"ToSlice", func() { lattice.ToSlice[float64](u) }},
				{"FromSlice", func() { lattice.FromSlice(v, values) }},
				{"Fill", func() { v.Fill(func(site []int, value []float64) { value[0] = float64(site[0]) }) }},
				{"FFT", check(func() error { return z.FFT() })},
				{"Save", check(func() error { return u.Save(path) })},
				{"Load", check(func() error { return v.Load(path) })},
			})
		})
	}
}

type timed struct {
	name string
	run  func()
}

func measure(b *testing.B, sites int, list []timed) {
	for _, c := range list {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				c.run()
			}
			if sites > 1 {
				b.ReportMetric(1e-6*float64(sites*b.N)/b.Elapsed().Seconds(), "Msites/s")
			}
		})
	}
}
