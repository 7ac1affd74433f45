package qcd

import (
	"math"
	"testing"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/qcdtest"
	"github.com/weft-hpc/weft/lattice"
)

func TestDepthsHaveTheirDensity(t *testing.T) {
	g := qcdtest.Grid(t, lattice.Options{}, 1<<16)
	alpha, r := expr.NewParam(0), g.NewRandom(1).Uniform(expr.Vector(4))
	d, accepted := drawDepth(alpha.Tensor(), expr.Component(r, 0), expr.Component(r, 1), expr.Component(r, 2), expr.Component(r, 3))
	var sums expr.Value
	draw := g.Prepare(lattice.SumInto(&sums, expr.Where(accepted, expr.VectorOf(expr.Const(1), d, expr.Mul(d, d)), expr.Const(0))))
	for _, alpha.Value = range []float64{0, 1e-300, 9e-6, 2e-5, 0.4, 1.68, 1.7, 14, 2000} {
		var moments [5]float64 // by the trapezoid rule in the angle, in which all is periodic
		for i := range 2000 {
			sin, cos := math.Sincos(math.Pi * float64(i) / 2000)
			for n := range moments {
				moments[n] += math.Pow(1-cos, float64(n)) * sin * sin * math.Exp(-alpha.Value*(1-cos))
			}
		}
		draw.Run()
		count := sums.Data[0]
		for n := 1; n <= 2; n++ {
			got, want := sums.Data[n]/count, moments[n]/moments[0]
			if !(math.Abs(got-want) < 4*math.Sqrt((moments[2*n]/moments[0]-want*want)/count)) || count < 0.7*float64(g.Volume()) {
				t.Errorf("alpha %v: moment %d of %v draws is %v, want %v", alpha.Value, n, count, got, want)
			}
		}
	}
}

// With fixed staples s G, the mean of Re tr U G† is an integral over the two angles
// of Weyl's formula.
func TestOneLinkHasItsIntegral(t *testing.T) {
	g := qcdtest.Grid(t, lattice.Options{}, 1<<13)
	rng, beta, size := g.NewRandom(1), expr.NewParam(3), expr.NewParam(0)
	link, staples := lattice.Must(g.NewField(expr.ColourMatrix)), lattice.Must(g.NewField(expr.ColourMatrix))
	staples.Set(RandomSU3(rng))
	update := g.Prepare(lattice.Assign(link, inSubgroups(link, expr.Mul(size, staples), thermalMove(beta, rng))))
	for _, size.Value = range []float64{0, 0.3, 1.2, 8} {
		var moments [3]float64
		for i := range 64 * 64 {
			a, b := math.Pi*float64(i/64)/32, math.Pi*float64(i%64)/32
			trace, haar := math.Cos(a)+math.Cos(b)+math.Cos(a+b), math.Sin((a-b)/2)*math.Sin(a+b/2)*math.Sin(b+a/2)
			for n := range moments {
				moments[n] += math.Pow(trace, float64(n)) * haar * haar * math.Exp(size.Value*trace)
			}
		}
		link.Set(staples)
		for range 12 {
			update.Run()
		}
		got, want := real(lattice.Inner(staples, link))/float64(g.Volume()), moments[1]/moments[0]
		if !(math.Abs(got-want) < 4*math.Sqrt((moments[2]/moments[0]-want*want)/float64(g.Volume()))) {
			t.Errorf("staples of size %v: the mean trace is %v, want %v", size.Value, got, want)
		}
	}
}

func TestNeighboursAreInDifferentSets(t *testing.T) {
	g := qcdtest.Grid(t, lattice.Options{}, 3, 2, 7, 6)
	for axis := range directions {
		if same := lattice.Sum(expr.Equal(threeSets(g), expr.Shift(threeSets(g), axis, 1))).Real(); same != 0 {
			t.Errorf("%v sites are in the set of their neighbour on axis %d", same, axis)
		}
	}
}
