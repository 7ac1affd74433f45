package mesh

import (
	"math"

	"github.com/weft-hpc/weft/simd"
)

// butterfly is the routine of one stage of Stockham's transform. For p < count and
// q < run it sets
//
//	out[(p*radix+k)*run+q] = factor * Σ_j exp(-2πi jk/radix) in[j*stride+p*run+q]
//
// where the factor is twiddles[p*radix+k], or in the last stage one real number.
// It goes down through q. So a vector that reaches past the end of a run spoils only
// what is yet to be written, and a run may have any length.
type butterfly struct {
	radix int
	last  bool
}

func (r butterfly) program(target simd.Target) *simd.Program {
	b := simd.NewBuilder("fourier", target)
	inRe, inIm, outRe, outIm, twiddles := b.Buffer(), b.Buffer(), b.Buffer(), b.Buffer(), b.Buffer()
	count, run, stride, top, scale := b.IntParam(), b.IntParam(), b.IntParam(), b.IntParam(), b.Param(simd.F64)
	b.For(b.Int(0), count, 1, func(p simd.Int) {
		in, out, row := p.Mul(run), p.Mul(run).Times(r.radix), twiddles.At(p.Times(2*r.radix), 8)
		q := simd.NewVar(top)
		b.While(simd.NewVar(b.Int(-1)), q, func() {
			x, at := make([]pair, r.radix), in.Add(q.Get())
			for j := range x {
				x[j], at = pair{inRe.At(at, 8).Load(simd.F64), inIm.At(at, 8).Load(simd.F64)}, at.Add(stride)
			}
			at = out.Add(q.Get())
			for k, y := range dft(b, x) {
				if r.last {
					y = y.scaled(scale)
				} else if k > 0 || r.radix == 1 {
					y = y.times(pair{row.Plus(16*k).LoadRepeat(simd.F64, 1), row.Plus(16*k+8).LoadRepeat(simd.F64, 1)})
				}
				outRe.At(at, 8).Store(y.re)
				outIm.At(at, 8).Store(y.im)
				at = at.Add(run)
			}
			q.Set(q.Get().Plus(-target.Lanes(simd.F64)))
		})
	})
	return b.Finish()
}

// pair is a vector of complex numbers.
type pair struct{ re, im simd.Vec }

func (x pair) scaled(c simd.Vec) pair { return pair{x.re.Mul(c), x.im.Mul(c)} }

// fma returns z + c*x.
func (x pair) fma(c simd.Vec, z pair) pair { return pair{x.re.FMA(c, z.re), x.im.FMA(c, z.im)} }

func (x pair) times(y pair) pair {
	return pair{x.im.FNMA(y.im, x.re.Mul(y.re)), x.im.FMA(y.re, x.re.Mul(y.im))}
}

// cross returns x + y and x - y.
func (x pair) cross(y pair) (sum, difference pair) {
	return pair{x.re.Add(y.re), x.im.Add(y.im)}, pair{x.re.Sub(y.re), x.im.Sub(y.im)}
}

// crossTurned returns x - iy and x + iy.
func (x pair) crossTurned(y pair) (minus, plus pair) {
	return pair{x.re.Add(y.im), x.im.Sub(y.re)}, pair{x.re.Sub(y.im), x.im.Add(y.re)}
}

// dft writes the transform of x as straight code. An even length is halved, and an
// odd one pairs j with n-j, which have the same cosine and opposite sines.
func dft(b *simd.Builder, x []pair) []pair {
	n, y := len(x), make([]pair, len(x))
	constant := func(k int) pair {
		return pair{b.Const(simd.F64, real(root(k, n))), b.Const(simd.F64, imag(root(k, n)))}
	}
	if n%2 == 0 {
		var halves [2][]pair
		for j := range x {
			halves[j%2] = append(halves[j%2], x[j])
		}
		even, odd := dft(b, halves[0]), dft(b, halves[1])
		for k := range even {
			switch 4 * k {
			case 0:
				y[k], y[k+n/2] = even[k].cross(odd[k])
			case n:
				y[k], y[k+n/2] = even[k].crossTurned(odd[k])
			default:
				y[k], y[k+n/2] = even[k].cross(odd[k].times(constant(k)))
			}
		}
		return y
	}
	sums, differences := make([]pair, n), make([]pair, n)
	y[0] = x[0]
	for j := 1; j <= n/2; j++ {
		sums[j], differences[j] = x[j].cross(x[n-j])
		y[0], _ = y[0].cross(sums[j])
	}
	for k := 1; k <= n/2; k++ {
		cosines, sines := sums[1].fma(constant(k).re, x[0]), differences[1].scaled(constant(k).im)
		for j := 2; j <= n/2; j++ {
			cosines, sines = sums[j].fma(constant(j*k).re, cosines), differences[j].fma(constant(j*k).im, sines)
		}
		y[n-k], y[k] = cosines.crossTurned(sines)
	}
	return y
}

// root returns exp(-2πi k/n). Whole quarter turns are taken out exactly, so that the
// angle that is rounded is small.
func root(k, n int) complex128 {
	quarters := (8*k + n) / (2 * n)
	sin, cos := math.Sincos(math.Pi / 2 * (float64(4*k-quarters*n) / float64(n)))
	return complex(cos, -sin) * [...]complex128{1, -1i, -1, 1i}[quarters%4]
}
