package h5md

import "github.com/weft-hpc/weft/internal/hdf5"

// Chunk sizes. Small rows share a chunk, so that they cost little index and
// few calls. Large rows are cut into pieces, so that conversion stays in the
// cache and needs no copy of the frame.
const (
	maxChunkRows    = 256
	sharedChunkSize = 256 << 10 // bytes of float64 vectors
	maxPieceAtoms   = 32 << 10
)

// chunking says how a series is cut up.
type chunking struct {
	atoms int // in a row; 0 when a row is one element
	rows  int // in a chunk: a power of two, so that all chunk boundaries nest
	piece int // elements of each row in a chunk
}

var perFrame = chunking{rows: maxChunkRows, piece: 1}

func perAtom(atoms int) chunking {
	rows := maxChunkRows
	for rows > 1 && rows*atoms*24 > sharedChunkSize {
		rows /= 2
	}
	pieces := (atoms + maxPieceAtoms - 1) / maxPieceAtoms
	return chunking{atoms, rows, (atoms + pieces - 1) / pieces}
}

// source returns len(scratch) elements of the current row, from first on. It
// may return its own memory in place of scratch.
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

// series is a dataset that grows by one row at a time.
type series[T hdf5.Element] struct {
	chunking
	set    *hdf5.Dataset
	source source[T]
	chunk  []T
	offset []int
}

func newSeries[T hdf5.Element](f *hdf5.File, c chunking, src source[T]) (*series[T], error) {
	row, chunk := []int{}, []int{c.rows}
	if c.atoms > 0 {
		row, chunk = append(row, c.atoms), append(chunk, c.piece)
	}
	typ, count := hdf5.TypeOf[T]()
	if count > 1 {
		row, chunk = append(row, count), append(chunk, count)
	}
	set, err := f.NewGrowing(typ, row, chunk)
	if err != nil {
		return nil, err
	}
	return &series[T]{c, set, src, make([]T, c.rows*c.piece), make([]int, len(chunk))}, nil
}

func (s *series[T]) dataset() *hdf5.Dataset { return s.set }

func (s *series[T]) start() error { return hdf5.WriteChunk(s.set, s.offset, s.chunk) }

func (s *series[T]) take(row int) {
	if s.rows > 1 {
		slot := s.chunk[row%s.rows*s.piece:][:s.piece]
		copy(slot, s.source(slot, 0))
	}
}

func (s *series[T]) store(row int) error {
	s.offset[0] = row - row%s.rows
	if s.rows > 1 {
		return hdf5.WriteChunk(s.set, s.offset, s.chunk)
	}
	for first := 0; first < s.atoms; first += s.piece {
		piece := s.source(s.chunk[:min(s.piece, s.atoms-first)], first)
		if len(piece) < s.piece {
			copy(s.chunk, piece)
			piece = s.chunk
		}
		s.offset[1] = first
		if err := hdf5.WriteChunk(s.set, s.offset, piece); err != nil {
			return err
		}
	}
	return nil
}
