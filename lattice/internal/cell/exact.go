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

// limits bound a pair's force, and its energy and virial.
type limits [2]float64

// fit returns the limits for the largest terms found.
func (base limits) fit(largest [2]float64) limits {
	for i, x := range largest {
		for base[i] <= x && x < 1e30 { // beyond that the run has blown up
			base[i] *= rung
		}
	}
	return base
}

// quanta returns those of a force, and of the upper and the lower part of a sum.
func (l limits) quanta(t simd.Type) [3]float64 {
	return [3]float64{math.Ldexp(l[0], -forceBits(t)), math.Ldexp(l[1], -limbBits), math.Ldexp(l[1], -2*limbBits)}
}

// wide is a whole number in base 2^limbBits, the lowest limb first.
type wide [3]int64

func (w *wide) add(limb int, n int64) {
	for w[limb] += n; limb < len(w)-1; limb++ {
		w[limb+1] += w[limb] >> limbBits
		w[limb] &= 1<<limbBits - 1
	}
}

// exactSum is the total of a kernel's sums, in units of the lower quantum.
type exactSum struct {
	wide
	message [len(wide{})]float64
}

// addLanes adds a vector of upper parts and one of lower parts.
func (s *exactSum) addLanes(vectors []float64, quanta [3]float64) {
	for i, x := range vectors {
		part := 2 * i / len(vectors)
		s.add(1-part, int64(x/quanta[1+part]))
	}
}

// total returns the sum over all ranks. It is collective.
func (s *exactSum) total(c *comms.Comm, quanta [3]float64) float64 {
	for i, limb := range s.wide {
		s.message[i] = float64(limb)
	}
	c.AllReduce(s.message[:], comms.Sum)
	s.wide = wide{}
	for i, limb := range s.message {
		s.add(i, int64(limb))
	}
	return (float64(s.wide[2]<<limbBits|s.wide[1])*(1<<limbBits) + float64(s.wide[0])) * quanta[2]
}
