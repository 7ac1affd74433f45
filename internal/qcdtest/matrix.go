package qcdtest

import (
	"math"
	"math/cmplx"

	"github.com/weft-hpc/weft/lattice"
)

// Matrix is a colour matrix with plain arithmetic, by rows.
type Matrix [9]complex128

// Unit is the unit matrix.
var Unit = Matrix{0: 1, 4: 1, 8: 1}

// Matrices returns a copy of a field whose innermost index is a colour matrix's.
func Matrices(f *lattice.Field) []Matrix {
	values := lattice.ToSlice[complex128](f)
	all := make([]Matrix, len(values)/9)
	for i := range all {
		all[i] = Matrix(values[9*i:])
	}
	return all
}

// Times returns the product m n.
func (m Matrix) Times(n Matrix) (product Matrix) {
	for i := range product {
		for k := range 3 {
			product[i] += m[i/3*3+k] * n[3*k+i%3]
		}
	}
	return product
}

// Plus returns m + z n.
func (m Matrix) Plus(z complex128, n Matrix) Matrix {
	for i := range m {
		m[i] += z * n[i]
	}
	return m
}

// Adj returns the conjugate transpose.
func (m Matrix) Adj() (adj Matrix) {
	for i := range m {
		adj[i] = cmplx.Conj(m[i%3*3+i/3])
	}
	return adj
}

// Trace returns the sum of the diagonal.
func (m Matrix) Trace() complex128 { return m[0] + m[4] + m[8] }

// Det returns the determinant.
func (m Matrix) Det() complex128 {
	return m[0]*(m[4]*m[8]-m[5]*m[7]) - m[1]*(m[3]*m[8]-m[5]*m[6]) + m[2]*(m[3]*m[7]-m[4]*m[6])
}

// Distance returns the Frobenius norm of m - n.
func (m Matrix) Distance(n Matrix) float64 {
	d := m.Plus(-1, n)
	return math.Sqrt(real(d.Times(d.Adj()).Trace()))
}

// Links is a copy of a gauge field, for plain loops.
type Links struct {
	extents  []int
	matrices []Matrix
}

// CopyLinks returns the present values of a gauge field.
func CopyLinks(u *lattice.Field) Links { return Links{u.Grid().Extents(), Matrices(u)} }

// Sites returns the sites of a grid in row-major order.
func Sites(g *lattice.Grid) [][4]int {
	n, sites := g.Extents(), make([][4]int, g.Volume())
	for s := range sites {
		sites[s] = [4]int{s / n[3] / n[2] / n[1], s / n[3] / n[2] % n[1], s / n[3] % n[2], s % n[3]}
	}
	return sites
}

// Path returns the product of the links along some steps from x. The step mu goes
// forwards along that axis, and ^mu backwards.
func (l Links) Path(x [4]int, steps ...int) Matrix {
	link := func(mu int) Matrix {
		site := 0
		for axis, n := range l.extents {
			site = site*n + (x[axis]%n+n)%n
		}
		return l.matrices[4*site+mu]
	}
	product := Unit
	for _, mu := range steps {
		if mu >= 0 {
			product = product.Times(link(mu))
			x[mu]++
		} else {
			x[^mu]--
			product = product.Times(link(^mu).Adj())
		}
	}
	return product
}
