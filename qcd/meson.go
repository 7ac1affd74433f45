package qcd

import (
	"maps"
	"slices"

	"github.com/weft-hpc/weft/expr"
)

// GammaPair is the gamma matrices of a meson's two ends.
type GammaPair struct{ Sink, Source expr.Gamma }

// Meson returns, for each pair and each time, the sum over space of
//
//	phase tr(γ5 Sink q1 Source† γ5 q2†)
//
// in one pass. q1 and q2 are spin-colour matrices, and phase is as for [Sink].
func Meson(q1, q2 expr.Expr, pairs []GammaPair, phase expr.Expr) [][]complex128 {
	mustBePropagators(q1, q2)
	if len(pairs) == 0 {
		return nil
	}
	// A pair is a signed sum of 16 of the 256 inner products of a colour matrix of
	// q2 with one of q1. The pass sums those that some pair needs, each once.
	const blocks = spins * spins
	weights, needed := make([]map[int]complex128, len(pairs)), map[int]bool{}
	lefts, rights := map[expr.Gamma][]spinEntry{}, map[expr.Gamma][]spinEntry{}
	for i, pair := range pairs {
		if lefts[pair.Sink] == nil {
			lefts[pair.Sink] = spinEntries(expr.Gamma5.Times(pair.Sink))
		}
		if rights[pair.Source] == nil {
			rights[pair.Source] = spinEntries(expr.Mul(expr.Adj(pair.Source), expr.Gamma5))
		}
		weights[i] = map[int]complex128{}
		for _, l := range lefts[pair.Sink] {
			for _, r := range rights[pair.Source] {
				product := (l.column*spins+r.row)*blocks + l.row*spins + r.column
				weights[i][product], needed[product] = l.value*r.value, true
			}
		}
	}
	products := slices.Sorted(maps.Keys(needed))
	var one, two [blocks]expr.Tensor
	for i := range blocks {
		one[i], two[i] = spinBlock(q1, i/spins, i%spins), spinBlock(q2, i/spins, i%spins)
	}
	var values []expr.Expr
	for _, product := range products {
		values = append(values, expr.Inner(two[product%blocks], one[product/blocks]))
	}
	sums := Sink(expr.VectorOf(values...), phase)

	correlators := make([][]complex128, len(pairs))
	for i := range pairs {
		correlators[i] = make([]complex128, len(sums))
		for k, product := range products {
			if weight, ok := weights[i][product]; ok {
				for t, sum := range sums {
					correlators[i][t] += weight * sum.Complex(k)
				}
			}
		}
	}
	return correlators
}
