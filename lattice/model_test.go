package lattice_test

import (
	"fmt"
	"iter"
	"math/cmplx"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// This file models shapes, sites and fields as plain Go, for the oracle.

const indexKinds = 5

// form is a shape: the rank and the size of each kind of index.
type form struct {
	complex bool
	rank, n [indexKinds]int
}

// subscript has a row and a column for each kind of index. A vector uses the row.
type subscript [indexKinds][2]int

func (f form) with(kind, rank int) form { f.rank[kind] = rank; return f }
func (f form) as(complex bool) form     { f.complex = complex; return f }
func (f form) scalar() form             { f.rank = [indexKinds]int{}; return f }

func (f form) len() int {
	n := 1
	for k, rank := range f.rank {
		for range rank {
			n *= f.n[k]
		}
	}
	return n
}

// position ignores the subscripts that f lacks.
func (f form) position(s subscript) int {
	at := 0
	for k, rank := range f.rank {
		for i := range rank {
			at = at*f.n[k] + s[k][i]
		}
	}
	return at
}

func (f form) subscripts() []subscript {
	all := make([]subscript, f.len())
	for at := range all {
		for k, rest := indexKinds-1, at; k >= 0; k-- {
			for i := f.rank[k] - 1; i >= 0; i-- {
				all[at][k][i], rest = rest%f.n[k], rest/f.n[k]
			}
		}
	}
	return all
}

func (f form) shape() expr.Shape {
	s := expr.Real
	if f.complex {
		s = expr.Complex
	}
	for k, rank := range f.rank {
		switch rank {
		case 1:
			s = s.Vector(expr.Index(k), f.n[k])
		case 2:
			s = s.Matrix(expr.Index(k), f.n[k])
		}
	}
	return s
}

// numbers pairs up real components if the form is complex.
func (f form) numbers(components []float64) []complex128 {
	var list []complex128
	for i := 0; i < len(components); i++ {
		z := complex(components[i], 0)
		if f.complex {
			i++
			z = complex(real(z), components[i])
		}
		list = append(list, z)
	}
	return list
}

// point is a site, which may lie beyond the grid.
type point [5]int

func (p point) plus(q point) point {
	for axis := range p {
		p[axis] += q[axis]
	}
	return p
}

func (p point) parity() lattice.Parity {
	return [...]lattice.Parity{lattice.Even, lattice.Odd}[(p[0]+p[1]+p[2]+p[3]+p[4])&1]
}

func (p point) in(sites lattice.Parity) bool { return sites == lattice.Both || sites == p.parity() }

// points yields a grid's sites in row-major order, with their numbers.
func points(extents []int) iter.Seq2[int, point] {
	return func(yield func(int, point) bool) {
		var p point
		for number := 0; yield(number, p); number++ {
			axis := len(extents) - 1
			for ; axis >= 0 && p[axis] == extents[axis]-1; axis-- {
				p[axis] = 0
			}
			if axis < 0 {
				return
			}
			p[axis]++
		}
	}
}

// edge is a boundary: periodic with a phase, a mirror, or else fixed.
type edge struct {
	phase     complex128
	mirror    bool
	low, high float64
}

func (e edge) option() lattice.Boundary {
	switch {
	case e.mirror:
		return lattice.ZeroGradient
	case e.phase != 0:
		return lattice.Phase(e.phase)
	}
	return lattice.FixedEnds(e.low, e.high)
}

// model is a field beside a plain copy of what it should hold.
type model struct {
	*lattice.Field
	name    string
	form    form
	extents []int
	edges   []edge
	values  []ball
}

func (m *model) String() string {
	return fmt.Sprintf("%s: %v, %v, %v sites, edges %v", m.name, m.Shape(), m.Precision(), m.Parity(), m.edges)
}

func (m *model) ulp() ulp {
	if m.Precision() == lattice.Single {
		return singleUlp
	}
	return doubleUlp
}

// read returns the value at any point, by walking back into the grid. A halo is
// kept in the field's own precision.
func (m *model) read(p point) []ball {
	n, number, factor, turns := m.form.len(), 0, complex128(1), 0.0
	for axis, e := range m.edges {
		x, extent := p[axis], m.extents[axis]
		for x < 0 || x >= extent {
			switch {
			case e.mirror && x < 0:
				x = -1 - x
			case e.mirror:
				x = 2*extent - 1 - x
			case e.phase != 0 && x < 0:
				x, factor, turns = x+extent, factor/e.phase, turns+1
			case e.phase != 0:
				x, factor, turns = x-extent, factor*e.phase, turns+1
			default:
				fixed := m.ulp().constant(complex(e.high, 0))
				if x < 0 {
					fixed = m.ulp().constant(complex(e.low, 0))
				}
				return tabulate(n, func(int) ball { return fixed })
			}
		}
		number = number*extent + x
	}
	values := m.values[number*n:][:n]
	if factor == 1 && turns < 2 {
		return values
	}
	return tabulate(n, func(i int) ball {
		return m.ulp().mul(values[i], ball{factor, cmplx.Abs(factor) * (float64(m.ulp()) + 2*turns*float64(doubleUlp))})
	})
}

func tabulate[T any](n int, f func(i int) T) []T {
	list := make([]T, n)
	for i := range list {
		list[i] = f(i)
	}
	return list
}
