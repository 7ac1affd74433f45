package lattice

import (
	"fmt"
	"runtime"

	"gonum.org/v1/gonum/mat"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice/internal/mesh"
	"github.com/weft-hpc/weft/simd"
)

// Number is the element of a slice that holds a field.
type Number interface {
	float32 | float64 | complex64 | complex128
}

// ToSlice returns a copy of a field as a row-major array: the last coordinate
// runs fastest, and within a site come the numbers of its tensor. A real slice
// of a complex field has each imaginary part after its real part. The sites that
// a half field lacks are zero. Under MPI every process gets all of it.
func ToSlice[T Number](f *Field) []T {
	values := make([]T, sliceLength[T](f, f.grid.Volume()))
	transfer(f, values, 0, mesh.ToHost)
	process.Merge(values)
	return values
}

// FromSlice is the reverse of [ToSlice]. The slice must have just that length.
func FromSlice[T Number](f *Field, values []T) { FromRegion(f, f.grid.whole(), values) }

// Region is a box of sites, and their order in a slice.
type Region struct {
	// Corner is the first site, and Extents the number of sites on each axis.
	Corner, Extents []int
	// ColumnMajor makes the first coordinate run fastest, and not the last. The
	// numbers within a site keep their order.
	ColumnMajor bool
}

// ToRegion is [ToSlice] for a region of the grid, into a slice of just its length.
func ToRegion[T Number](values []T, f *Field, r Region) {
	mustHold(values, f, r)
	if process.Count() > 1 || f.Parity() != Both {
		clear(values)
	}
	transferRegion(f, values, r, 0, mesh.ToHost)
	process.Merge(values)
}

// FromRegion is the reverse of [ToRegion]. It leaves the other sites as they are.
func FromRegion[T Number](f *Field, r Region, values []T) {
	mustHold(values, f, r)
	transferRegion(f, values, r, 0, mesh.FromHost)
}

func mustHold[T Number](values []T, f *Field, r Region) {
	extents, sites := f.grid.mesh.Extents, 1
	inside := len(r.Corner) == len(extents) && len(r.Extents) == len(extents)
	for axis := 0; inside && axis < len(extents); axis++ {
		inside = r.Corner[axis] >= 0 && r.Extents[axis] >= 0 && r.Extents[axis] <= extents[axis]-r.Corner[axis]
		sites *= r.Extents[axis]
	}
	if !inside {
		panic(UsageError(fmt.Sprintf("a region of %v sites from %v is not within the grid %v", r.Extents, r.Corner, extents)))
	}
	if want := sliceLength[T](f, sites); len(values) != want {
		panic(UsageError(fmt.Sprintf("a field of %v on %v takes %d of %T, not %d", f.Shape(), r.Extents, want, *new(T), len(values))))
	}
}

// whole returns the region of all sites.
func (g *Grid) whole() Region {
	return Region{Corner: make([]int, g.Dimensions()), Extents: g.mesh.Extents}
}

func sliceLength[T Number](f *Field, sites int) int {
	switch any(*new(T)).(type) {
	case float32, float64:
		return sites * f.Shape().Size()
	}
	if !f.Shape().IsComplex() {
		panic(UsageError(fmt.Sprintf("a field of %v needs a slice of reals", f.Shape())))
	}
	return sites * f.Shape().Len()
}

// transfer copies the sites from number first on.
func transfer[T Number](f *Field, values []T, first int, d mesh.Direction) {
	transferRegion(f, values, f.grid.whole(), first, d)
}

func transferRegion[T Number](f *Field, values []T, r Region, first int, d mesh.Direction) {
	f.mustBeLive()
	switch any(*new(T)).(type) {
	case float32, complex64:
		mesh.Transfer(f.data, simd.View[float32](values), mesh.Region(r), first, d)
	default:
		mesh.Transfer(f.data, simd.View[float64](values), mesh.Region(r), first, d)
	}
	runtime.KeepAlive(f)
}

// Fill sets the field from a Go function, which it calls for each site in turn,
// in row-major order. value has the site's real components, and starts as zero.
// The function must not keep its arguments. An expression in [Grid.Coordinate] is
// much faster.
func (f *Field) Fill(set func(site []int, value []float64)) {
	extents, n := f.grid.mesh.Extents, f.Shape().Size()
	// Transfer looks at every row for each piece, so there are few pieces.
	piece := min(f.grid.Volume(), max(1<<20/n, f.grid.Volume()/16))
	buffer, site, shown := make([]float64, piece*n), make([]int, len(extents)), make([]int, len(extents))
	for first := 0; first < f.grid.Volume(); first += piece {
		values := buffer[:min(piece, f.grid.Volume()-first)*n]
		clear(values)
		for at := 0; at < len(values); at += n {
			if f.data.Sites == mesh.All || f.has(site) {
				copy(shown, site)
				set(shown, values[at:at+n:at+n])
			}
			for axis := len(site) - 1; axis >= 0; axis-- {
				if site[axis]++; site[axis] < extents[axis] {
					break
				}
				site[axis] = 0
			}
		}
		transfer(f, values, first, mesh.FromHost)
	}
}

// matrixSize returns the rows and columns of a field seen as a matrix.
func (f *Field) matrixSize(complex bool) (rows, columns int) {
	if f.Shape().IsComplex() != complex {
		panic(UsageError(fmt.Sprintf("a real field goes with a Dense and a complex one with a CDense; this is %v", f.Shape())))
	}
	rows = f.grid.mesh.Extents[0]
	return rows, f.grid.Volume() / rows * f.Shape().Len()
}

// Dense returns a copy of a real field as a gonum matrix, with a row for each
// value of the first coordinate. So on a 2-d grid of numbers, element (i, j) is
// site (i, j).
func (f *Field) Dense() *mat.Dense {
	rows, columns := f.matrixSize(false)
	return mat.NewDense(rows, columns, ToSlice[float64](f))
}

// CDense is [Field.Dense] for a complex field.
func (f *Field) CDense() *mat.CDense {
	rows, columns := f.matrixSize(true)
	return mat.NewCDense(rows, columns, ToSlice[complex128](f))
}

// SetDense is the reverse of [Field.Dense].
func (f *Field) SetDense(m mat.Matrix) {
	f.mustMatch(false, m.Dims)
	FromSlice(f, mat.DenseCopyOf(m).RawMatrix().Data)
}

// SetCDense is the reverse of [Field.CDense].
func (f *Field) SetCDense(m mat.CMatrix) {
	rows, columns := f.mustMatch(true, m.Dims)
	dense := mat.NewCDense(rows, columns, nil)
	dense.Copy(m)
	FromSlice(f, dense.RawCMatrix().Data)
}

func (f *Field) mustMatch(complex bool, dims func() (int, int)) (rows, columns int) {
	rows, columns = f.matrixSize(complex)
	if r, c := dims(); r != rows || c != columns {
		panic(expr.ShapeError(fmt.Sprintf("the field is a %dx%d matrix, not %dx%d", rows, columns, r, c)))
	}
	return rows, columns
}
