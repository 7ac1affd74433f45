package analysis

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/weft-hpc/weft/md"
)

// RDF is the radial distribution function g(r): the density of pairs at a distance,
// over that of an ideal gas of the same atoms in the whole box. Set Bins and Range.
type RDF struct {
	Bins  int
	Range float64

	Dimensions int
	// Atoms counts those of each type, in the order of [md.Simulation.Census].
	Atoms []float64
	// Pairs sums the counts for two types i >= j and a bin, and Dilution sums 1/V.
	Pairs    [][][]float64
	Dilution float64
}

// Sample adds the present positions.
func (g *RDF) Sample(sim *md.Simulation) error {
	counts, err := sim.PairCounts(g.Bins, g.Range)
	if err != nil {
		return err
	}
	_, g.Atoms = sim.Census()
	g.Dimensions, g.Dilution = sim.Box().Dimensions(), g.Dilution+1/sim.Box().Volume()
	for i, row := range counts {
		if i == len(g.Pairs) {
			g.Pairs = append(g.Pairs, row[:i+1])
			continue
		}
		for j, sum := range g.Pairs[i] {
			floats.Add(sum, row[j])
		}
	}
	return nil
}

// Distances returns the middle of each bin.
func (g *RDF) Distances() []float64 { return middles(g.Bins, 0, g.Range) }

func middles(bins int, from, length float64) []float64 {
	x := make([]float64, bins)
	for i := range x {
		x[i] = from + length*(float64(i)+0.5)/float64(bins)
	}
	return x
}

// Partial returns g(r) between two types, which count from 0 in the order of the
// census. It needs a sample.
func (g *RDF) Partial(i, j int) []float64 {
	pairs := g.Atoms[i] * g.Atoms[j]
	if i == j {
		pairs = (pairs - g.Atoms[i]) / 2
	}
	return g.normalise(g.Pairs[max(i, j)][min(i, j)], pairs)
}

// Total returns g(r) between all atoms, whatever their types.
func (g *RDF) Total() []float64 {
	counts, n := make([]float64, g.Bins), floats.Sum(g.Atoms)
	for _, row := range g.Pairs {
		for _, partial := range row {
			floats.Add(counts, partial)
		}
	}
	return g.normalise(counts, n*(n-1)/2)
}

func (g *RDF) normalise(counts []float64, pairs float64) []float64 {
	d := float64(g.Dimensions)
	ball := func(bins int) float64 {
		return 2 * (d - 1) / d * math.Pi * math.Pow(g.Range*float64(bins)/float64(g.Bins), d)
	}
	values := make([]float64, g.Bins)
	for i, count := range counts {
		values[i] = count / (pairs * g.Dilution * (ball(i+1) - ball(i)))
	}
	return values
}
