package mesh

import (
	"math/bits"
	"math/cmplx"

	"github.com/weft-hpc/weft/simd"
)

const (
	// usualRadix is the largest radix that is chosen freely.
	usualRadix = 8
	// largestFactor is the largest prime factor p that is worth the p operations
	// for each value that a butterfly spends on it.
	largestFactor = 61
	// callValues bounds the values in one call of a butterfly, and so its time.
	callValues = 1 << 14
)

// planes are the real and the imaginary parts of a bundle of lines, as offsets into
// scratch memory. Site x of line l is at x*lines+l.
type planes struct{ re, im int }

// swapped returns i times the conjugate. A forward transform between two such swaps
// is a backward one.
func (p planes) swapped() planes { return planes{p.im, p.re} }

// bundle is some lines in a worker's scratch memory, with as much room again.
type bundle struct {
	*toolbox
	lines        int
	values, room planes
}

// newBundle makes room for lines of the given length.
func (t *toolbox) newBundle(lines, length int) (bundle, error) {
	// A vector may reach past the end, and the planes must not share cache sets.
	size := (lines*length+511)&^511 + 136
	return bundle{t, lines, planes{0, size}, planes{2 * size, 3 * size}}, t.scratch.Resize(max(4*size, len(t.scratch.Data)))
}

// stage is count butterflies for each of the transforms that are left.
type stage struct {
	butterfly
	count    int
	twiddles []complex128
}

// apply runs a stage on so many interleaved transforms.
func (b *bundle) apply(s *stage, run int, scale float64) {
	c, data, lanes := call(b.toolbox, s.butterfly).Floats(scale), b.scratch.Bytes(), b.target.Lanes(simd.F64)
	most := callValues / s.radix / lanes * lanes
	for p, step := 0, max(1, most/max(run, lanes)); p < s.count; p += step {
		for q := (run - 1) / most * most; q >= 0; q -= most {
			in, out := p*run+q, p*s.radix*run+q
			c.Buffers(data[8*(b.values.re+in):], data[8*(b.values.im+in):], data[8*(b.room.re+out):], data[8*(b.room.im+out):], simd.Bytes(s.twiddles[p*s.radix:]))
			c.Ints(min(step, s.count-p), run, s.count*run, (min(most, run-q)-1)&-lanes).Run()
		}
	}
	b.values, b.room = b.room, b.values
}

// line is the transform of one length. Each line of a bundle goes through the same
// arithmetic, so its bits do not depend on which others are with it.
type line struct {
	length int // of the stages
	stages []stage
	// These multiply by a table. Only Bluestein's method has them.
	chirp, filter *stage
}

func newLine(t *toolbox, n int) (*line, error) {
	l := &line{length: n}
	for rest := n; rest > 1; {
		radix := radixOf(rest)
		if radix == 0 {
			return bluestein(t, n)
		}
		l.stages, rest = append(l.stages, stage{butterfly{radix, radix == rest}, rest / radix, nil}), rest/radix
	}
	for i, s := range l.stages {
		l.stages[i].twiddles = make([]complex128, s.count*s.radix)
		for at := range l.stages[i].twiddles {
			l.stages[i].twiddles[at] = root(at/s.radix*(at%s.radix), s.count*s.radix)
		}
	}
	return l, nil
}

// radixOf returns a factor of n for the next stage, or 0 if all are too large.
func radixOf(n int) int {
	for radix := usualRadix; radix > 1; radix-- {
		// A stage of two does little for its pass over the values.
		if n%radix == 0 && (n != 2*radix || radix < usualRadix) {
			return radix
		}
	}
	for radix := usualRadix + 1; radix <= largestFactor; radix++ {
		if n%radix == 0 {
			return radix
		}
	}
	return 0
}

// bluestein writes kx as (k² + x² - (k-x)²)/2. That makes the transform a
// convolution, which is done at a power of two times a number up to eight.
func bluestein(t *toolbox, n int) (*line, error) {
	shift := bits.Len(uint(2*n-2)) - 3
	m := ((2*n-2)>>shift + 1) << shift
	b, err := t.newBundle(1, m)
	if err != nil {
		return nil, err
	}
	l, err := newLine(t, m)
	chirp, filter, data := make([]complex128, n), make([]complex128, m), t.scratch.Data
	for k, square := 0, 0; k < n; k, square = k+1, (square+2*k+1)%(2*n) {
		chirp[k] = root(square, 2*n)
		filter[k], filter[(m-k)%m] = cmplx.Conj(chirp[k]), cmplx.Conj(chirp[k])
	}
	for k, z := range filter {
		data[b.values.re+k], data[b.values.im+k] = real(z), imag(z)
	}
	b.stockham(l, 1/float64(m))
	for k := range filter {
		filter[k] = complex(data[b.values.re+k], data[b.values.im+k])
	}
	l.chirp, l.filter = &stage{butterfly{radix: 1}, n, chirp}, &stage{butterfly{radix: 1}, m, filter}
	return l, err
}

// transform replaces each line by scale times its forward transform.
func (b *bundle) transform(l *line, scale float64) {
	if l.chirp == nil {
		b.stockham(l, scale)
		return
	}
	b.apply(l.chirp, b.lines, 1)
	for _, plane := range [...]int{b.values.re, b.values.im} {
		clear(b.scratch.Data[plane:][l.chirp.count*b.lines : l.length*b.lines])
	}
	b.stockham(l, 1)
	b.apply(l.filter, b.lines, 1)
	b.values = b.values.swapped()
	b.stockham(l, scale)
	b.values = b.values.swapped()
	b.apply(l.chirp, b.lines, 1)
}

func (b *bundle) stockham(l *line, scale float64) {
	run := b.lines
	for i := range l.stages {
		b.apply(&l.stages[i], run, scale)
		run *= l.stages[i].radix
	}
}
