package arrayfile

import (
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/internal/hdf5"
)

// Load reads a dataset that matches want, converted to T. piece receives the
// indices [first, end) of Dims[0], and may change data. For dataset "" Load
// takes /field, or else the file's only dataset.
//
// The checksum is known only after the last piece, so on an error the caller
// must discard all that it received.
func Load[T Float](path, dataset string, want Array, piece func(first, end int, data []T)) error {
	if err := load(path, dataset, want, pieceBytes, piece); err != nil {
		return fmt.Errorf("load %s: %w", path, err)
	}
	return nil
}

func load[T Float](path, dataset string, want Array, limit int, piece func(first, end int, data []T)) error {
	if err := want.check(); err != nil {
		return err
	}
	f, err := open(path)
	if err != nil {
		return err
	}
	// Nothing was written, so a failure to close loses nothing.
	defer func() { _ = f.Close() }()
	d, name, err := find(f, dataset)
	if err != nil {
		return err
	}
	s, err := match(d, want)
	switch {
	case err != nil:
	case s.number.Size == 4 && !s.number.Integer:
		err = readField[float32](s, want, limit, piece)
	default:
		err = readField[float64](s, want, limit, piece)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// source is a dataset that fits the field.
type source struct {
	set    *hdf5.Dataset
	number hdf5.Number
	label  *label // nil unless Weft wrote it
}

func match(d *hdf5.Dataset, want Array) (s source, err error) {
	s.set = d
	// A newer format may give any of the rest another meaning.
	if s.label, err = readLabel(d); err != nil {
		return s, err
	}
	if s.number, err = d.Number(); err != nil {
		return s, err
	}
	dims := d.Shape()
	switch {
	case s.label != nil && s.label.shape != want.Shape:
		err = fmt.Errorf("it holds %q with extents %v, but the field is %q with extents %v", s.label.shape, dims, want.Shape, want.Dims)
	case s.label != nil && s.label.sites != want.Sites:
		err = fmt.Errorf("it holds %s sites, but the field has %s sites", s.label.sites, want.Sites)
	case !slices.Equal(dims, want.Dims):
		err = fmt.Errorf("it has extents %v, but the field has %v", dims, want.Dims)
	case s.number.Complex && !want.Complex:
		err = fmt.Errorf("it is complex with extents %v, but the field is real with extents %v", dims, want.Dims)
	}
	return s, err
}

// readField reads as S and converts to T. For Weft's files S is the stored
// type, whose bytes the checksum covers.
func readField[S, T Float](s source, want Array, limit int, piece func(first, end int, data []T)) error {
	// A piece is one read, because every read inflates anew each compressed
	// chunk that it touches. So the limit applies to the wider type.
	rows, width := want.pieceRows(max(sizeOf[S](), sizeOf[T]()), limit), want.rowLength()
	read, storedWidth := hdf5.Read[S], width
	if s.number.Complex {
		read = hdf5.ReadComplex[S]
	} else if want.Complex {
		storedWidth /= 2
	}
	buffer := make([]T, rows*width)
	scratch, shared := any(buffer).([]S)
	if !shared {
		scratch = make([]S, rows*storedWidth)
	}
	sum := newChecksum()
	for first := 0; first < want.Dims[0]; first += rows {
		end := min(first+rows, want.Dims[0])
		stored, data := scratch[:(end-first)*storedWidth], buffer[:(end-first)*width]
		if err := read(stored, s.set, first); err != nil {
			return err
		}
		if s.label != nil {
			sum.add(bytesOf(stored))
		}
		if storedWidth != width {
			makeComplex(data, stored)
		} else if !shared {
			for i, x := range stored {
				data[i] = T(x)
			}
		}
		piece(first, end, data)
	}
	if s.label != nil && s.label.checksum != sum.String() {
		return fmt.Errorf("wrong checksum: the data gives %s, but %s was saved; the file is damaged, or was edited (then delete its attribute %s)",
			sum, s.label.checksum, formatAttribute)
	}
	return nil
}

// makeComplex runs backwards, so that src may be the first half of dst.
func makeComplex[S, T Float](dst []T, src []S) {
	for i := len(src) - 1; i >= 0; i-- {
		dst[2*i], dst[2*i+1] = T(src[i]), 0
	}
}
