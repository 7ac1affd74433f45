package simd

import (
	"math"
	"unsafe"
)

// vectorOp is the meaning of each operation that gives a vector or a mask. F
// is a lane as a number and U is the same lane as bits.
func vectorOp[F float32 | float64, U uint32 | uint64](in *Inst, size int, rd, ra, rb, rc *register) {
	d, a, b, c := lanesOf[F](rd, size), lanesOf[F](ra, size), lanesOf[F](rb, size), lanesOf[F](rc, size)
	bits := lanesOf[U](rd, size)
	truth := func(holds bool) U {
		if holds {
			return ^U(0)
		}
		return 0
	}
	switch in.Op {
	case OpAdd:
		for i := range d {
			d[i] = a[i] + b[i]
		}
	case OpSub:
		for i := range d {
			d[i] = a[i] - b[i]
		}
	case OpMul:
		for i := range d {
			d[i] = a[i] * b[i]
		}
	case OpDiv:
		for i := range d {
			d[i] = a[i] / b[i]
		}
	case OpMin, OpMax:
		for i := range d {
			if d[i] = b[i]; in.Op == OpMin && a[i] < b[i] || in.Op == OpMax && a[i] > b[i] {
				d[i] = a[i]
			}
		}
	case OpSqrt:
		for i := range d {
			d[i] = F(math.Sqrt(float64(a[i])))
		}
	case OpFloor:
		for i := range d {
			d[i] = F(math.Floor(float64(a[i])))
		}
	case OpFMA:
		for i := range d {
			d[i] = fma(a[i], b[i], c[i])
		}
	case OpFNMA:
		for i := range d {
			d[i] = fma(-a[i], b[i], c[i])
		}
	case OpLess:
		for i := range bits {
			bits[i] = truth(a[i] < b[i])
		}
	case OpLessEqual:
		for i := range bits {
			bits[i] = truth(a[i] <= b[i])
		}
	case OpEqual, OpNotEqual:
		for i := range bits {
			bits[i] = truth((a[i] == b[i]) == (in.Op == OpEqual))
		}
	case OpSelect:
		for i := range size / 8 {
			rd[i] = ra[i]&rb[i] | rc[i]&^ra[i]
		}
	case OpPermute:
		to, from := lanesOf[uint32](rd, size), lanesOf[uint32](ra, size)
		for i := range to {
			to[i] = from[in.Data[i]]
		}
	case OpWiden:
		for i, x := range lanesOf[float32](ra, size/2) {
			d[i] = F(x)
		}
	case OpNarrow:
		clear(d)
		for i, x := range lanesOf[float64](ra, size) {
			d[i] = F(x)
		}
	default:
		x, y := lanesOf[U](ra, size), lanesOf[U](rb, size)
		for i := range bits {
			bits[i] = bitOp(in, x[i], y[i])
		}
	}
}

// fma returns a*b + c, rounded once.
func fma[F float32 | float64](a, b, c F) F {
	sum := math.FMA(float64(a), float64(b), float64(c))
	if unsafe.Sizeof(a) == 8 || math.IsInf(sum, 0) || math.IsNaN(sum) {
		return F(sum)
	}
	// Rounding first to float64 and then to float32 can break a tie the wrong
	// way. Rounding the first step to odd cannot. The product is exact in
	// float64, so Knuth's two-sum gives that step's error.
	product := float64(float64(a) * float64(b))
	part := sum - product
	lost := (product - (sum - part)) + (float64(c) - part)
	if lost != 0 && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return F(sum)
}
