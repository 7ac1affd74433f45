package cell

import (
	"math"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/simd"
)

// A reproducible stencil gives the same bits for any decomposition, because no
// step that depends on the decomposition rounds:
//
//   - Coordinates, origins and periods are multiples of one quantum, so a
//     separation is the same on any rank and in any periodic image.
//   - Each pair's force, energy and virial is rounded to a multiple of a quantum
//     before it is added, so the sums are exact in any order.
//
// The terms must stay below a limit for that. The limits are the first of a
// ladder that holds all terms, and so depend on the positions alone. When a close
// contact changes that, the forces are computed again.

// rung is the ratio of one limit to the next.
const rung = 16

// forceBits returns how many quanta, as a power of two, make the limit on force.
// The bits left over are room for sums.
func forceBits(t simd.Type) int {
	if t == simd.F32 {
		return 22
	}
	return 47
}

// limbBits is the width of each of the two parts of an energy or a virial.
const limbBits = 32

// powerAbove returns the least power of two above x.
func powerAbove(x float64) float64 {
	_, exponent := math.Frexp(x)
	return math.Ldexp(1, exponent)
}

// Rounder returns the number that, added and taken off again in the given
// precision, rounds to a multiple of a quantum.
func Rounder(t simd.Type, quantum float64) float64 {
	if t == simd.F32 {
		return 0x1.8p23 * quantum
	}
	return 0x1.8p52 * quantum
}

// Round returns the multiple of quantum nearest to x, or x if quantum is zero.
func Round(x, quantum float64) float64 {
	if quantum == 0 {
		return x
	}
	return math.RoundToEven(x/quantum) * quantum
}

// limits bound a pair's force and its energy.
type limits [2]float64

// fit returns the limits for the largest terms found.
func (base limits) fit(largest [2]float64) limits {
	for i, x := range largest {
		for base[i] <= x && x < 1e150 { // beyond that the run has blown up
			base[i] *= rung
		}
	}
	return base
}

// parts returns the quanta of the upper and the lower part of a sum, whose terms
// lie below a limit.
func parts(limit float64) [2]float64 {
	return [2]float64{math.Ldexp(limit, -limbBits), math.Ldexp(limit, -2*limbBits)}
}

// quanta returns those of the parts of the energy, and of a virial.
func (p *Pair) quanta() [2][2]float64 {
	return [2][2]float64{parts(p.limits[1]), parts(p.limits[0] * powerAbove(p.cutoff))}
}

// refit reports whether the terms just found call for other limits. It is
// collective.
func (p *Pair) refit(level Level) bool {
	p.store.comm.AllReduce(p.largest[:], comms.Max)
	old := p.limits
	if p.limits = p.Stencil.limits.fit(p.terms()); level < All {
		p.limits[1] = old[1]
	}
	return p.limits != old
}

// terms returns what the limits must lie above.
func (p *Pair) terms() [2]float64 {
	return [2]float64{math.Sqrt(p.largest[0]) * p.cutoff, math.Sqrt(p.largest[1])}
}

// wide is a whole number in base 2^limbBits, the lowest limb first.
type wide [3]int64

func (w *wide) add(limb int, n int64) {
	for w[limb] += n; limb < len(w)-1; limb++ {
		w[limb+1] += w[limb] >> limbBits
		w[limb] &= 1<<limbBits - 1
	}
}

// addLanes adds a vector of upper parts and one of lower parts.
func (w *wide) addLanes(vectors []float64, quanta [2]float64) {
	for i, x := range vectors {
		part := 2 * i / len(vectors)
		w.add(1-part, int64(x/quanta[part]))
	}
}

// exactTotals replaces the plain totals by the exact ones. It is collective.
func (p *Pair) exactTotals() {
	const limbs = len(wide{})
	for k, sum := range p.exactSums {
		for i, limb := range sum {
			p.limbs[k*limbs+i] = float64(limb)
		}
	}
	p.store.comm.AllReduce(p.limbs[:], comms.Sum)
	terms := p.terms()
	for k := range p.Totals {
		var w wide
		for i := range w {
			w.add(i, int64(p.limbs[k*limbs+i]))
		}
		// Terms beyond the last limit, and NaN, leave the plain sum to tell of them.
		if kind := min(k, Virial); terms[1-kind] < p.limits[1-kind] && !math.IsNaN(p.Totals[k]) {
			p.Totals[k] = (float64(w[2]<<limbBits|w[1])*(1<<limbBits) + float64(w[0])) * p.quanta()[kind][1]
		}
	}
}
