package h5md

import (
	"errors"
	"fmt"

	"github.com/weft-hpc/weft/internal/hdf5"
)

func (r *reader) readBox() error {
	s, d := &r.out, r.dimension
	edges, err := r.lengths("edges", []int{d}, []int{d, d})
	if err != nil {
		return err
	}
	if edges == nil {
		return fmt.Errorf("it has no box (%s/box/edges)", r.group)
	}
	lo, err := r.lengths("offset", []int{d})
	if err != nil {
		return err
	}
	copy(s.Lo[:], lo)
	// Rows are edge vectors.
	matrix := [3][3]float64{2: {2: 1}}
	for i := range d {
		if len(edges) == d {
			matrix[i][i] = edges[i]
		} else {
			copy(matrix[i][:], edges[i*d:][:d])
		}
	}
	if matrix[0][1] != 0 || matrix[0][2] != 0 || matrix[1][2] != 0 {
		return fmt.Errorf("its box has the edges %v: rotate it so that the first lies along x and the second in the xy plane", matrix)
	}
	if d == 2 {
		s.Lo[2] = -0.5
	}
	for i := range 3 {
		if matrix[i][i] <= 0 {
			return fmt.Errorf("its box has the length %v along %c", matrix[i][i], "xyz"[i])
		}
		s.Hi[i] = s.Lo[i] + matrix[i][i]
	}
	s.Tilt = [3]float64{matrix[1][0], matrix[2][0], matrix[2][1]}
	s.Flat = d == 2 || r.label != nil && r.label.dimension == 2
	s.Open[2] = s.Flat
	return r.readBoundary()
}

// lengths reads an element of the box, which may be missing. Files older than
// H5MD 1.0 keep a fixed one in an attribute.
func (r *reader) lengths(name string, shapes ...[]int) ([]float64, error) {
	e, err := r.find("box/"+name, required, shapes...)
	if err != nil {
		return nil, err
	}
	var values []float64
	path := r.group + "/box"
	if e != nil {
		path, values = e.path, make([]float64, product(e.shape))
		err = readRange(values, e, 0)
	} else {
		values, err = r.boxAttribute(name, r.dimension)
	}
	if values == nil || err != nil {
		return nil, err
	}
	scale, err := r.scale(path, lengthUnit, r.lengthUnit)
	for i := range values {
		values[i] *= scale
	}
	return values, err
}

func (r *reader) boxAttribute(name string, count int) ([]float64, error) {
	box := r.group + "/box"
	if found, err := r.file.Has(box); !found || err != nil {
		return nil, err
	}
	values, err := r.file.Numbers(box, name)
	if errors.Is(err, hdf5.ErrNoAttribute) {
		return nil, nil
	}
	if err == nil && (len(values) != count || !finite(values)) {
		return nil, fmt.Errorf("%s has the %s %v, not %d lengths", box, name, values, count)
	}
	return values, err
}

func (r *reader) readBoundary() error {
	kinds, err := r.file.Strings(r.group+"/box", "boundary")
	if err != nil {
		return err
	}
	if len(kinds) != r.dimension {
		return fmt.Errorf("its box has the boundaries %q, but its positions have %d dimensions", kinds, r.dimension)
	}
	for axis, kind := range kinds {
		if kind != periodic && kind != notPeriodic {
			return fmt.Errorf("its box has the boundary %q, not %s or %s", kind, periodic, notPeriodic)
		}
		r.out.Open[axis] = r.out.Open[axis] || kind == notPeriodic
	}
	return nil
}
