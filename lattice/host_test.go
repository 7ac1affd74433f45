package lattice_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

func TestSitesAndSlicesAgree(t *testing.T) {
	extents, shape := []int{3, 5, 7}, expr.Complex.Vector(expr.Plain, 2)
	onLayouts(t, extents, func(t *testing.T, g *lattice.Grid) {
		for i, sites := range []lattice.Parity{lattice.Both, lattice.Both, lattice.Even, lattice.Odd} {
			u, want := wholeField(g, 1, shape, sites, bothPrecisions[i%2], lattice.Fixed(0))
			set, filled := must(u.Like()), must(u.Like())
			var order, visited []point
			for n, p := range points(extents) {
				if p.in(sites) {
					sameNumbers(t, p, u.At(p[:3]...).Data, want[4*n:][:4])
					set.SetAt(expr.NewValue(shape, want[4*n:][:4]...), p[:3]...)
					order = append(order, p)
				}
			}
			filled.Fill(func(site []int, value []float64) {
				sameNumbers(t, "a fresh value", value, make([]float64, 4))
				visited = append(visited, point{site[0], site[1], site[2]})
				copy(value, want[4*((site[0]*5+site[1])*7+site[2]):])
				clear(site)
			})
			sameNumbers(t, "the sites of Fill", visited, order)
			fieldHolds(t, "SetAt", set, want)
			fieldHolds(t, "Fill", filled, want)

			pairs := form{complex: true}.numbers(want)
			narrow := tabulate(len(pairs), func(i int) complex64 { return complex64(pairs[i]) })
			sameNumbers(t, "complex128", lattice.ToSlice[complex128](u), pairs)
			sameNumbers(t, "complex64", lattice.ToSlice[complex64](u), narrow)
			sameNumbers(t, "float32", lattice.ToSlice[float32](u), tabulate(len(want), func(i int) float32 { return float32(want[i]) }))
			u.Set(expr.Const(0))
			lattice.FromSlice(u, narrow)
			fieldHolds(t, "from complex64", u, want)
		}
	})
}

// Fill works in pieces, which here end in the middle of a row.
func TestFillOfALargeField(t *testing.T) {
	g := openGrid(t, lattice.Options{Threads: 4, Decomposition: comms.Cartesian{1, 2}}, 301, 299)
	for _, sites := range []lattice.Parity{lattice.Both, lattice.Odd} {
		u := must(g.NewField(expr.Vector(25), sites, lattice.Single, lattice.Fixed(0)))
		u.Fill(func(site []int, value []float64) { value[24] = float64(1000*site[0] + site[1]) })
		want := expr.Add(expr.Scale(1000, g.Coordinate(0)), g.Coordinate(1))
		if wrong := lattice.Sum(expr.NotEqual(expr.Component(u, 24), want)).Real(); wrong != 0 {
			t.Errorf("%v of %v sites are wrong", wrong, sites)
		}
	}
}

// The rows are long enough for whole tiles and end within one. The emulated grid checks
// that no kernel leaves its buffers.
func TestSlicesOfLongRowsAndLargeSites(t *testing.T) {
	extents := []int{32, 11}
	check := func(t *testing.T, g *lattice.Grid) {
		for i, n := range []int{1, 3, 11, 300} {
			for _, precision := range bothPrecisions {
				u, want := wholeField(g, uint64(i), expr.Vector(n), precision)
				narrow, v := lattice.ToSlice[float32](u), must(u.Like())
				lattice.FromSlice(v, narrow)
				for at, p := range points(extents) {
					sameNumbers(t, p, u.At(p[:2]...).Data, want[at*n:][:n])
				}
				sameNumbers(t, "float32", narrow, tabulate(len(want), func(i int) float32 { return float32(want[i]) }))
				fieldHolds(t, "from float32", v, want)
			}
		}
	}
	onLayouts(t, extents, check)
	check(t, openGrid(t, lattice.Options{Emulate: true}, extents...))
}

func TestGonumMatrices(t *testing.T) {
	g := openGrid(t, lattice.Options{}, 3, 4)
	u, z := must(g.NewField(expr.Real)), must(g.NewField(expr.Complex))
	// Neither a view nor a transpose has its numbers in row-major order.
	a := mat.NewDense(5, 5, tabulate(25, func(i int) float64 { return float64(i) }))
	for _, m := range []mat.Matrix{a.Slice(1, 4, 0, 4), a.Slice(0, 4, 1, 4).T()} {
		if u.SetDense(m); !mat.Equal(u.Dense(), m) || u.At(2, 1).Real() != m.At(2, 1) {
			t.Errorf("the field is %v, want %v", mat.Formatted(u.Dense()), mat.Formatted(m))
		}
	}
	c := mat.NewCDense(4, 3, tabulate(12, func(i int) complex128 { return complex(float64(i), 1) })).H()
	if z.SetCDense(c); !mat.CEqual(z.CDense(), c) || z.At(2, 1).Complex() != c.At(2, 1) {
		t.Errorf("the complex field is %v", lattice.ToSlice[complex128](z))
	}
	v, values := wholeField(g, 1, expr.Vector(2))
	if m := v.Dense(); !slices.Equal(m.RawRowView(1), values[8:16]) {
		t.Errorf("row 1 of a vector field is %v, want %v", m.RawRowView(1), values[8:16])
	}
}

func BenchmarkHostCopy(b *testing.B) {
	for _, c := range []struct {
		shape   expr.Shape
		extents []int
	}{{expr.Real, []int{128, 128, 128}}, {expr.Complex, []int{1024, 1024}}, {expr.LorentzColourMatrix, []int{16, 16, 16, 16}}} {
		g := must(lattice.NewWith(c.extents, lattice.Options{Threads: 1}))
		u := must(g.NewField(c.shape))
		values := lattice.ToSlice[float64](u)
		b.Run(c.shape.String(), func(b *testing.B) {
			b.SetBytes(int64(8 * len(values)))
			for b.Loop() {
				lattice.FromSlice(u, values)
			}
		})
		g.Close()
	}
}

func TestRegionsAreBoxesOfTheWholeSlice(t *testing.T) {
	extents := []int{8, 5, 12}
	onLayouts(t, extents, func(t *testing.T, g *lattice.Grid) {
		for i, r := range []lattice.Region{
			{Corner: []int{0, 0, 0}, Extents: extents, ColumnMajor: true},
			{Corner: []int{0, 0, 7}, Extents: []int{8, 5, 1}, ColumnMajor: true},
			{Corner: []int{1, 2, 3}, Extents: []int{6, 2, 8}},
			{Corner: []int{3, 1, 2}, Extents: []int{5, 4, 9}, ColumnMajor: true},
			{Corner: []int{8, 0, 0}, Extents: []int{0, 5, 12}},
		} {
			for n, sites := range []lattice.Parity{lattice.Odd, lattice.Both, lattice.Even, lattice.Both} {
				n = 1 + n*n*n
				u, all := wholeField(g, 1, expr.Vector(n), sites, bothPrecisions[i%2], lattice.Fixed(0))
				v, mixed := wholeField(g, 2, expr.Vector(n), sites, bothPrecisions[i%2], lattice.Fixed(0))
				want := make([]float64, n*r.Extents[0]*r.Extents[1]*r.Extents[2])
				for at, p := range points(r.Extents) {
					if len(want) == 0 {
						break
					}
					if r.ColumnMajor {
						at = p[0] + r.Extents[0]*(p[1]+r.Extents[1]*p[2])
					}
					site := ((p[0]+r.Corner[0])*5+p[1]+r.Corner[1])*12 + p[2] + r.Corner[2]
					copy(want[at*n:], all[site*n:][:n])
					copy(mixed[site*n:], all[site*n:][:n])
				}
				got := slices.Repeat([]float64{0.5}, len(want))
				lattice.ToRegion(got, u, r)
				sameNumbers(t, r, got, want)
				lattice.FromRegion(v, r, want)
				fieldHolds(t, r, v, mixed)
			}
		}
	})
}

func TestRegionsMustFit(t *testing.T) {
	u := must(openGrid(t, lattice.Options{}, 3, 4).NewField(expr.Real))
	for _, r := range []lattice.Region{{}, {Corner: []int{2, 0}, Extents: []int{2, 2}}, {Corner: []int{-1, 0}, Extents: []int{2, 2}},
		{Corner: []int{2, 2}, Extents: []int{-2, -2}}, {Corner: []int{0, 0}, Extents: []int{2, 3}}} {
		func() {
			defer func() {
				if _, ok := recover().(lattice.UsageError); !ok {
					t.Errorf("%v takes four values", r)
				}
			}()
			lattice.FromRegion(u, r, make([]float64, 4))
		}()
	}
}
