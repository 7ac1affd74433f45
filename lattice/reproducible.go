package lattice

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice/internal/cell"
	"github.com/weft-hpc/weft/lattice/internal/mesh"
	"github.com/weft-hpc/weft/simd"
)

// A reproducible sum keeps so many bits below its largest term. Slices get more,
// since a correlator falls by many orders of magnitude.
const (
	sumBits   = 80
	sliceBits = 160
)

// expand returns the plain lines that do what the given ones ask, over so many
// sites or particles.
func (o Options) expand(lines []Line, terms int) []Line {
	var list []Line
	step := 0 // where the lines that are together begin
	for _, l := range flatten(lines) {
		if !l.simultaneous {
			step = len(list)
		}
		if o.Reproducible && l.deliver != nil && l.combiner == mesh.Sum {
			largest, sum := exactSum(l, terms)
			list, l = slices.Insert(list, step, largest), sum
			step++
		}
		list = append(list, l)
	}
	return list
}

// rounded adds and takes off a number so large that x's low bits are lost.
func rounded(x, rounder expr.Expr) expr.Tensor {
	shape := x.Tensor().Shape()
	return expr.Assemble(shape, func(i int) expr.Expr { return expr.Sub(expr.Add(expr.Component(x, i), rounder), rounder) })
}

// exactSum returns two lines in place of a sum, whose result depends on no order
// of addition. The first finds the largest term. The second cuts each term into
// parts, at powers of two set by that, and so narrow that each part's sum is exact.
func exactSum(l Line, terms int) (largest, sum Line) {
	width, kept, n := min(50, 52-bits.Len(uint(terms))), sumBits, l.value.Shape().Size()
	if l.sliced {
		kept = sliceBits
	}
	rounders := make([]expr.Param, min((kept+width-1)/width, expr.MaxSize/n))
	size, parts, rest := expr.Const(0), []expr.Tensor{}, l.value
	for c := range n {
		size = expr.Max(size, expr.Abs(expr.Component(l.value, c)))
	}
	for i := range rounders {
		parts = append(parts, rounded(rest, &rounders[i]))
		rest = expr.Sub(rest, parts[i])
	}

	used := len(rounders)
	largest = Line{value: size, combiner: mesh.Max, wide: true, deliver: func(result []float64) {
		_, exponent := math.Frexp(result[0])
		for i := range rounders {
			rounders[i].Value = cell.Rounder(simd.F64, math.Ldexp(1, max(-1074, exponent-(i+1)*width)))
		}
		if used = len(rounders); !(result[0] < 1e290) { // the plain sum tells best of Inf and NaN
			rounders[0].Value, used = 0, 1
		}
	}}

	var totals []float64
	sum = l
	sum.waits, sum.wide = true, true
	sum.value = expr.Assemble(expr.Vector(n*len(parts)), func(i int) expr.Expr { return expr.Component(parts[i%len(parts)], i/len(parts)) })
	sum.deliver = func(result []float64) {
		totals = totals[:0]
		for ; len(result) > 0; result = result[len(parts):] {
			total := 0.0
			for _, part := range slices.Backward(result[:used]) {
				total += part
			}
			totals = append(totals, total)
		}
		l.deliver(totals)
	}
	return largest, sum
}
