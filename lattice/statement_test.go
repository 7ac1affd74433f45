package lattice_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

func TestFieldMayReadItself(t *testing.T) {
	const n = 37
	onLayouts(t, []int{n}, func(t *testing.T, g *lattice.Grid) {
		for _, precision := range bothPrecisions {
			// The matrix has more components than there are registers.
			m, old := wholeField(g, 1, expr.Matrix(7), precision)
			m.Set(expr.Mul(m, expr.Transpose(m)))
			fieldHolds(t, "in place", m, tabulate(len(old), func(i int) (sum float64) {
				for k := range 7 {
					sum += old[i/7*7+k] * old[i/49*49+i%7*7+k]
				}
				return sum
			}))

			u, old := wholeField(g, 2, expr.Real, precision)
			for by := -n - 2; by <= n+2; by++ {
				lattice.FromSlice(u, old)
				u.Set(expr.Sub(expr.Shift(u, 0, by), expr.Scale(2, u)))
				fieldHolds(t, by, u, tabulate(n, func(x int) float64 { return old[(x+by+2*n)%n] - 2*old[x] }))
			}
		}
	})
}

func TestLinesShareAPassUnlessTheyCannot(t *testing.T) {
	g := openGrid(t, lattice.Options{}, 4, 6)
	u, v := must(g.NewField(expr.Real)), must(g.NewField(expr.Real))
	var x float64
	for name, c := range map[string]struct {
		passes int
		lines  []lattice.Line
	}{
		"nothing":           {0, nil},
		"read after write":  {1, []lattice.Line{lattice.Assign(u, v), lattice.Assign(v, expr.Add(u, u))}},
		"write after shift": {1, []lattice.Line{lattice.Assign(v, expr.Laplacian(u)), lattice.Assign(u, v)}},
		"reductions":        {1, []lattice.Line{lattice.Assign(u, expr.Laplacian(u)), lattice.SumInto(&x, u), lattice.MaxInto(&x, v)}},
		"shift after write": {2, []lattice.Line{lattice.Assign(u, v), lattice.SumInto(&x, expr.Shift(u, 0, 1)), lattice.Assign(v, u)}},
		"two colours":       {2, []lattice.Line{lattice.Assign(u.On(lattice.Even), v), lattice.Assign(u.On(lattice.Odd), v)}},
	} {
		if got := g.Prepare(c.lines...).Passes(); got != c.passes {
			t.Errorf("%s: %d passes, want %d", name, got, c.passes)
		}
	}
}

func TestLinesRunInOrderWithPresentValues(t *testing.T) {
	const n = 23
	onLayouts(t, []int{n}, func(t *testing.T, g *lattice.Grid) {
		u, a := wholeField(g, 1, expr.Real)
		v, b := wholeField(g, 2, expr.Real)
		c := expr.NewParam(0)
		var before, after float64
		st := g.Prepare(
			lattice.SumInto(&before, u),
			lattice.Assign(v, expr.Add(v, expr.Mul(c, expr.Shift(u, 0, 1)))),
			lattice.Assign(u, expr.Sub(v, u)),
			lattice.SumInto(&after, u),
			lattice.Assign(v, expr.Add(expr.Shift(u, 0, -1), expr.Shift(v, 0, 2))))
		// The first values would fold away if they were constants.
		for _, c.Value = range []float64{0, 1, -1, 3} {
			st.Run()
			want := []float64{plainSum(a), 0}
			b = tabulate(n, func(x int) float64 { return b[x] + c.Value*a[(x+1)%n] })
			a = tabulate(n, func(x int) float64 { return b[x] - a[x] })
			b = tabulate(n, func(x int) float64 { return a[(x+n-1)%n] + b[(x+2)%n] })
			want[1] = plainSum(a)
			sameNumbers(t, "the sums", []float64{before, after}, want)
			fieldHolds(t, "u", u, a)
			fieldHolds(t, "v", v, b)
			u.Swap(v)
			a, b = b, a
		}
	})
}

// A red-black sweep on a whole field and on two half fields, on odd extents with
// fixed ends.
func TestRedBlackSweep(t *testing.T) {
	const rows, columns = 7, 11
	onLayouts(t, []int{rows, columns}, func(t *testing.T, g *lattice.Grid) {
		for _, precision := range bothPrecisions {
			ends := lattice.FixedEnds(3, -5)
			u, want := wholeField(g, 1, expr.Real, precision, ends)
			even, odd := must(u.Like(lattice.Even)), must(u.Like(lattice.Odd))
			even.Set(u)
			odd.Set(u)
			at := func(x, y int) float64 {
				switch {
				case x < 0 || y < 0:
					return 3
				case x == rows || y == columns:
					return -5
				}
				return want[x*columns+y]
			}
			for _, colour := range []lattice.Parity{lattice.Even, lattice.Odd} {
				u.On(colour).Set(expr.Sub(expr.Neighbours(u), u))
				for i, p := range points(g.Extents()) {
					if x, y := p[0], p[1]; p.in(colour) {
						want[i] = at(x-1, y) + at(x+1, y) + at(x, y-1) + at(x, y+1) - want[i]
					}
				}
				fieldHolds(t, colour, u, want)
			}
			even.Set(expr.Sub(expr.Neighbours(odd), even))
			odd.Set(expr.Sub(expr.Neighbours(even), odd))
			u.Set(expr.Const(0))
			g.Prepare(lattice.Assign(u.On(lattice.Even), even), lattice.Assign(u.On(lattice.Odd), odd)).Run()
			fieldHolds(t, "half fields", u, want)
		}
	})
}

// A plane of these grids exceeds any private cache, so it is swept in tiles.
func TestStencilOnWidePlanes(t *testing.T) {
	for i, extents := range [][]int{{3, 301, 310}, {2, 43, 45, 50}} {
		options := lattice.Options{Threads: 3, Decomposition: slices.Repeat(comms.Cartesian{1}, len(extents))}
		options.Decomposition[1] += i
		g := openGrid(t, options, extents...)
		const n = 8
		u, old := wholeField(g, 1, expr.Vector(n))
		u.Set(expr.Laplacian(u))
		want := make([]float64, len(old))
		for number, p := range points(extents) {
			stride := g.Volume()
			for axis, extent := range extents {
				stride /= extent
				up, down := number+((p[axis]+1)%extent-p[axis])*stride, number+((p[axis]+extent-1)%extent-p[axis])*stride
				for c := range n {
					want[number*n+c] += old[up*n+c] + old[down*n+c] - 2*old[number*n+c]
				}
			}
		}
		fieldHolds(t, extents, u, want)
	}
}

func TestNamedBoundaries(t *testing.T) {
	g := openGrid(t, lattice.Options{}, 3)
	for _, c := range []struct {
		boundary    lattice.Boundary
		left, right []complex128
	}{
		{lattice.Periodic, []complex128{2, 3, 1}, []complex128{3, 1, 2}},
		{lattice.Antiperiodic, []complex128{-2, -3, 1}, []complex128{3, -1, -2}},
		{lattice.Phase(1i), []complex128{-2i, -3i, 1}, []complex128{3, 1i, 2i}},
		{lattice.ZeroGradient, []complex128{2, 1, 1}, []complex128{3, 3, 2}},
		{lattice.Fixed(7), []complex128{7, 7, 1}, []complex128{3, 7, 7}},
		{lattice.FixedEnds(7, 8), []complex128{7, 7, 1}, []complex128{3, 8, 8}},
	} {
		// The later option wins, and Like keeps it.
		v := must(g.NewField(expr.Complex, lattice.Fixed(99), c.boundary))
		u := must(v.Like())
		lattice.FromSlice(u, []complex128{1, 2, 3})
		for by, want := range map[int][]complex128{-2: c.left, 2: c.right} {
			v.Set(expr.Shift(u, 0, by))
			sameNumbers(t, fmt.Sprint(c.boundary, by), lattice.ToSlice[complex128](v), want)
		}
	}
	u := must(g.NewField(expr.Complex, lattice.Twisted(0.5)))
	u.Set(expr.Const(1))
	u.Set(expr.Shift(u, 0, 3000))
	if got := doubleUlp.exp(ball{500i, 2000 * float64(doubleUlp)}); !got.holds(u.At(1).Complex()) {
		t.Errorf("a thousand twists give %v, want %v", u.At(1), got.z)
	}
}

func TestRunAllocatesNothing(t *testing.T) {
	for _, options := range []lattice.Options{{Threads: 1}, {Threads: 3}, {Threads: 4, Decomposition: comms.Cartesian{2, 1, 1}}} {
		for _, n := range []int{4, 38} {
			g := openGrid(t, options, n, n, n)
			u, v := must(g.NewField(expr.Complex)), must(g.NewField(expr.Real, lattice.Single, lattice.Odd))
			var (
				z     complex128
				most  float64
				total expr.Value
				sums  []expr.Value
			)
			st := g.Prepare(lattice.Assign(u, expr.Mul(expr.Exp(expr.NewParam(-3)), expr.Laplacian(u))),
				lattice.SumInto(&z, u), lattice.SumInto(&total, u), lattice.SliceSumInto(&sums, u, 1),
				lattice.Assign(v, g.NewRandom(1).Uniform(expr.Real)), lattice.MaxInto(&most, v))
			st.Run()
			if allocations := testing.AllocsPerRun(20, st.Run); allocations != 0 {
				t.Errorf("%v: %v allocations a run", g, allocations)
			}
		}
	}
}

// An odd shift reads the other colour, except where a mirror turns it back.
func TestColourMayReadItselfInAMirror(t *testing.T) {
	const rows, columns = 5, 64
	onLayouts(t, []int{rows, columns}, func(t *testing.T, g *lattice.Grid) {
		u, old := wholeField(g, 1, expr.Real, lattice.ZeroGradient)
		u.On(lattice.Even).Set(expr.Shift(u, 0, -3))
		want := slices.Clone(old)
		for i, p := range points(g.Extents()) {
			if p.in(lattice.Even) {
				want[i] = old[max(p[0]-3, 2-p[0])*columns+p[1]]
			}
		}
		fieldHolds(t, "the even sites", u, want)
	})
}
