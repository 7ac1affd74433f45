package h5md

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/weft-hpc/weft/internal/hdf5"
)

// element is one of H5MD's data items, as it stands in one frame.
type element struct {
	path  string // of the dataset
	set   *hdf5.Dataset
	index []int // of the frame in the dataset; empty if it does not depend on time
	shape []int // in one frame
}

// open returns an element at its first row, and its number of rows. It is nil if
// the file has none.
func (r *reader) open(name string) (e *element, rows int, err error) {
	e = &element{path: r.group + "/" + name}
	if found, err := r.file.Has(e.path); !found || err != nil {
		return nil, 0, err
	}
	// The library fails on a path through a dataset.
	varies, _ := r.file.Has(e.path + "/value")
	if varies {
		e.path, e.index = e.path+"/value", []int{0}
	}
	if e.set, err = r.numeric(e.path); err != nil {
		return nil, 0, err
	}
	if e.shape = e.set.Shape(); !varies {
		return e, 1, nil
	}
	if len(e.shape) == 0 {
		return nil, 0, fmt.Errorf("%s has no axis of time", e.path)
	}
	rows, e.shape = e.shape[0], e.shape[1:]
	return e, rows, nil
}

func (r *reader) numeric(path string) (*hdf5.Dataset, error) {
	set, err := r.file.Dataset(path)
	if err != nil {
		return nil, err
	}
	number, err := set.Number()
	if err == nil && number.Complex {
		err = errors.New("it holds complex numbers")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return set, nil
}

// sampling says what to do about an element that has no row at a frame's step.
type sampling uint8

const (
	optional sampling = iota // leave it out
	required                 // fail
	lasting                  // take the last row before
)

// find returns an element at the step of the positions, or nil. It must have
// one of the shapes.
func (r *reader) find(name string, s sampling, shapes ...[]int) (*element, error) {
	e, rows, err := r.open(name)
	if e == nil {
		return nil, err
	}
	if !slices.ContainsFunc(shapes, func(shape []int) bool { return slices.Equal(shape, e.shape) }) {
		return nil, fmt.Errorf("%s has the shape %v in a frame, not %v", e.path, e.shape, shapes[0])
	}
	if len(e.index) == 0 {
		return e, nil
	}
	row, exact, err := r.search(r.group+"/"+name+"/step", rows)
	switch {
	case err != nil:
		return nil, err
	case exact, s == lasting && row >= 0:
		e.index[0] = row
		return e, nil
	case s == optional:
		return nil, nil
	}
	return nil, fmt.Errorf("%s has no values for step %d", e.path, r.step)
}

// search finds the last of an element's rows that is not after the frame.
func (r *reader) search(steps string, rows int) (row int, exact bool, err error) {
	at, err := clock[int64](r, steps)
	if err != nil {
		return 0, false, err
	}
	// Most elements keep pace with the positions, even where steps repeat.
	if r.frame < rows {
		if step, err := at(r.frame); err != nil || step == r.step {
			return r.frame, true, err
		}
	}
	row = -1
	for end := rows; row+1 < end; {
		middle := row + (end-row)/2
		step, err := at(middle)
		if err != nil {
			return 0, false, err
		}
		if step <= r.step {
			row, exact = middle, step == r.step
		} else {
			end = middle
		}
	}
	return row, exact, nil
}

// clock reads an element's steps or times. They are a list, or else a fixed
// interval with an optional offset.
func clock[T int64 | float64](r *reader, path string) (func(row int) (T, error), error) {
	if found, err := r.file.Has(path); err == nil && !found {
		return nil, fmt.Errorf("%s is missing", path)
	}
	set, err := r.numeric(path)
	if err != nil {
		return nil, err
	}
	value := make([]T, 1)
	if shape := set.Shape(); len(shape) > 0 {
		return func(row int) (T, error) {
			if len(shape) > 1 || row >= shape[0] {
				return 0, fmt.Errorf("%s has the shape %v, and so no entry for frame %d", path, shape, row)
			}
			err := hdf5.Read(value, set, row)
			return value[0], err
		}, nil
	}
	offset, err := one(r.file.Numbers(path, "offset"))
	if err != nil && !errors.Is(err, hdf5.ErrNoAttribute) {
		return nil, err
	}
	return func(row int) (T, error) { return T(offset) + T(row)*value[0], nil }, hdf5.ReadBlock(value, set, nil, nil)
}

// readRange fills dst with the entries of e's first axis from first on.
func readRange[T int64 | float64](dst []T, e *element, first int) error {
	start, count := append(slices.Clone(e.index), first), slices.Repeat([]int{1}, len(e.index))
	start = append(start, make([]int, len(e.shape)-1)...)
	count = append(append(count, len(dst)/product(e.shape[1:])), e.shape[1:]...)
	if err := hdf5.ReadBlock(dst, e.set, start, count); err != nil {
		return fmt.Errorf("%s: %w", e.path, err)
	}
	for _, x := range dst {
		if x := float64(x); math.IsNaN(x) || math.IsInf(x, 0) {
			return fmt.Errorf("%s holds %v", e.path, x)
		}
	}
	return nil
}

// unit returns a dataset's unit, or "".
func (r *reader) unit(path string) (string, error) {
	unit, err := one(r.file.Strings(path, "unit"))
	if errors.Is(err, hdf5.ErrNoAttribute) {
		err = nil
	}
	return strings.TrimSpace(unit), err
}

// scale returns the factor that takes a dataset's numbers to the unit to. In
// a file that has units, one without is taken to be in assumed, unless that is "".
func (r *reader) scale(path, to, assumed string) (float64, error) {
	if r.label != nil {
		return 1, nil
	}
	unit, err := r.unit(path)
	switch {
	case err != nil:
		return 0, err
	case unit == "" && r.lengthUnit == "":
		return 1, nil
	case r.lengthUnit == "":
		return 0, fmt.Errorf("%s has the unit %q, but the positions have none", path, unit)
	case unit == "" && assumed == "":
		return 0, fmt.Errorf("%s has no unit, but the positions are in %q", path, r.lengthUnit)
	case unit == "":
		unit = assumed
	}
	factor, err := conversion(unit, to)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	return factor, nil
}
