package h5md

import (
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/internal/hdf5"
)

// Chunk sizes. Small rows share a chunk, so that they cost little index and
// few calls. Large rows are cut into pieces, so that conversion stays in the
// cache and needs no copy of the frame.
const (
	maxChunkRows    = 256
	sharedChunkSize = 256 << 10 // bytes of float64; cut needs it to fit libhdf5's chunk cache of 1 MiB
	maxPieceAtoms   = 32 << 10
)

// chunking says how a series is cut up.
type chunking struct {
	shape []int // of a row, in elements
	atoms int   // in a row that has one element for each; else 0, and rows stay whole
	rows  int   // in a chunk: a power of two, so that all chunk boundaries nest
	piece int   // elements of each row in a chunk
}

// sharing returns how many rows of n elements share a chunk of at most limit.
func sharing(n, limit int) int {
	rows := maxChunkRows
	for rows > 1 && rows*n > limit {
		rows /= 2
	}
	return rows
}

// whole is for rows that do not depend on the atoms.
func whole(shape ...int) chunking {
	return chunking{shape: slices.Clone(shape), rows: sharing(product(shape), sharedChunkSize/24), piece: product(shape)}
}

// perAtom puts at most limit atoms in a chunk.
func perAtom(atoms, limit int) chunking {
	pieces := (atoms-1)/min(limit, maxPieceAtoms) + 1
	return chunking{[]int{atoms}, atoms, sharing(atoms, min(limit, sharedChunkSize/24)), (atoms + pieces - 1) / pieces}
}

// direct reports whether rows go straight to chunks of their own.
func (c *chunking) direct() bool { return c.atoms > 0 && c.rows == 1 }

// pieces returns how many chunks a row is spread over.
func (c *chunking) pieces() int { return (product(c.shape)-1)/c.piece + 1 }

// source returns len(scratch) elements of the current piece, from first on.
// It may return its own memory in place of scratch.
type source[T hdf5.Element] func(scratch []T, first int) []T

func single[T hdf5.Element](value *T) source[T] {
	return func(scratch []T, _ int) []T {
		scratch[0] = *value
		return scratch
	}
}

func verbatim[T hdf5.Element](row []T) source[T] {
	return func(scratch []T, first int) []T { return row[first:][:len(scratch)] }
}

func scaled(row [][3]float64, scale float64) source[[3]float64] {
	return func(scratch [][3]float64, first int) [][3]float64 {
		src := row[first:][:len(scratch)]
		for i := range scratch {
			d, s := &scratch[i], &src[i]
			d[0], d[1], d[2] = scale*s[0], scale*s[1], scale*s[2]
		}
		return scratch
	}
}

func narrowed(row [][3]float64, scale float64) source[[3]float32] {
	return func(scratch [][3]float32, first int) [][3]float32 {
		src := row[first:][:len(scratch)]
		for i := range scratch {
			d, s := &scratch[i], &src[i]
			d[0], d[1], d[2] = float32(scale*s[0]), float32(scale*s[1]), float32(scale*s[2])
		}
		return scratch
	}
}

// description is the part of a series that does not depend on its type.
type description struct {
	chunking
	path, unit string
	set        *hdf5.Dataset
}

func (d *description) describe() *description { return d }

// length returns the rows within the dataset's extent.
func (d *description) length() int { return d.set.Shape()[0] }

// series is a dataset that grows by one row at a time.
type series[T hdf5.Element] struct {
	description
	source source[T]
	chunk  []T
	offset []int
}

func newSeries[T hdf5.Element](path, unit string, c chunking, src source[T]) *series[T] {
	return &series[T]{description: description{chunking: c, path: path, unit: unit}, source: src}
}

// numbers returns the type of the dataset's numbers, and their shape in a row.
func (s *series[T]) numbers() (hdf5.Type, []int) {
	typ, count := hdf5.TypeOf[T]()
	if count > 1 {
		return typ, append(slices.Clone(s.shape), count)
	}
	return typ, s.shape
}

func (s *series[T]) chunkShape() []int {
	_, row := s.numbers()
	chunk := append([]int{s.rows}, row...)
	if s.atoms > 0 {
		chunk[1] = s.piece
	}
	return chunk
}

func (s *series[T]) create(f *hdf5.File) (err error) {
	typ, row := s.numbers()
	s.set, err = f.NewGrowing(typ, row, s.chunkShape())
	s.allocate()
	return err
}

func (s *series[T]) open(f *hdf5.File) (err error) {
	typ, row := s.numbers()
	if s.set, err = f.Growing(s.path, typ, row); err != nil {
		return err
	}
	// The atoms' chunks follow the Piece that the file was created with.
	chunk := s.set.Chunk()
	if s.atoms > 0 && chunk[0] == 1 && chunk[1] <= maxPieceAtoms {
		s.rows, s.piece = 1, chunk[1]
	} else if s.atoms > 0 {
		s.chunking = perAtom(s.atoms, chunk[0]*s.atoms)
	}
	if !slices.Equal(chunk, s.chunkShape()) {
		return fmt.Errorf("%s has chunks of the shape %v, so another program has rewritten it", s.path, chunk)
	}
	s.allocate()
	return nil
}

func (s *series[T]) allocate() {
	s.chunk, s.offset = make([]T, s.rows*s.piece), make([]int, len(s.chunkShape()))
}

func (s *series[T]) start() error { return hdf5.WriteChunk(s.set, s.offset, s.chunk) }

func (s *series[T]) cut(rows int) error {
	length, start := s.length(), rows-rows%s.rows
	if start < rows {
		if err := hdf5.Read(s.chunk[:min(length-start, s.rows)*s.piece], s.set, start); err != nil {
			return err
		}
	}
	if length == rows {
		return nil
	}
	if err := s.set.SetRows(rows); err != nil || start == rows {
		return err
	}
	// This keeps libhdf5 from zeroing the chunk's later rows before they are hidden.
	return s.store(rows - 1)
}

func (s *series[T]) take(row, first, n int) error {
	if !s.direct() {
		slot := s.chunk[row%s.rows*s.piece:][:s.piece]
		if s.atoms > 0 {
			slot = slot[first:][:n]
		}
		copy(slot, s.source(slot, 0))
		return nil
	}
	// Chunks divide a row evenly, to waste no space, so one may span two calls.
	for at, end := first, first+n; at < end; {
		start := at - at%s.piece
		stop := min(start+s.piece, s.atoms)
		slot := s.chunk[at-start : min(stop, end)-start]
		data := s.source(slot, at-first)
		if len(data) < s.piece {
			copy(slot, data)
			data = s.chunk
		}
		if at += len(slot); at == stop {
			s.offset[0], s.offset[1] = row, start
			if err := hdf5.WriteChunk(s.set, s.offset, data); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *series[T]) store(row int) error {
	if s.direct() {
		return nil
	}
	s.offset[0] = row - row%s.rows
	return hdf5.WriteChunk(s.set, s.offset, s.chunk)
}
