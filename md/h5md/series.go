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

// perAtom puts at most limit atoms in a chunk. So rows that arrive in pieces
// never share one.
func perAtom(atoms, limit int) chunking {
	rows := maxChunkRows
	for rows > 1 && rows*atoms > min(limit, sharedChunkSize/24) {
		rows /= 2
	}
	pieces := (atoms-1)/min(limit, maxPieceAtoms) + 1
	return chunking{atoms, rows, (atoms + pieces - 1) / pieces}
}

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

func (s *series[T]) take(row, first, n int) error {
	if s.rows > 1 {
		slot := s.chunk[row%s.rows*s.piece:][:s.piece]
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
	if s.rows == 1 {
		return nil
	}
	s.offset[0] = row - row%s.rows
	return hdf5.WriteChunk(s.set, s.offset, s.chunk)
}
