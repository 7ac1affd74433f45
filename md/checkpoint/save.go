package checkpoint

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/internal/claim"
)

// File is the sole right to write a checkpoint.
type File struct {
	path  string
	claim *claim.Claim // in process 0
}

// Claim keeps other jobs from writing path until Close. It writes no checkpoint.
//
// If a running job holds path, the error matches ErrBusy. Unless overwrite is
// set, a path that exists or is held gives an error that matches fs.ErrExist.
func Claim(path string, overwrite bool) (*File, error) {
	f := &File{path: path}
	var err error
	if process.Index() == 0 {
		f.claim, err = claim.New(path, overwrite)
	}
	if err := f.agree(err); err != nil {
		return nil, err
	}
	return f, nil
}

// Save replaces the checkpoint in one step, and returns once the new one is on
// the disk. After a failure the old one is whole, and Save may be tried again.
func (f *File) Save(c *Content) error {
	p, first, err := c.survey()
	if err := f.agree(cmp.Or(err, checkByteOrder())); err != nil {
		return err
	}
	arrays := c.arrays(p.hasOrigin())
	// The processes number the arrays' bytes as if they lay end to end.
	collect := func(piece []byte, from, to int) {
		start := 0
		for _, a := range arrays {
			end := start + int(p.Atoms)*a.width
			if from < end {
				process.Collect(piece, from, to, a.own, start+first*a.width)
				return
			}
			start = end
		}
	}
	// The error goes round Lead, which would pass on only its text.
	_ = process.Lead(func(announce func(from, to int)) error {
		err = f.claim.Replace(func(w io.Writer) error {
			return write(w, p, c, func(piece []byte, from int) {
				announce(from, from+len(piece))
				collect(piece, from, from+len(piece))
			})
		})
		return nil
	}, func(from, to int) { collect(nil, from, to) })
	return f.agree(err)
}

// write writes a whole file. fill gives the bytes of the arrays from an offset
// on, and no piece spans two arrays.
func write(file io.Writer, p preamble, c *Content, fill func(piece []byte, from int)) error {
	sum := newChecksum()
	w := io.MultiWriter(sum, file)
	if err := binary.Write(w, binary.LittleEndian, p); err != nil {
		return err
	}
	if _, err := w.Write(c.Header); err != nil {
		return err
	}
	buffer, from := make([]byte, min(pieceBytes, p.fileSize())), 0
	for _, a := range c.arrays(p.hasOrigin()) {
		for end := from + int(p.Atoms)*a.width; from < end; {
			piece := buffer[:min(len(buffer), end-from)]
			fill(piece, from)
			if _, err := w.Write(piece); err != nil {
				return err
			}
			from += len(piece)
		}
	}
	_, err := file.Write(sum.Sum(nil))
	return err
}

// Close gives up the right to write. A second call does nothing.
func (f *File) Close() error {
	var err error
	if f.claim != nil {
		err = f.claim.Release()
	}
	return f.agree(err)
}

func (f *File) agree(err error) error {
	if err != nil {
		err = fmt.Errorf("cannot write the checkpoint %s: %w", f.path, claim.WithoutPath(err))
	}
	return agree(err)
}
