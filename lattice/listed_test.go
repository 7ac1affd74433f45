package lattice_test

import (
	"testing"

	"github.com/klauspost/cpuid/v2"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/simd"
)

// Stencils on large sites work through a list, and those that treat the copies of a
// batch alike become loops. Trees that grow freely are seldom either.
func TestStencilsOnLargeSitesAgreeWithPlainGo(t *testing.T) {
	runTrials(t, *statements/10, func(c *trial) int {
		c.root, c.longest, c.depth = c.hops, 40, 1
		return oneOf(c.Rand, 4, 20, 60, 60, 200, 200, 700)
	}, (*trial).addHops)
}

func (c *trial) addHops() {
	f, sites := c.real.as(true).with(int(expr.Colour), 1), oneOf(c.Rand, lattice.Both, lattice.Both, lattice.Even, lattice.Odd)
	if len(c.lines) == 0 {
		c.real.n[expr.Batch] = oneOf(c.Rand, 1, 2, 2, 3, 4, 5)
		f.n = c.real.n
	}
	f = oneOf(c.Rand, f.with(int(expr.Batch), 1), f.with(int(expr.Batch), 1), f.with(int(expr.Batch), 1).as(false), f.with(int(expr.Spin), 1))
	if len(c.lines) > 0 && c.IntN(4) > 0 {
		f = c.models[0].form
	}
	if c.IntN(5) > 0 {
		c.addAssignment(f, sites)
	} else {
		c.addReduction(f, sites)
	}
}

// hops returns a sum of neighbours, some of them times a link from either end.
func (c *trial) hops(w wish) tree {
	if w.form == c.real { // of a minimum or a maximum
		x := c.hops(wish{c.real.as(true).with(int(expr.Spin), 1).with(int(expr.Colour), 1), 0, w.sites})
		return x.conjugated(x).dotted(nil, x).toReal("re", expr.Norm2(x), func(_ ulp, a ball) ball { return a.re() })
	}
	link := w.form.scalar().with(int(expr.Colour), 2*min(1, w.form.rank[expr.Colour]))
	sum := c.model(w.form, lattice.Both, false).tree()
	for range min(6, 1+36/w.form.shape().Size()+c.IntN(3)) {
		by := c.offset()
		if c.coin() {
			by = point{}
			by[c.IntN(len(c.extents))] = oneOf(c.Rand, 1, -1)
		}
		there := wish{w.form, c.IntN(6) / 5 * w.depth, w.sites}.moved(by)
		x := c.grow(there)
		if c.IntN(4) == 0 {
			x = c.operand(there, link).times(x)
		}
		if x = x.shifted(expr.At(x, by[:len(c.extents)]...), by); c.IntN(4) == 0 {
			x = c.grow(wish{link, 0, w.sites}).times(x)
		}
		sum = sum.zipped("add", expr.Add(sum, x), x, ulp.add)
	}
	return sum
}

// Kernels prefetch only if their fields are several times the private cache. The
// emulator would refuse to read beyond the end of a list.
func TestPrefetchingChangesNoResult(t *testing.T) {
	for i, c := range []struct {
		shape     expr.Shape
		precision lattice.Precision
		options   lattice.Options
	}{
		{expr.SpinColourVector, lattice.Single, lattice.Options{Decomposition: comms.Cartesian{1, 3, 1}}},
		{expr.ColourVector.Vector(expr.Batch, 5), lattice.Double, lattice.Options{Decomposition: comms.Cartesian{2, 1, 1}}},
		{expr.ColourVector.Vector(expr.Batch, 3), lattice.Double, lattice.Options{Target: simd.Targets()[0], Emulate: true}},
		{expr.Vector(2).Vector(expr.Batch, 2), lattice.Double, lattice.Options{}}, // rolled, but not listed
		{expr.Vector(5), lattice.Double, lattice.Options{}},
	} {
		n, bytes := c.shape.Size(), map[lattice.Precision]int{lattice.Single: 4, lattice.Double: 8}[c.precision]
		extents := []int{2 + 2*max(cpuid.CPU.Cache.L2, 256<<10)/(n*bytes*14*19), 14, 19}
		g := openGrid(t, c.options, extents...)
		x, values := wholeField(g, uint64(i), c.shape, c.precision)
		weight, weights := wholeField(g, 9, expr.Real, c.precision)
		sum, want := expr.Const(0), make([]float64, len(values))
		for _, by := range []point{{1, 0, 0}, {0, -1, 0}, {0, 0, 1}, {-2, 3, -1}} {
			if sum.Shape() == expr.Real {
				sum = expr.Convert(sum, c.shape)
			}
			sum = expr.Add(sum, expr.Mul(weight, expr.At(x, by[:3]...)))
			for number, p := range points(extents) {
				from := 0
				for axis, extent := range extents {
					from = from*extent + (p[axis]+by[axis]+2*extent)%extent
				}
				for j := range n {
					want[number*n+j] += weights[number] * values[from*n+j]
				}
			}
		}
		x.Set(sum)
		fieldHolds(t, c.shape, x, want)
	}
}
