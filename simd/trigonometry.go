package simd

import "math"

// Sin returns the sine, within 3 ulp for |x| up to 1e4 in F32 and 1e6 in F64.
// Beyond that the error grows to a few ulp of x, but the result stays in
// [-1, 1]. It is NaN for an infinite x.
func (x Vec) Sin() Vec {
	sin, _ := x.sinCos()
	return sin
}

// Cos returns the cosine, as accurately as [Vec.Sin]. The two share nearly all
// their work when taken of the same x.
func (x Vec) Cos() Vec {
	_, cos := x.sinCos()
	return cos
}

// sinCos writes both functions. The builder merges a second call with the
// first, and drops a result that is not used.
func (x Vec) sinCos() (sin, cos Vec) {
	f := x.format()
	pieces := f.halfPiShort
	if x.b.Target().Fused() {
		pieces = f.halfPi
	}
	// |x| = k π/2 + r. Only a huge x leaves r outside the fitted interval, and
	// up to |r| = 1 both polynomials stay within [-1, 1].
	r := x.Abs()
	k, quadrant := r.nearest(2/math.Pi, 0)
	for _, piece := range pieces {
		r = k.FNMA(x.constant(piece), r)
	}
	r = r.clamp(1)
	z := r.Mul(r)
	s := r.Mul(z).FMA(z.polynomial(f.sin), r)
	c := z.FMA(z.polynomial(f.cos), x.constant(1))

	// For k mod 4 = 0, 1, 2, 3 the sine is s, c, -s, -c and the cosine is
	// c, -s, -c, s: negated where bit 1 is set in k and in k+1, respectively.
	lowest := x.constantBits(1)
	even := quadrant.AndNot(lowest).Equal(quadrant)
	sin = even.Select(s, c).Xor(quadrant.ShiftLeft(f.width - 2).Xor(x).signBit())
	cos = even.Select(c, s).Xor(quadrant.AddBits(lowest).ShiftLeft(f.width - 2).signBit())
	return sin, cos
}

// Atan2 returns the angle of the point (x, y), in [-π, π], within 3 ulp and
// with the special cases of [math.Atan2].
func (y Vec) Atan2(x Vec) Vec {
	zero, one := y.constant(0), y.constant(1)
	ax, ay := x.Abs(), y.Abs()
	// Min and Max yield opposite operands for NaN, so either one's reaches r.
	// Equal sizes are set apart for the sake of 0/0 and Inf/Inf.
	r := ax.Equal(ay).Select(zero.Less(ax).Keep(one), ax.Min(ay).Div(ay.Max(ax)))
	z := r.Mul(r)
	angle := r.Mul(z).FMA(z.polynomial(y.format().atan), r)

	angle = ax.Less(ay).Select(y.constant(math.Pi/2).Sub(angle), angle)
	left := x.signBit().Or(one).Less(zero) // unlike x < 0, holds for -0
	return left.Select(y.constant(math.Pi).Sub(angle), angle).Or(y.signBit())
}
