package solver

import (
	"math"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// chebyshev is the polynomial T((λ - centre)/radius). Its degree is odd, so it stays
// within ±1 on centre ± radius and rises with λ outside: the lowest eigenvalues of an
// operator remain the lowest, even if some lie above the interval.
type chebyshev struct {
	degree         int
	centre, radius float64
}

var identity = chebyshev{1, 0, 1}

// maxGain bounds the polynomial at the bottom of the spectrum. Rounding errors grow
// in proportion, and beyond it a higher degree gains no more than further steps.
const maxGain = 30

// newChebyshev returns the polynomial that damps the spectrum from cut to top.
func newChebyshev(maxDegree int, bottom, cut, top float64) chebyshev {
	c := chebyshev{centre: (top + cut) / 2, radius: (top - cut) / 2}
	useful := math.Acosh(maxGain) / math.Acosh(max(1, (c.centre-bottom)/c.radius))
	c.degree = int(min(float64(maxDegree), max(3, useful)))
	c.degree -= 1 - c.degree%2
	return c
}

// inverse returns the λ at which the polynomial has a value. Where there are
// several, it returns an end of the interval.
func (c chebyshev) inverse(value float64) float64 {
	if c.degree > 1 {
		value = math.Copysign(math.Cosh(math.Acosh(max(1, math.Abs(value)))/float64(c.degree)), value)
	}
	return c.centre + c.radius*value
}

// filter applies polynomials of an operator. It holds the image's Value in one
// statement, which is a whole step of the three-term recurrence.
type filter struct {
	image   Image
	in, out *lattice.Field

	a, b, c      expr.Param // out = a A in + b in + c out
	value        expr.Param
	inner, norm2 float64

	copy, step, quotient, remainder *lattice.Statement
}

func newFilter(a Operator, in, out *lattice.Field) *filter {
	f, g := &filter{image: a(in), in: in, out: out}, in.Grid()
	f.copy = g.Prepare(lattice.Assign(in, out))
	f.step = g.Prepare(lattice.Assign(out, plus(plus(expr.Mul(&f.a, f.image.Value), &f.b, in), &f.c, out)))
	f.quotient = g.Prepare(realInnerInto(&f.inner, in, out), norm2Into(&f.norm2, in))
	f.remainder = g.Prepare(norm2Into(&f.norm2, minus(out, &f.value, in)))
	return f
}

// apply sets out to the polynomial times v. With a degree of 1 it leaves v in in.
func (f *filter) apply(p chebyshev, v *lattice.Field) {
	f.out.Swap(v)
	f.copy.Run()
	f.out.Swap(v)
	f.recur(p, 1, 0)
	for range p.degree - 1 {
		f.in.Swap(f.out)
		f.recur(p, 2, -1)
	}
}

func (f *filter) recur(p chebyshev, present, previous float64) {
	f.a.Value, f.b.Value, f.c.Value = present/p.radius, -present*p.centre/p.radius, previous
	f.image.runBefore()
	f.step.Run()
}

// rayleigh returns λ = <v, A v>/|v|², and |A v - λ v|/|v|.
func (f *filter) rayleigh(v *lattice.Field) (value, residual float64) {
	f.apply(identity, v)
	f.quotient.Run()
	norm2 := f.norm2
	f.value.Value = f.inner / norm2
	f.remainder.Run()
	return f.value.Value, math.Sqrt(f.norm2 / norm2)
}
