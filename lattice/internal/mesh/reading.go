package mesh

import (
	"math/cmplx"
	"slices"
)

// origin is where some sub-volumes find a shifted value, along one axis.
type origin struct {
	slab, outer int // the rank coordinate, and the outer coordinate there
	factor      complex128
	fixed       bool
	value       float64
}

// source is an origin with the sub-volumes that use it.
type source struct {
	origin
	// from is the sub-volume that each one reads, plus 1; or 0 if it does not
	// read here.
	from [16]int8
}

// reading is where all sub-volumes find a shifted value, for a range of outer
// coordinates along one axis. The sources move along with the coordinate.
type reading struct {
	start, end int
	sources    []source
	// direct says that each sub-volume reads its own lane on this rank, unchanged.
	// The one source can then be loaded as it is.
	direct bool
}

// longestReading keeps one copy into a halo short.
const longestReading = 1 << 12

// extend returns the site that x stands for on an axis of n.
func (b *Boundary) extend(x, n int) (int, origin) {
	turns := x / n
	if x%n < 0 {
		turns--
	}
	switch x -= turns * n; {
	case turns == 0:
	case b.Edge == Fixed && turns < 0:
		return 0, origin{fixed: true, value: b.Low}
	case b.Edge == Fixed:
		return 0, origin{fixed: true, value: b.High}
	case b.Edge == Mirror && turns%2 != 0:
		x = n - 1 - x
	case b.Edge == Wrap && b.Phase != 1:
		return x, origin{factor: power(b.Phase, turns)}
	}
	return x, origin{factor: 1}
}

// power multiplies, so that the powers of -1 and i are exact.
func power(z complex128, n int) complex128 {
	if n < 0 {
		size := cmplx.Abs(z)
		return power(cmplx.Conj(z)/complex(size*size, 0), -n)
	}
	result := complex128(1)
	for ; n > 0; n, z = n/2, z*z {
		if n%2 == 1 {
			result *= z
		}
	}
	return result
}

// readings divides a rank's outer coordinates on an axis by where a shift takes them.
func (l *layout) readings(p *part, axis, shift int, b *Boundary) []reading {
	var list []reading
	var sources []source
	s := p.slabs[axis]
	// Below this, no sub-volume's padding begins.
	whole := s.sub
	if s.sub*l.Split[axis] != s.size {
		whole = s.size % s.sub
	}
	for o := 0; o < s.sub; {
		length := 1
		sources = sources[:0]
		for q := 0; q < l.Split[axis] && q*s.sub+o < s.size; q++ {
			x, from := b.extend(s.origin+q*s.sub+o+shift, l.Extents[axis])
			lane := q
			if !from.fixed {
				from.slab, lane, from.outer = l.locate(axis, x)
			}
			i := slices.IndexFunc(sources, func(s source) bool { return s.origin == from })
			if i < 0 {
				i, sources = len(sources), append(sources, source{origin: from})
			}
			sources[i].from[q] = int8(lane + 1)
		}
		if len(sources) == 0 { // all padding
			sources = append(sources, source{origin: origin{slab: p.coords[axis], outer: o, factor: 1}})
		} else if o+shift >= 0 { // the interior needs no second look
			length = max(1, min(longestReading, whole-o-max(0, shift)))
		}
		r := reading{o, o + length, sources, len(sources) == 1 && sources[0].isDirect(p.coords[axis])}
		if last := len(list) - 1; last >= 0 && list[last].continues(&r) {
			list[last].end = r.end
		} else {
			r.sources = slices.Clone(sources)
			list = append(list, r)
		}
		o += length
	}
	return list
}

func (s *source) isDirect(slab int) bool {
	for q, from := range s.from {
		if from != 0 && int(from) != q+1 {
			return false
		}
	}
	return s.slab == slab && s.factor == 1
}

// continues reports whether next is the same reading, further along.
func (r *reading) continues(next *reading) bool {
	return next.end-r.start <= longestReading && slices.EqualFunc(r.sources, next.sources, func(a, b source) bool {
		if !a.fixed {
			a.outer += next.start - r.start
		}
		return a == b
	})
}

// readingAt returns the reading that has an outer coordinate.
func readingAt(list []reading, o int) *reading {
	i, _ := slices.BinarySearchFunc(list, o, func(r reading, o int) int { return r.end - 1 - o })
	return &list[i]
}
