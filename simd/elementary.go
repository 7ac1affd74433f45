package simd

import (
	"encoding/binary"
	"math"
)

// format holds what the elementary functions need to know about F32 or F64.
type format struct {
	width, fraction int // bits in a lane, and below its exponent
	bias            int
	largest         float64

	// ln 2 = ln2High + ln2Low, and any exponent times ln2High is exact.
	ln2High, ln2Low float64
	// e^x rounds to zero below -expLimit and overflows above expLimit.
	expLimit float64
	// Each list sums to π/2. A product with any of the short pieces but the
	// last is exact without FMA, for a whole factor below 2^13 (F32) or 2^20.
	halfPi, halfPiShort []float64

	// Minimax polynomials P, lowest power first. Each was fitted by Remez
	// exchange for the relative error of the left side, which is below 0.3 ulp.
	exp  []float64 // e^r - 1  = r + r² P(r),   |r| ≤ ln(2)/2
	log  []float64 // 2 atanh s = 2s + s³ P(s²), |s| ≤ 3 - 2√2
	sin  []float64 // sin r    = r + r³ P(r²),  |r| ≤ 0.787
	cos  []float64 // cos r    = 1 + r² P(r²),  |r| ≤ 0.787
	atan []float64 // atan r   = r + r³ P(r²),  |r| ≤ 1
}

var format32 = format{
	width: 32, fraction: 23, bias: 127, largest: math.MaxFloat32,
	ln2High: 0x1.62e4p-1, ln2Low: 0x1.7f7d1cp-20, expLimit: 105,
	halfPi:      []float64{0x1.921fb6p0, -0x1.777a5cp-25, -0x1.ee59dap-50},
	halfPiShort: []float64{0x1.92p0, 0x1.fb4p-12, 0x1.444p-24, 0x1.68c234p-39},

	exp: []float64{0.499999985, 0.166665456, 0.0416671227, 0.0083663492, 0.00138870475},
	log: []float64{0.666667765, 0.399775271, 0.298721514},
	sin: []float64{-0.166666545, 0.00833215115, -0.000195139547},
	cos: []float64{-0.5, 0.0416666198, -0.00138866633, 2.43818431e-05},
	atan: []float64{
		-0.333331527, 0.199937727, -0.142110548, 0.106660044,
		-0.0755221655, 0.0432119132, -0.0163679731, 0.00292070621,
	},
}

var format64 = format{
	width: 64, fraction: 52, bias: 1023, largest: math.MaxFloat64,
	ln2High: 0x1.62e42fefa38p-1, ln2Low: 0x1.ef35793c7673p-45, expLimit: 746,
	halfPi:      []float64{0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110},
	halfPiShort: []float64{0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69, 0x1.b839a252049c1p-104},

	exp: []float64{
		0.5000000000000004, 0.166666666666666, 0.041666666666583564, 0.008333333333383116,
		0.0013888888929824961, 0.00019841269731708677, 2.4801506993285125e-05, 2.7557397074447557e-06,
		2.7625458417688235e-07, 2.5056874978413243e-08,
	},
	log: []float64{
		0.6666666666666734, 0.3999999999941356, 0.28571428742660654, 0.2222219854282717,
		0.1818356601853827, 0.15314004462102426, 0.14796437562541345,
	},
	sin: []float64{
		-0.1666666666666663, 0.008333333333321888, -0.00019841269829397293, 2.7557313552416175e-06,
		-2.5050736630458596e-08, 1.5895566648973867e-10,
	},
	cos: []float64{
		-0.5, 0.04166666666666646, -0.001388888888886144, 2.480158728380362e-05,
		-2.7557313041372583e-07, 2.0875572426279787e-09, -1.135279845488563e-11,
	},
	atan: []float64{
		-0.3333333333333186, 0.1999999999975508, -0.14285714271336858, 0.11111110678786619,
		-0.09090901235802405, 0.07692212933240355, -0.0666586037335927, 0.0587730778308599,
		-0.05239232905845038, 0.046739489539977565, -0.04092635988989844, 0.03406776033616463,
		-0.025826715339395016, 0.016977940707712642, -0.009184478734262381, 0.0038559267520929955,
		-0.0011640523937006702, 0.0002230176989980676, -2.025803216725324e-05,
	},
}

func (x Vec) format() *format {
	if x.Type() == F32 {
		return &format32
	}
	return &format64
}

// constant returns c in every lane of x's type.
func (x Vec) constant(c float64) Vec { return x.b.Const(x.Type(), c) }

// constantBits returns a bit pattern in every lane of x's type.
func (x Vec) constantBits(pattern uint64) Vec {
	return x.b.Bits(x.Type(), binary.LittleEndian.AppendUint64(nil, pattern)[:x.Type().Size()])
}

// signBit returns zero with the sign of x.
func (x Vec) signBit() Vec { return x.And(x.constant(math.Copysign(0, -1))) }

// clamp limits x to [-limit, limit]. NaN passes, as the second operand.
func (x Vec) clamp(limit float64) Vec { return x.constant(limit).Min(x.constant(-limit).Max(x)) }

// nearest returns the whole number k nearest to x*scale, and a vector that has
// the integer k+offset in its low bits. Numbers near 1.5 * 2^fraction are one
// apart, so adding that does both.
func (x Vec) nearest(scale float64, offset int) (k, bits Vec) {
	shifter := x.constant(math.Ldexp(1.5, x.format().fraction) + float64(offset))
	bits = x.FMA(x.constant(scale), shifter)
	return bits.Sub(shifter), bits
}

// polynomial returns c[0] + c[1] x + c[2] x² + ... A long one runs as two
// chains in x², which halves the latency for one more operation.
func (x Vec) polynomial(c []float64) Vec {
	horner := func(x Vec, first, stride int) Vec {
		last := len(c) - 1 - (len(c)-1-first)%stride
		sum := x.constant(c[last])
		for i := last - stride; i >= first; i -= stride {
			sum = sum.FMA(x, x.constant(c[i]))
		}
		return sum
	}
	if len(c) < 8 {
		return horner(x, 0, 1)
	}
	// c[0] comes last, so that only one rounding is of the result's size.
	square := x.Mul(x)
	return horner(square, 2, 2).FMA(x, horner(square, 1, 2)).FMA(x, x.constant(c[0]))
}

// Abs returns |x|.
func (x Vec) Abs() Vec { return x.And(x.constantBits(1<<(x.format().width-1) - 1)) }

// Exp returns e^x within 2 ulp. It overflows to +Inf and underflows through
// the subnormal numbers to zero.
func (x Vec) Exp() Vec {
	f := x.format()
	r, bits := x.clamp(f.expLimit).reduceLn2(2 * f.bias)
	return r.expScaled(bits)
}

// reduceLn2 writes x as k ln 2 + r with |r| ≤ ln(2)/2. The low bits of the
// second result hold k+offset.
func (x Vec) reduceLn2(offset int) (r, bits Vec) {
	f := x.format()
	k, bits := x.nearest(math.Log2E, offset)
	return k.FNMA(x.constant(f.ln2Low), k.FNMA(x.constant(f.ln2High), x)), bits
}

// expm1Reduced returns e^x - 1 for |x| ≤ ln(2)/2.
func (x Vec) expm1Reduced() Vec { return x.Mul(x).FMA(x.polynomial(x.format().exp), x) }

// expScaled returns 2^k e^x for a reduced x, given k + 2*bias in the low bits.
// 2^k may be out of range, but its two halves are not.
func (x Vec) expScaled(bits Vec) Vec {
	fraction := x.format().fraction
	half := bits.ShiftRight(1)
	first, second := half.ShiftLeft(fraction), bits.SubBits(half).ShiftLeft(fraction)
	return x.expm1Reduced().FMA(first, first).Mul(second)
}

// Tanh returns the hyperbolic tangent within 3 ulp.
func (x Vec) Tanh() Vec {
	// tanh |x| = m / (m + 2) with m = e^2|x| - 1, and rounds to 1 beyond 20.
	f := x.format()
	a := x.constant(20).Min(x.Abs())
	r, bits := a.Add(a).reduceLn2(f.bias)
	scale := bits.ShiftLeft(f.fraction)
	m := r.expm1Reduced().FMA(scale, scale.Sub(x.constant(1)))
	return m.Div(m.Add(x.constant(2))).Or(x.signBit())
}

// Log returns the natural logarithm within 2 ulp, also of subnormal numbers.
// It is -Inf at zero and NaN below.
func (x Vec) Log() Vec {
	whole, u, rest := x.logTerms()
	return x.Less(x.constant(0)).Select(x.constant(math.NaN()), x.logLimits(whole.Add(u.Add(rest))))
}

// logTerms returns three terms of falling size that sum to ln x, for a finite
// x > 0. Only the last is rounded.
func (x Vec) logTerms() (whole, u, rest Vec) {
	f := x.format()
	one, root := x.constant(1), x.constant(math.Sqrt2/2)
	lift := math.Ldexp(1, f.fraction)
	subnormal := x.Less(x.constant(math.Ldexp(1, 1-f.bias)))
	normal := subnormal.Select(x.Mul(x.constant(lift)), x)

	// x = 2^k (1+u) with √½ ≤ 1+u < √2. The offset in the bits makes the
	// exponent step at √2 rather than at 2.
	offset := normal.AddBits(one.SubBits(root))
	u = offset.And(x.constantBits(1<<f.fraction - 1)).AddBits(root).Sub(one)
	bias := subnormal.Select(x.constant(lift+float64(f.bias+f.fraction)), x.constant(lift+float64(f.bias)))
	k := offset.ShiftRight(f.fraction).Or(x.constant(lift)).Sub(bias)

	// ln(1+u) = 2 atanh s with s = u/(2+u). As 2s = u - su, that is
	// u - s (u - s² P(s²)), where the rounding of s spares the leading term.
	s := u.Div(u.Add(x.constant(2)))
	z := s.Mul(s)
	rest = s.FNMA(z.FNMA(z.polynomial(f.log), u), k.Mul(x.constant(f.ln2Low)))
	return k.Mul(x.constant(f.ln2High)), u, rest
}

// logLimits returns log, or the logarithm of x where x is zero, +Inf or NaN.
func (x Vec) logLimits(log Vec) Vec {
	log = x.Less(x.constant(math.Inf(1))).Select(log, x)
	return x.Equal(x.constant(0)).Select(x.constant(math.Inf(-1)), log)
}

// Pow returns x^y within 2 + |y ln x| ulp, with the special cases of
// [math.Pow]. A negative x needs a whole y, and gives NaN otherwise.
func (x Vec) Pow(y Vec) Vec {
	f := x.format()
	zero, one := x.constant(0), x.constant(1)
	// The largest number is even and has the same effect as an infinity, but
	// its product with ln 1 is zero.
	y = y.clamp(f.largest)

	// The exponential turns an absolute error in z = y ln|x| into a relative
	// one, so the roundings of the sum and of the product are carried in tail.
	a := x.Abs()
	whole, u, rest := a.logTerms()
	log := whole.Add(u.Add(rest))
	z := y.Mul(a.logLimits(log))
	tail := y.FMA(whole.Sub(log).Add(u).Add(rest), y.productError(log, z))
	r, bits := z.clamp(f.expLimit).reduceLn2(2 * f.bias)
	power := r.Add(z.Abs().Less(x.constant(f.expLimit)).Keep(tail)).expScaled(bits)

	half := y.Mul(x.constant(0.5))
	fractional := y.Floor().NotEqual(y)
	odd := half.Floor().NotEqual(half).AndNot(fractional)
	power = power.Or(odd.Keep(x.signBit()))
	undefined := x.Less(zero).And(a.Less(x.constant(math.Inf(1)))).And(fractional)
	power = undefined.Select(x.constant(math.NaN()), power)
	return y.Equal(zero).Or(x.Equal(one)).Select(one, power)
}

// productError returns x*y - product to several bits, where product is the
// rounded x*y.
func (x Vec) productError(y, product Vec) Vec {
	if x.b.Target().Fused() {
		return x.FMA(y, product.Neg())
	}
	// The upper halves of two significands multiply exactly.
	upper := x.constantBits(math.MaxUint64 << (x.format().fraction/2 + 1))
	xHigh, yHigh := x.And(upper), y.And(upper)
	return x.FMA(y.Sub(yHigh), x.Sub(xHigh).FMA(yHigh, xHigh.Mul(yHigh).Sub(product)))
}
