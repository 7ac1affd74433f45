package bench

import (
	"cmp"
	"context"
	"math"
	"math/cmplx"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/simd"
)

// ramp returns the field that counts 1, 2, ... n along the last axis.
func ramp(g *lattice.Grid, p Precision) (f *lattice.Field, n float64, err error) {
	axis := g.Dimensions() - 1
	if f, err = g.NewField(expr.Real, p.field()); err == nil {
		f.Set(expr.Add(g.Coordinate(axis), expr.Const(1)))
	}
	return f, float64(g.Extents()[axis]), err
}

func sum(_ context.Context, g *lattice.Grid, p Precision) (trial, error) {
	f, n, err := ramp(g, p)
	if err != nil {
		return trial{}, err
	}
	var total float64
	t := started(g, lattice.SumInto(&total, expr.Norm2(f)))
	return t, p.near("the mean square", total/float64(g.Volume()), (n+1)*(2*n+1)/6)
}

func sliceSum(_ context.Context, g *lattice.Grid, p Precision) (trial, error) {
	f, n, err := ramp(g, p)
	if err != nil {
		return trial{}, err
	}
	var sums []expr.Value
	t := started(g, lattice.SliceSumInto(&sums, f, g.Dimensions()-1))
	for x := 0; x < int(n) && err == nil; x++ {
		err = p.near("the mean of a slice", sums[x].Real()*n/float64(g.Volume()), float64(x+1))
	}
	return t, err
}

// random returns the case that draws a real field, whose first two moments are given.
func random(draw func(*lattice.Random, expr.Shape) expr.Tensor, mean, square float64) prepareFunc {
	return func(_ context.Context, g *lattice.Grid, p Precision) (trial, error) {
		f, err := g.NewField(expr.Real, p.field())
		if err != nil {
			return trial{}, err
		}
		t, sites := started(g, lattice.Assign(f, draw(g.NewRandom(1), expr.Real))), float64(g.Volume())
		tolerance := 8 * math.Sqrt((square-mean*mean)/sites)
		return t, cmp.Or(within("the mean", lattice.Sum(f).Real()/sites, mean, tolerance), within("the mean square", lattice.Norm2(f)/sites, square, tolerance))
	}
}

// fourier checks the transform of a point at the last site. It times transforms there
// and back, which keep the numbers finite.
func fourier(_ context.Context, g *lattice.Grid, p Precision) (trial, error) {
	f, err := g.NewField(expr.Complex, p.field())
	if err != nil {
		return trial{}, err
	}
	point, momentum, turns := lastSite(g), make([]int, g.Dimensions()), 0.0
	for axis, n := range g.Extents() {
		momentum[axis] = n / 3
		turns += float64(momentum[axis]) / float64(n)
	}
	f.SetAt(expr.Const(1), point...)
	if err := f.FFT(); err != nil {
		return trial{}, err
	}
	off := cmplx.Abs(f.At(momentum...).Complex() - cmplx.Rect(1, 2*math.Pi*turns))
	f.Set(g.NewRandom(1).Uniform(expr.Complex))
	return trial{times: 2, flops: 5 * math.Log2(float64(g.Volume())), run: func() error { return cmp.Or(f.FFT(), f.InverseFFT()) }},
		p.near("the error in a plane wave", off, 0)
}

func lastSite(g *lattice.Grid) []int {
	site := make([]int, g.Dimensions())
	for axis, n := range g.Extents() {
		site[axis] = n - 1
	}
	return site
}

// direction is that of a copy between a field and a slice.
type direction uint8

const (
	toHost direction = iota
	fromHost
)

func hostCopy(d direction) prepareFunc {
	return func(_ context.Context, g *lattice.Grid, p Precision) (trial, error) {
		f, err := noise(g, g.NewRandom(1), expr.Real, p.field())
		if err == nil {
			err = process.Agree(simd.CheckMemory(p.bytes() * float64(g.Volume())))
		}
		switch {
		case err != nil:
			return trial{}, err
		case p == Single:
			return copyAs[float32](f, d)
		}
		return copyAs[float64](f, d)
	}
}

func copyAs[T float32 | float64](f *lattice.Field, d direction) (trial, error) {
	g := f.Grid()
	values, whole := make([]T, g.Volume()), lattice.Region{Corner: make([]int, g.Dimensions()), Extents: g.Extents()}
	for i := range values {
		values[i] = T(2 + i%1000)
	}
	run := [...]func(){toHost: func() { lattice.ToRegion(values, f, whole) }, fromHost: func() { lattice.FromRegion(f, whole, values) }}[d]
	run()
	return trial{run: infallible(run)}, cmp.Or(Double.near("the first number", float64(values[0]), origin(f).Real()),
		Double.near("the last number", float64(values[len(values)-1]), f.At(lastSite(g)...).Real()))
}
