package qcd

import (
	"fmt"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

const spins = 4

// spinEntry is an element of a spin matrix.
type spinEntry struct {
	row, column int
	value       complex128
}

// spinEntries returns the elements of a constant spin matrix that are not zero.
func spinEntries(m expr.Expr) (entries []spinEntry) {
	v := expr.Eval(m)
	for i := range spins * spins {
		if z := v.Complex(i/spins, i%spins); z != 0 {
			entries = append(entries, spinEntry{i / spins, i % spins, z})
		}
	}
	return entries
}

// spinBlock returns one colour matrix of a propagator.
func spinBlock(q expr.Expr, row, column int) expr.Tensor { return expr.Peek(q, expr.Spin, row, column) }

// Sink returns, for each time, the sum over space of a value times a phase. The
// phase is any number at each site, such as a [Phase]; nil stands for 1.
func Sink(value, phase expr.Expr) []expr.Value {
	if phase != nil {
		if shape := phase.Tensor().Shape(); !shape.IsScalar() {
			panic(expr.ShapeError(fmt.Sprintf("a sink's phase is a number, not a %v", shape)))
		}
		value = expr.Mul(phase, value)
	}
	return lattice.SliceSum(value, timeAxis)
}

func mustBePropagators(all ...expr.Expr) {
	for _, q := range all {
		if shape := q.Tensor().Shape(); shape != expr.SpinColourMatrix {
			panic(expr.ShapeError(fmt.Sprintf("a propagator is a %v, not a %v", expr.SpinColourMatrix, shape)))
		}
	}
}
