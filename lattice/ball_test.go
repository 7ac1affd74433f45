package lattice_test

import (
	"math"
	"math/cmplx"
)

// ball is a number with a running error bound: any correct evaluation lies
// within r of z. It is unknown near a jump, a pole, a branch cut or overflow,
// where rounding may lead anywhere.
type ball struct {
	z complex128
	r float64
}

var unknownBall = ball{r: math.Inf(1)}

func exactly(x float64) ball { return ball{z: complex(x, 0)} }

// norm1 is a cheap upper bound on |z|.
func norm1(z complex128) float64 { return math.Abs(real(z)) + math.Abs(imag(z)) }

// known leaves room to square the number in float32.
func (a ball) known() bool { return norm1(a.z)+a.r < 1e15 }

// whole reports whether sums and products of such numbers are exact in float32.
func (a ball) whole() bool {
	return a.r == 0 && imag(a.z) == 0 && real(a.z) == math.Trunc(real(a.z)) && math.Abs(real(a.z)) < 1<<20
}

func (a ball) holds(z complex128) bool { return !a.known() || z == a.z || cmplx.Abs(z-a.z) <= a.r }
func (a ball) neg() ball               { return ball{-a.z, a.r} }
func (a ball) conj() ball              { return ball{cmplx.Conj(a.z), a.r} }
func (a ball) re() ball                { return ball{complex(real(a.z), 0), a.r} }
func (a ball) im() ball                { return ball{complex(imag(a.z), 0), a.r} }

// ulp is the relative spacing of the numbers that a kernel computes in.
type ulp float64

const (
	singleUlp ulp = 0x1p-23
	doubleUlp ulp = 0x1p-51 // doubled, since the oracle rounds as well
)

// round widens a ball by so many ulps, and by what underflow may lose.
func (u ulp) round(z complex128, r, ulps float64) ball {
	if b := (ball{z, r + ulps*float64(u)*norm1(z) + 1e-36}); b.known() {
		return b
	}
	return unknownBall
}

func (u ulp) constant(z complex128) ball {
	if complex128(complex64(z)) == z {
		return ball{z: z}
	}
	return u.round(z, 0, 1)
}

// dot returns a sum of n products, with a bound that holds in any order.
func (u ulp) dot(n int, factors func(i int) (a, b ball)) ball {
	var sum ball
	size, whole := 0.0, true
	for i := range n {
		a, b := factors(i)
		x, y := norm1(a.z), norm1(b.z)
		sum.z, sum.r = sum.z+a.z*b.z, sum.r+x*b.r+y*a.r+a.r*b.r
		size, whole = size+(x+a.r)*(y+b.r), whole && a.whole() && b.whole()
	}
	if whole && size < 1<<20 {
		return sum
	}
	return u.round(sum.z, sum.r+float64(n+1)*float64(u)*size, 0)
}

func (u ulp) mul(a, b ball) ball { return u.dot(1, func(int) (ball, ball) { return a, b }) }

func (u ulp) add(a, b ball) ball {
	if a.whole() && b.whole() {
		return ball{z: a.z + b.z}
	}
	// A product may be fused into the sum, but its own bound covers that.
	return u.round(a.z+b.z, a.r+b.r, 1)
}

func (u ulp) sub(a, b ball) ball { return u.add(a, b.neg()) }

func (u ulp) div(a, b ball) ball {
	q, least := ball{z: a.z / b.z}, cmplx.Abs(b.z)-b.r
	switch {
	case !(least > 1e-15):
		return unknownBall
	case a.whole() && b.whole() && q.whole():
		return q
	}
	return u.round(q.z, (a.r+norm1(q.z)*b.r)/least, 6)
}

func (u ulp) abs(a ball) ball { return u.round(complex(cmplx.Abs(a.z), 0), a.r, 4) }

// Below, the argument's error grows by the greatest slope within its ball.

func (u ulp) exp(a ball) ball {
	if norm1(a.z) > 1e4 {
		return unknownBall
	}
	z := cmplx.Exp(a.z)
	return u.round(z, math.Exp(real(a.z)+a.r)*a.r, 6)
}

// clearance returns how near a ball comes to zero, or 0 if it meets the negative
// real axis.
func (a ball) clearance() float64 {
	if least := cmplx.Abs(a.z) - a.r; least > 1e-15 && (real(a.z) > 0 || math.Abs(imag(a.z)) > a.r) {
		return least
	}
	return 0
}

func (u ulp) log(a ball) ball {
	if a.clearance() == 0 {
		return unknownBall
	}
	return u.round(cmplx.Log(a.z), a.r/a.clearance()+4*float64(u), 3)
}

func (u ulp) sqrt(a ball) ball {
	if a.clearance() == 0 {
		return unknownBall
	}
	return u.round(cmplx.Sqrt(a.z), a.r/2/math.Sqrt(a.clearance()), 10)
}

func (u ulp) wave(f func(complex128) complex128, a ball) ball {
	if norm1(a.z) > 1e4 {
		return unknownBall
	}
	return u.round(f(a.z), math.Cosh(math.Abs(imag(a.z))+a.r)*(a.r+float64(u)*norm1(a.z)), 10)
}

func (u ulp) sin(a ball) ball { return u.wave(cmplx.Sin, a) }
func (u ulp) cos(a ball) ball { return u.wave(cmplx.Cos, a) }

func (u ulp) tanh(a ball) ball {
	r := a.r + float64(u)*norm1(a.z)
	least := cmplx.Abs(cmplx.Cosh(a.z)) - r*math.Cosh(math.Abs(real(a.z))+r)
	if !(least > 0) || norm1(a.z) > 1e4 {
		return unknownBall
	}
	return u.round(cmplx.Sinh(a.z)/cmplx.Cosh(a.z), r/least/least, 16)
}

func (u ulp) raise(a, b ball) ball { return u.exp(u.mul(b, u.log(a))) }

func (u ulp) atan2(y, x ball) ball {
	return u.log(ball{complex(real(x.z), real(y.z)), x.r + y.r}).im()
}

func (u ulp) mod(a, b ball) ball { return u.sub(a, u.mul(b, u.div(a, b).floor())) }

// floor is that of the real part.
func (a ball) floor() ball {
	if x := real(a.z); a.known() && math.Floor(x-a.r) == math.Floor(x+a.r) {
		return exactly(math.Floor(x))
	}
	return unknownBall
}

// decide returns 1 or 0 if rounding cannot change how two reals compare.
func decide(a, b ball, holds func(x, y float64) bool) ball {
	switch x, y := real(a.z), real(b.z); {
	case !a.known() || !b.known() || a.r+b.r > 0 && math.Abs(x-y) <= a.r+b.r:
		return unknownBall
	case holds(x, y):
		return exactly(1)
	}
	return exactly(0)
}

func (a ball) truth() ball { return decide(a, ball{}, func(x, y float64) bool { return x != y }) }

func (a ball) choose(yes, no ball) ball {
	switch a.truth() {
	case exactly(1):
		return yes
	case exactly(0):
		return no
	}
	return unknownBall
}

func (a ball) extreme(b ball, f func(x, y float64) float64) ball {
	if !a.known() || !b.known() {
		return unknownBall
	}
	return ball{complex(f(real(a.z), real(b.z)), 0), max(a.r, b.r)}
}
