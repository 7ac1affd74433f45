package qcd

import (
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/expr"
)

// Interpolator is the operator ε_abc (A q0_c) (q1_aᵀ B q2_b) at one end of a
// baryon. The numbers are the places of its three quarks.
type Interpolator struct{ A, B expr.Gamma }

// BaryonChannel says which baryon two-point function to compute, in the terms of
// Hadrons' MContraction::Baryon. docs/gauge.md has the formula.
type BaryonChannel struct {
	// Quarks has a letter for the flavour of each propagator, such as "udu". It is
	// also the order of the flavours at the sink.
	Quarks string
	// Shuffle is the propagator, from 1 to 3, in each place at the source. The zero
	// value stands for {1, 2, 3}.
	Shuffle [3]int
	// Source and Sink are Hadrons' left and right. Neither is conjugated.
	Source, Sink Interpolator
}

// BaryonParity chooses the projector (1 ± γt)/2.
type BaryonParity int8

// The parities.
const (
	PositiveParity BaryonParity = 1
	NegativeParity BaryonParity = -1
)

// Check returns an error unless p is one of the two parities.
func (p BaryonParity) Check() error {
	if p != PositiveParity && p != NegativeParity {
		return fmt.Errorf("the parity of a traced baryon is 1 or -1, not %d", p)
	}
	return nil
}

// Check returns what is wrong with the channel, if anything.
func (c BaryonChannel) Check() error {
	if len(c.Quarks) != 3 {
		return fmt.Errorf("a baryon has three flavour letters, not %q", c.Quarks)
	}
	if !slices.Contains(permutations, c.order()) {
		return fmt.Errorf("the shuffle %v is no permutation of 1, 2 and 3", c.Shuffle)
	}
	return nil
}

var permutations = [][3]int{{0, 1, 2}, {1, 2, 0}, {2, 0, 1}, {0, 2, 1}, {2, 1, 0}, {1, 0, 2}}

// order is Shuffle, counted from 0.
func (c BaryonChannel) order() [3]int {
	if c.Shuffle == [3]int{} {
		return permutations[0]
	}
	return [3]int{c.Shuffle[0] - 1, c.Shuffle[1] - 1, c.Shuffle[2] - 1}
}

// contractions returns Wick's: the ways to take each place at the source to one
// of the same flavour at the sink.
func (c BaryonChannel) contractions() [][3]int {
	return slices.DeleteFunc(slices.Clone(permutations), func(to [3]int) bool {
		for k, quark := range c.order() {
			if c.Quarks[quark] != c.Quarks[to[k]] {
				return true
			}
		}
		return false
	})
}

// Baryon returns the [BaryonMatrix], projected on a parity and traced.
func Baryon(q [3]expr.Expr, c BaryonChannel, parity BaryonParity, phase expr.Expr) ([]complex128, error) {
	if err := parity.Check(); err != nil {
		return nil, err
	}
	matrices, err := BaryonMatrix(q, c, phase)
	if err != nil {
		return nil, err
	}
	return parity.Trace(matrices), nil
}

// Trace returns tr M (1 ± γt)/2 for each spin matrix M.
func (p BaryonParity) Trace(matrices []expr.Value) []complex128 {
	projector := expr.Scale(0.5, expr.Add(expr.Identity, expr.Scale(float64(p), expr.GammaT)))
	traces := make([]complex128, len(matrices))
	for t, m := range matrices {
		traces[t] = expr.Eval(expr.Trace(expr.Mul(m, projector))).Complex()
	}
	return traces
}

// BaryonMatrix returns the two-point function as a spin matrix for each time, with
// all three quarks at one site of the sink. The phase is as for [Sink].
func BaryonMatrix(q [3]expr.Expr, c BaryonChannel, phase expr.Expr) ([]expr.Value, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	order := c.order()
	return Sink(c.contract([3]expr.Expr{q[order[0]], q[order[1]], q[order[2]]}, c.contractions()...), phase), nil
}

// SunkBaryonMatrix is [BaryonMatrix] for quarks that are each summed over space
// on their own. sunk[i][j] is what the [Sink] of place j makes of propagator i.
// It is read only where Quarks[i] equals Quarks[j].
func SunkBaryonMatrix(sunk [3][3][]expr.Value, c BaryonChannel) ([]expr.Value, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	matrices := make([]expr.Value, len(sunk[0][0]))
	for i := range 9 {
		if n := len(sunk[i/3][i%3]); c.Quarks[i/3] == c.Quarks[i%3] && n != len(matrices) {
			return nil, fmt.Errorf("propagator %d in sink %d has %d times, and the first has %d", i/3+1, i%3+1, n, len(matrices))
		}
	}
	for t := range matrices {
		var sum expr.Tensor
		for _, to := range c.contractions() {
			var q [3]expr.Expr
			for k, quark := range c.order() {
				q[k] = sunk[quark][to[k]][t]
			}
			sum = expr.Add(sum, c.contract(q, to))
		}
		matrices[t] = expr.Eval(sum)
	}
	return matrices, nil
}

// contract returns the sum of some contractions of the propagators from the three
// places of the source. The sign of a contraction cancels that of putting the
// sink's ε in the source's order, so all share their sums over colour.
func (c BaryonChannel) contract(q [3]expr.Expr, contractions ...[3]int) expr.Tensor {
	mustBePropagators(q[:]...)
	spectator, first := expr.Mul(q[0], c.Source.A), expr.Mul(q[1], c.Source.B)
	var diquark [spins][spins]expr.Tensor // by the spins of q[1] and q[2] at the sink
	for i := range spins * spins {
		d := &diquark[i/spins][i%spins]
		for s := range spins {
			*d = expr.Add(*d, doubleCross(spinBlock(first, i/spins, s), spinBlock(q[2], i%spins, s)))
		}
	}
	// The spectator is shared as well: sum[row][s] is what multiplies its spin s.
	var sum [spins][spins]expr.Tensor
	as, bs := spinEntries(c.Sink.A), spinEntries(c.Sink.B)
	for _, to := range contractions {
		for _, a := range as {
			for _, b := range bs {
				spin := [3]int{a.column, b.row, b.column} // by place at the sink
				s := &sum[a.row][spin[to[0]]]
				*s = expr.Add(*s, expr.Mul(expr.ComplexConst(a.value*b.value), diquark[spin[to[1]]][spin[to[2]]]))
			}
		}
	}
	var matrix [spins * spins]expr.Tensor
	for i := range matrix {
		for s, factor := range sum[i/spins] {
			matrix[i] = expr.Add(matrix[i], expr.Dot(spinBlock(spectator, s, i%spins), expr.Convert(factor, expr.ColourMatrix)))
		}
	}
	return expr.Assemble(expr.SpinMatrix, func(i int) expr.Expr { return expr.Component(matrix[i/2], i%2) })
}

// doubleCross returns the colour matrix ε_ijk ε_lmn x_jm y_kn.
func doubleCross(x, y expr.Expr) expr.Tensor {
	var rows [colours]expr.Tensor
	for i := range rows {
		j, k := (i+1)%colours, (i+2)%colours
		rows[i] = expr.Sub(cross(colourRow(x, j), colourRow(y, k)), cross(colourRow(x, k), colourRow(y, j)))
	}
	return fromRows(rows[:]...)
}
