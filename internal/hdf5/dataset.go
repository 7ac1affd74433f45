package hdf5

import (
	"fmt"
	"slices"
	"strings"
)

// Dataset is an array in a file. A row is one index of its first dimension.
type Dataset struct {
	id    hid
	shape []int

	// The rest is set only for a dataset from NewGrowing or Growing.
	chunk   []int
	typ     Type
	indexed bool
}

// NewDataset makes a dataset of fixed shape. It has no name until Link.
func (f *File) NewDataset(t Type, shape []int) (*Dataset, error) {
	d := &Dataset{shape: slices.Clone(shape)}
	return f.adopt(d, do(func(c *calls) {
		d.id = c.keep(lib.dCreate(f.id, lib.types[t], c.space(sizes(shape), nil), c.creation(lib.datasetCreation), defaults))
	}))
}

// NewGrowing makes a dataset with no rows and no limit on their number. row is
// the shape of one; chunk has one more dimension. It has no name until Link.
func (f *File) NewGrowing(t Type, row, chunk []int) (*Dataset, error) {
	d := &Dataset{shape: append([]int{0}, row...), chunk: slices.Clone(chunk), typ: t}
	return f.adopt(d, do(func(c *calls) {
		limit := sizes(d.shape)
		limit[0] = unlimited
		options := c.creation(lib.datasetCreation)
		c.check(lib.pChunk(options, int32(len(chunk)), sizes(chunk)))
		d.id = c.keep(lib.dCreate(f.id, lib.types[t], c.space(sizes(d.shape), limit), options, defaults))
	}))
}

// Dataset opens the dataset at path. It refuses one that lies in other files,
// with ErrElsewhere, and one that needs a filter which the library lacks.
func (f *File) Dataset(path string) (*Dataset, error) {
	if strings.ContainsRune(path, 0) {
		return nil, fmt.Errorf("%q: an HDF5 name cannot hold the zero byte", path)
	}
	d := new(Dataset)
	return f.adopt(d, about(path, do(func(c *calls) {
		d.id = local(c, lib.dOpen, f, path)
		// A dataset left open would keep its file open past Close.
		defer func() {
			if c.err != nil {
				c.borrow(d.id, lib.dClose)
			}
		}()
		// Asking a virtual dataset for its shape may open its sources.
		if c.checkStorage(d.id); c.err != nil {
			return
		}
		shape := make([]hsize, maxRank)
		rank := lib.sShape(c.borrow(lib.dSpace(d.id), lib.sClose), shape, nil)
		c.check(herr(rank))
		d.shape = ints(shape[:max(rank, 0)])
	})))
}

// Growing opens a dataset that NewGrowing made with this type and shape of row,
// and that has had a chunk written.
func (f *File) Growing(path string, t Type, row []int) (*Dataset, error) {
	d, err := f.Dataset(path)
	if err != nil {
		return nil, err
	}
	if len(d.shape) == 0 || !slices.Equal(d.shape[1:], row) {
		return nil, fmt.Errorf("%s has the shape %v, not rows of %v", path, d.shape, row)
	}
	number, err := d.Number()
	if err != nil {
		return nil, about(path, err)
	}
	if want := t.number(); number != want {
		return nil, fmt.Errorf("%s holds %v, not %v", path, number, want)
	}
	chunk := make([]hsize, len(d.shape))
	if err := do(func(c *calls) {
		c.count(lib.pChunkOf(c.borrow(lib.dCreation(d.id), lib.pClose), int32(len(chunk)), chunk))
	}); err != nil {
		return nil, about(path, err)
	}
	d.chunk, d.typ, d.indexed = ints(chunk), t, true
	return d, nil
}

func (f *File) adopt(d *Dataset, err error) (*Dataset, error) {
	if err != nil {
		return nil, err
	}
	f.sets = append(f.sets, d)
	return d, nil
}

// Shape returns the extent of each dimension.
func (d *Dataset) Shape() []int { return slices.Clone(d.shape) }

// Chunk returns the shape of a growing dataset's chunks.
func (d *Dataset) Chunk() []int { return slices.Clone(d.chunk) }

// SetRows changes the number of rows. Readers see it after the next Flush.
//
// When rows go, so do their chunks. In a chunk that keeps some of its rows, the
// others become zeros at the start of that Flush, while readers still see them,
// unless WriteChunk replaces that chunk first.
func (d *Dataset) SetRows(n int) error {
	shape := sizes(d.shape)
	shape[0] = hsize(n)
	if err := do(func(c *calls) { c.check(lib.dExtent(d.id, shape)) }); err != nil {
		return err
	}
	d.shape[0] = n
	return nil
}

// Write stores whole rows, from row first on, converted to the dataset's type.
func Write[T Element](d *Dataset, first int, src []T) error {
	return d.transfer(lib.dWrite, first, bufferOf(src))
}

// Read fills dst with whole rows, from row first on, converted to dst's type.
func Read[T Element](dst []T, d *Dataset, first int) error {
	return d.transfer(lib.dRead, first, bufferOf(dst))
}

func (d *Dataset) transfer(move transfer, first int, b buffer) error {
	if b.numbers == 0 {
		return nil
	}
	width := 0
	if len(d.shape) > 0 {
		width = product(d.shape[1:])
	}
	if width == 0 || b.numbers%width != 0 || first < 0 || first+b.numbers/width > d.shape[0] {
		return fmt.Errorf("hdf5: %d numbers from row %d are not whole rows of a dataset of shape %v", b.numbers, first, d.shape)
	}
	start, count := make([]hsize, len(d.shape)), sizes(d.shape)
	start[0], count[0] = hsize(first), hsize(b.numbers/width)
	return d.transferBlock(move, start, count, b)
}

// WriteAll stores the whole of a dataset, which may be a scalar.
func WriteAll[T Element](d *Dataset, src []T) error {
	return d.transferBlock(lib.dWrite, make([]hsize, len(d.shape)), sizes(d.shape), bufferOf(src))
}

// ReadBlock fills dst with count indices of each dimension, from start on. For a
// scalar both are empty.
func ReadBlock[T Element](dst []T, d *Dataset, start, count []int) error {
	return d.transferBlock(lib.dRead, sizes(start), sizes(count), bufferOf(dst))
}

func (d *Dataset) transferBlock(move transfer, start, count []hsize, b buffer) error {
	if len(start) != len(d.shape) || len(count) != len(d.shape) || product(ints(count)) != b.numbers {
		return fmt.Errorf("hdf5: %d numbers are not a block %v at %v of a dataset of shape %v", b.numbers, count, start, d.shape)
	}
	if b.numbers == 0 {
		return nil
	}
	return do(func(c *calls) {
		selection := c.borrow(lib.dSpace(d.id), lib.sClose)
		if len(d.shape) > 0 {
			c.check(lib.sSelect(selection, selectSet, start, nil, count, nil))
		}
		if c.err == nil {
			c.check(move(d.id, lib.types[b.typ], c.space(count, nil), selection, defaults, b.data))
		}
	})
}

// WriteChunk writes the whole chunk that starts at offset straight from src,
// with no cache or copy. A chunk that exists is rewritten in place.
//
// The chunk may start at the row just past the last. That lets a caller flush
// data, and the index entry that finds it, before SetRows shows it to readers.
func WriteChunk[T Element](d *Dataset, offset []int, src []T) error {
	b := bufferOf(src)
	if d.chunk == nil || len(offset) != len(d.chunk) || b.typ != d.typ || b.numbers != product(d.chunk) {
		return fmt.Errorf("hdf5: %d elements of %T at %v are not a chunk of shape %v and the dataset's type", len(src), src, offset, d.chunk)
	}
	return do(func(c *calls) {
		write := func() {
			c.check(lib.dWriteChunk(d.id, defaults, 0, sizes(offset), uintptr(b.numbers*typeSizes[b.typ]), b.data))
		}
		if !d.indexed && d.shape[0] == 0 {
			// libhdf5 makes no chunk index for a dataset without rows. A row
			// that comes and goes takes its chunk along, but leaves the index.
			c.check(lib.dExtent(d.id, append([]hsize{1}, sizes(d.shape[1:])...)))
			write()
			c.check(lib.dExtent(d.id, sizes(d.shape)))
		}
		if c.err == nil {
			write()
			d.indexed = true
		}
	})
}

func (c *calls) space(shape, limit []hsize) hid {
	return c.borrow(lib.sCreateSimple(int32(len(shape)), shape, limit), lib.sClose)
}

func sizes(shape []int) []hsize {
	s := make([]hsize, len(shape))
	for i, n := range shape {
		s[i] = hsize(n)
	}
	return s
}

func ints(shape []hsize) (s []int) {
	for _, n := range shape {
		s = append(s, int(n))
	}
	return s
}

func product(shape []int) int {
	p := 1
	for _, n := range shape {
		p *= n
	}
	return p
}
