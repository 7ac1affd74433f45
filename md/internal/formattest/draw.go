package formattest

import (
	"math"
	"slices"

	"pgregory.net/rapid"

	"github.com/weft-hpc/weft/md/snapshot"
)

func triples[T any](g *rapid.Generator[T]) *rapid.Generator[[3]T] {
	return rapid.Map(rapid.SliceOfN(g, 3, 3), func(s []T) [3]T { return [3]T(s) })
}

// Draw returns any snapshot that a data file can hold.
func Draw(t *rapid.T) *snapshot.Snapshot {
	vector := triples(rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64))
	positive := rapid.Float64Range(math.SmallestNonzeroFloat64, 1e300)
	f := &snapshot.Snapshot{
		Units: rapid.SampledFrom([]string{"", "lj", "metal"}).Draw(t, "units"),
		Lo:    triples(rapid.Float64Range(-1e300, 0)).Draw(t, "lo"),
		Hi:    triples(positive).Draw(t, "hi"),
		Types: rapid.IntRange(1, 4).Draw(t, "types"),
		ID:    rapid.SliceOfNDistinct(rapid.Int64Min(1), 1, 40, rapid.ID).Draw(t, "ids"),
	}
	slices.Sort(f.ID)
	n := len(f.ID)
	has := func(what string) bool { return rapid.Bool().Draw(t, "has "+what) }
	if has("consecutive ids") {
		for i := range f.ID {
			f.ID[i] = int64(i + 1)
		}
	}
	f.Type = rapid.SliceOfN(rapid.Int32Range(1, int32(f.Types)), n, n).Draw(t, "type")
	f.Position = rapid.SliceOfN(vector, n, n).Draw(t, "position")
	if has("tilt") {
		f.Tilt = vector.Draw(t, "tilt")
	}
	if has("names") {
		f.Names = rapid.SliceOfNDistinct(rapid.StringMatching(`[A-Za-z_][A-Za-z0-9+*é]{0,4}`), f.Types, f.Types, rapid.ID).Draw(t, "names")
	}
	f.Open = triples(rapid.Bool()).Draw(t, "open")
	if f.Flat = f.Open[2] && has("flatness"); f.Flat {
		for i := range f.Position {
			f.Position[i][2] = 0
		}
	}
	if has("masses") {
		f.Mass = rapid.SliceOfN(positive, f.Types, f.Types).Draw(t, "mass")
	}
	if has("images") {
		f.Image = rapid.SliceOfN(triples(rapid.Int32()), n, n).Draw(t, "image")
	}
	if has("velocities") {
		f.Velocity = rapid.SliceOfN(vector, n, n).Draw(t, "velocity")
	}
	if has("pairs") {
		f.PairStyle = rapid.SampledFrom([]string{"", "lj/cut", "lj/cut/opt"}).Draw(t, "style")
		unlike := has("unlike pairs")
		for i := 1; i <= f.Types; i++ {
			for j := i; j == i || unlike && j <= f.Types; j++ {
				c := triples(rapid.Float64Range(0, 100)).Draw(t, "coefficients")
				f.Pairs = append(f.Pairs, snapshot.Pair{I: i, J: j, Epsilon: c[0], Sigma: c[1], Cutoff: c[2]})
			}
		}
	}
	return f
}
