package simd_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/simd"
)

const sampleCount = 4000

// mapLanes applies f to columns of equal length, and returns the result.
func mapLanes[E simd.Element](target simd.Target, t simd.Type, f func(in []simd.Vec) simd.Vec, columns ...[]E) []E {
	n := len(columns[0])
	padded := n + simd.MaxBytes
	result := make([]E, padded)
	b := simd.NewBuilder("map", target)
	out, memory := b.Buffer(), [][]byte{simd.Bytes(result)}
	var buffers []simd.Buffer
	for _, c := range columns {
		buffers = append(buffers, b.Buffer())
		memory = append(memory, simd.Bytes(append(make([]E, 0, padded), c...)[:padded]))
	}
	b.For(b.Int(0), b.Int(n*t.Size()), target.Bytes(), func(i simd.Int) {
		var in []simd.Vec
		for _, buffer := range buffers {
			in = append(in, buffer.At(i, 1).Load(t))
		}
		out.At(i, 1).Store(f(in))
	})
	asm.Compile(b.Finish()).NewCall().Buffers(memory...).Run()
	return result[:n]
}

// precision describes a float type, and collects test points in it.
type precision struct {
	simd.Type
	digits, minExp, maxExp int // numbers lie in [2^minExp, 2^maxExp)
	random                 *rand.Rand
	x, y                   []float64
}

func eachPrecision(t *testing.T, body func(t *testing.T, p *precision)) {
	for _, p := range []precision{
		{Type: simd.F32, digits: 24, minExp: -149, maxExp: 128},
		{Type: simd.F64, digits: 53, minExp: -1074, maxExp: 1024},
	} {
		p.random = rand.New(rand.NewPCG(1, 2))
		t.Run(fmt.Sprint(p.Type), func(t *testing.T) { body(t, &p) })
	}
}

func (p *precision) round(x float64) float64 {
	if p.Type == simd.F32 {
		return float64(float32(x))
	}
	return x
}

func (p *precision) ulp(x float64) float64 {
	_, e := math.Frexp(x)
	return math.Ldexp(1, max(e-p.digits, p.minExp))
}

func (p *precision) add(x, y float64) { p.x, p.y = append(p.x, p.round(x)), append(p.y, p.round(y)) }

func (p *precision) within(limit float64) float64 { return limit * (2*p.random.Float64() - 1) }

// anySize draws either sign and every exponent equally often.
func (p *precision) anySize() float64 {
	size := math.Ldexp(1+p.random.Float64(), p.minExp+p.random.IntN(p.maxExp-p.minExp))
	return math.Copysign(size, p.within(1))
}

func (p *precision) edges() []float64 {
	epsilon, normal := p.ulp(1), math.Ldexp(1, p.minExp+p.digits-1)
	edges := []float64{math.NaN()}
	for _, x := range []float64{
		0, math.Ldexp(1, p.minExp), normal * (1 - epsilon), normal, epsilon, 0.5, 1 - epsilon/2, 1, 1 + epsilon,
		math.Sqrt2, 2, 2.5, 3, 20, 1/epsilon + 1, 2 / epsilon, math.Ldexp(1-epsilon/2, p.maxExp), math.Inf(1),
	} {
		edges = append(edges, x, -x)
	}
	return edges
}

func (p *precision) evaluate(target simd.Target, f func(x, y simd.Vec) simd.Vec) []float64 {
	apply := func(in []simd.Vec) simd.Vec { return f(in[0], in[1]) }
	if p.Type == simd.F64 {
		return mapLanes(target, p.Type, apply, p.x, p.y)
	}
	x, y, result := make([]float32, len(p.x)), make([]float32, len(p.x)), make([]float64, len(p.x))
	for i := range x {
		x[i], y[i] = float32(p.x[i]), float32(p.y[i])
	}
	for i, r := range mapLanes(target, p.Type, apply, x, y) {
		result[i] = float64(r)
	}
	return result
}

// distance is the error in ulp. Signs and NaNs must agree, and an infinity
// counts as the number after the largest.
func (p *precision) distance(got, want float64) float64 {
	switch largest := math.Ldexp(1-p.ulp(0.5), p.maxExp); {
	case math.IsNaN(got) && math.IsNaN(want):
		return 0
	case math.IsNaN(got) || math.IsNaN(want) || math.Signbit(got) != math.Signbit(want):
		return math.Inf(1)
	case got == p.round(want) && (got == 0 || math.IsInf(got, 0)):
		return 0
	case want == 0:
		return math.Inf(1)
	case math.IsInf(got, 0) || math.IsInf(want, 0):
		return 1 + (largest-min(math.Abs(got), math.Abs(want)))/p.ulp(largest)
	}
	return math.Abs(got-want) / p.ulp(want)
}

// check compares f with the reference, which also gives the ulp allowed.
func (p *precision) check(t *testing.T, f func(x, y simd.Vec) simd.Vec, reference func(x, y float64) (want, bound float64)) {
	t.Helper()
	want, bound := make([]float64, len(p.x)), make([]float64, len(p.x))
	for i := range want {
		want[i], bound[i] = reference(p.x[i], p.y[i])
	}
	for _, target := range simd.Supported() {
		got := p.evaluate(target, f)
		worst, at := 0.0, 0
		for i := range got {
			if d := p.distance(got[i], want[i]); d*bound[at] > worst*bound[i] {
				worst, at = d, i
			}
		}
		report := t.Logf
		if worst > bound[at] {
			report = t.Errorf
		}
		report("%v: %.2f ulp of %.2f allowed: f(%v, %v) = %v, want %v", target, worst, bound[at], p.x[at], p.y[at], got[at], want[at])
	}
}

func (p *precision) checkUnary(t *testing.T, f func(simd.Vec) simd.Vec, want func(float64) float64, bound float64) {
	t.Helper()
	p.check(t, func(x, _ simd.Vec) simd.Vec { return f(x) }, func(x, _ float64) (float64, float64) { return want(x), bound })
}

// cover adds the edges, numbers of every size, and numbers up to each limit.
func (p *precision) cover(limits ...float64) {
	for _, x := range p.edges() {
		p.add(x, 0)
	}
	for range sampleCount {
		p.add(p.anySize(), 0)
		for _, limit := range limits {
			p.add(p.within(limit), 0)
		}
	}
}

func (p *precision) coverEdgePairs() {
	for _, x := range p.edges() {
		for _, y := range p.edges() {
			p.add(x, y)
		}
	}
}

// referenceExp takes out the power of two itself, since math.Exp overflows
// early on amd64 and underflows early on arm64.
func referenceExp(x float64) float64 {
	if !(math.Abs(x) < 800) {
		return math.Exp(x)
	}
	const high = 0x1.62e42fep-1
	k := math.Round(x / math.Ln2)
	return math.Ldexp(1+math.Expm1(x-k*high-k*(math.Ln2-high)), int(k))
}

// referenceLog avoids subnormal numbers, which math.Log misreads on amd64.
func referenceLog(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p52) - 52*math.Ln2
	}
	return math.Log(x)
}

// referencePow takes whole powers in long arithmetic, since math.Pow loses
// about |y| ulp on them.
func referencePow(x, y float64) float64 {
	size := math.Abs(y * referenceLog(math.Abs(x)))
	whole, fraction := math.Modf(math.Abs(y))
	if !(size > 0 && size < 800) || x < 0 && fraction != 0 {
		return math.Pow(x, y)
	}
	long := func(x float64) *big.Float { return big.NewFloat(x).SetPrec(192) }
	power, base := long(1), long(x)
	for n := uint64(whole); n > 0; n /= 2 {
		if n%2 == 1 {
			power.Mul(power, base)
		}
		base.Mul(base, base)
	}
	if fraction != 0 {
		power.Mul(power, long(referenceExp(fraction*referenceLog(x))))
	}
	if y < 0 {
		power.Quo(long(1), power)
	}
	result, _ := power.Float64()
	return result
}

func TestAbs(t *testing.T) {
	eachPrecision(t, func(t *testing.T, p *precision) {
		p.cover()
		p.checkUnary(t, simd.Vec.Abs, math.Abs, 0.1)
	})
}

func TestExp(t *testing.T) {
	eachPrecision(t, func(t *testing.T, p *precision) {
		p.cover(2, float64(10-p.minExp)*math.Ln2)
		for range sampleCount / 10 {
			p.add(float64(p.maxExp)*math.Ln2+p.within(0.5), 0)
			p.add(float64(p.minExp)*math.Ln2+p.within(3), 0)
		}
		p.checkUnary(t, simd.Vec.Exp, referenceExp, 2)
	})
}

func TestLog(t *testing.T) {
	eachPrecision(t, func(t *testing.T, p *precision) {
		p.cover(4)
		for range sampleCount {
			p.add(1+math.Ldexp(p.within(1), -p.random.IntN(p.digits)), 0)
		}
		p.checkUnary(t, simd.Vec.Log, referenceLog, 2)
	})
}

func TestTanh(t *testing.T) {
	eachPrecision(t, func(t *testing.T, p *precision) {
		p.cover(0.3, 2, 25)
		p.checkUnary(t, simd.Vec.Tanh, math.Tanh, 3)
	})
}

func TestPow(t *testing.T) {
	eachPrecision(t, func(t *testing.T, p *precision) {
		p.coverEdgePairs()
		for range sampleCount / 4 {
			p.add(2+p.within(2), p.within(10))
			p.add(p.within(10), math.Round(p.within(40)))
			p.add(p.anySize(), p.within(1.5))
			x := 1 + p.within(0.5)
			p.add(x, p.within(float64(p.minExp))/math.Log2(x))
		}
		p.check(t, simd.Vec.Pow, func(x, y float64) (float64, float64) {
			loss := math.Abs(y * referenceLog(math.Abs(x)))
			if !(loss < 800) {
				loss = 0
			}
			if p.Type == simd.F64 && y != math.Floor(y) {
				// The reference's own error in x to the fractional part of y.
				if own := 2 * math.Abs(math.Mod(y, 1)*referenceLog(x)); own < 1600 {
					loss += own + 1
				}
			}
			return referencePow(x, y), 2 + loss
		})
	})
}

func ExampleVec_Exp() {
	b := simd.NewBuilder("boltzmann", simd.Best())
	energy, size, beta := b.Buffer(), b.IntParam(), b.Param(simd.F64)
	b.For(b.Int(0), size, b.Target().Bytes(), func(i simd.Int) {
		energy.At(i, 1).Store(energy.At(i, 1).Load(simd.F64).Mul(beta).Neg().Exp())
	})
	x := []float64{0, 1, 2, 3, 4, 5, 6, math.Inf(1)}
	asm.Compile(b.Finish()).NewCall().Buffers(simd.Bytes(x)).Ints(8 * len(x)).Floats(0.5).Run()
	fmt.Printf("%.3f\n", x)
	// Output: [1.000 0.607 0.368 0.223 0.135 0.082 0.050 0.000]
}
