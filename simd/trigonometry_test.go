package simd_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/weft-hpc/weft/simd"
)

var longHalfPi, _, _ = big.ParseFloat("1.57079632679489661923132169163975144209858469968755291048747229615", 10, 200, big.ToNearestEven)

// referenceSin returns sin(x + quarters π/2). It reduces x in long arithmetic,
// since math.Sin loses its relative accuracy near multiples of π.
func referenceSin(x float64, quarters int) float64 {
	k, r := math.Round(x*2/math.Pi), x
	if k != 0 {
		long := new(big.Float).Mul(longHalfPi, big.NewFloat(-k))
		r, _ = long.Add(long, big.NewFloat(x)).Float64()
	}
	sin, cos := math.Sincos(r)
	return [...]float64{sin, cos, -sin, -cos}[(int(k)+quarters)&3]
}

func TestSinCos(t *testing.T) {
	eachPrecision(t, func(t *testing.T, p *precision) {
		limit := 1e6
		if p.Type == simd.F32 {
			limit = 1e4
		}
		for _, x := range p.edges() {
			if math.Abs(x) < limit {
				p.add(x, 0)
			}
		}
		for k := range sampleCount {
			p.add(p.within(7), 0)
			p.add(p.within(limit), 0)
			p.add(math.Mod(float64(k)*math.Pi/2, limit), 0)
			p.add(math.Trunc(p.within(limit)*2/math.Pi)*math.Pi/2, 0)
		}
		p.checkUnary(t, simd.Vec.Sin, func(x float64) float64 { return referenceSin(x, 0) }, 3)
		p.checkUnary(t, simd.Vec.Cos, func(x float64) float64 { return referenceSin(x, 1) }, 3)
	})
}

func TestSinCosOfAnySize(t *testing.T) {
	eachPrecision(t, func(t *testing.T, p *precision) {
		p.cover()
		for range sampleCount {
			p.add(math.Ldexp(p.within(1), p.random.IntN(p.digits+4)), 0)
		}
		for _, target := range simd.Supported() {
			sin := p.evaluate(target, func(x, _ simd.Vec) simd.Vec { return x.Sin() })
			cos := p.evaluate(target, func(x, _ simd.Vec) simd.Vec { return x.Cos() })
			for i, x := range p.x {
				near := func(got, want float64) bool {
					if math.IsNaN(want) {
						return math.IsNaN(got)
					}
					return math.Abs(got) <= 1 && math.Abs(got-want) <= 4*p.ulp(max(1, math.Abs(x)))
				}
				if !near(sin[i], math.Sin(x)) || !near(cos[i], math.Cos(x)) {
					t.Fatalf("%v: sin, cos of %v = %v, %v, want %v, %v", target, x, sin[i], cos[i], math.Sin(x), math.Cos(x))
				}
			}
		}
	})
}

func TestSinAndCosShareTheirWork(t *testing.T) {
	length := func(f func(simd.Vec) simd.Vec) int {
		b := simd.NewBuilder("length", simd.AVX2)
		at := b.Buffer().Start()
		at.Store(f(at.Load(simd.F64)))
		return len(b.Finish().Code)
	}
	one, both := length(simd.Vec.Sin), length(func(x simd.Vec) simd.Vec { return x.Sin().Add(x.Cos()) })
	if both > one+6 {
		t.Errorf("%d instructions for Sin, %d with Cos", one, both)
	}
}

func TestAtan2(t *testing.T) {
	eachPrecision(t, func(t *testing.T, p *precision) {
		p.coverEdgePairs()
		for range sampleCount {
			p.add(p.within(1), p.within(1))
			p.add(p.anySize(), p.anySize())
			x := p.anySize()
			p.add(x*p.within(2), x)
		}
		p.check(t, simd.Vec.Atan2, func(y, x float64) (float64, float64) {
			// math.Atan2 loses the sign of y where x < 0 and y/x underflows.
			return math.Copysign(math.Atan2(y, x), y), 3
		})
	})
}
