package arrayfile

import (
	"errors"
	"fmt"

	"github.com/weft-hpc/weft/internal/hdf5"
)

// Save writes the array to path in T's precision. piece fills data, which
// starts as zeros, with the indices [first, end) of Dims[0].
//
// Save replaces an earlier field file in one step, so a failure or a kill
// leaves that file whole. For any other existing file its error wraps
// fs.ErrExist, and piece is not called.
func Save[T Float](path string, a Array, piece func(first, end int, data []T)) error {
	if err := save(path, a, pieceBytes, piece); err != nil {
		return fmt.Errorf("save %s: %w", path, err)
	}
	return nil
}

func save[T Float](path string, a Array, limit int, piece func(first, end int, data []T)) error {
	if err := errors.Join(a.check(), hdf5.Load()); err != nil {
		return err
	}
	return replace(path, func(draft string) (err error) {
		f, err := hdf5.Create(draft)
		if err != nil {
			return err
		}
		// A file that failed a write cannot be closed, but one whose callback
		// panicked can.
		defer func() {
			if err != nil {
				f.Abandon()
			} else {
				err = f.Close()
			}
		}()
		return writeField(f, a, limit, piece)
	})
}

func writeField[T Float](f *hdf5.File, a Array, limit int, piece func(first, end int, data []T)) error {
	typ, _ := hdf5.TypeOf[T]()
	write := hdf5.Write[T]
	if a.Complex {
		typ, write = hdf5.ComplexOf[T](), hdf5.WriteComplex[T]
	}
	d, err := f.NewDataset(typ, a.Dims)
	if err != nil {
		return err
	}
	if err := f.Link(d, fieldPath); err != nil {
		return err
	}
	rows, width := a.pieceRows(sizeOf[T](), limit), a.rowLength()
	buffer := make([]T, rows*width)
	sum := newChecksum()
	for first := 0; first < a.Dims[0]; first += rows {
		end := min(first+rows, a.Dims[0])
		data := buffer[:(end-first)*width]
		if first > 0 {
			clear(data)
		}
		piece(first, end, data)
		sum.add(bytesOf(data))
		if err := write(d, first, data); err != nil {
			return err
		}
	}
	if err := (label{a.Shape, a.Sites, sum.String()}).write(f); err != nil {
		return err
	}
	return f.Flush()
}
