package h5md

import (
	"fmt"
	"io/fs"
	"slices"
	"sync/atomic"
	"time"

	"github.com/weft-hpc/weft/internal/claim"
	"github.com/weft-hpc/weft/internal/hdf5"
)

// ErrBusy means that a running job is writing the file.
var ErrBusy = claim.ErrBusy

const (
	// stagePause is how long a row waits at each of a table's two early stages
	// when no full chunk pushes it on.
	stagePause = 50 * time.Millisecond
	// queueLength lets thermo rows pile up behind a large frame.
	queueLength = 4096
)

// Writer writes one trajectory. Call its methods from one goroutine at a time.
type Writer struct {
	path    string
	buffer  Frame // what fill sees; its slices are those of the trajectory's frame
	blank   Frame // those slices, whatever fill does to buffer
	free    chan struct{}
	queue   chan job
	spare   chan []float64 // for the values of thermo rows
	synced  chan Mark
	done    chan struct{}
	failure atomic.Pointer[error]
	closed  bool

	atoms, piece int // as in the trajectory
	flat, tilted bool
	rowWidth     int
	resultSizes  map[string]int
}

// job is a task for the background goroutine.
type job struct {
	kind  jobKind
	first int       // of a pieceJob: the atom that the buffer starts at
	row   thermoRow // of a thermoJob; a resultJob has just the values
	name  string    // of a resultJob
}

type jobKind uint8

const (
	noJob jobKind = iota
	pieceJob
	thermoJob
	resultJob
	syncJob
)

// Available loads libhdf5. Its error says what to install.
func Available() error { return hdf5.Load() }

// Create starts a trajectory. It keeps no reference to h's slices.
//
// If a running job holds path, the error matches ErrBusy. Unless overwrite is
// set, a path that exists or is held gives an error that matches fs.ErrExist.
// An old file is replaced only once the new one is ready.
func Create(path string, h Header, overwrite bool) (*Writer, error) {
	if err := Available(); err != nil {
		return nil, err
	}
	t, err := newTrajectory(path, &h, overwrite)
	if err != nil {
		return nil, fmt.Errorf("cannot create %s: %w", path, err)
	}
	return newWriter(path, &h, t), nil
}

func newWriter(path string, h *Header, t *trajectory) *Writer {
	w := &Writer{
		path: path, blank: t.frame, atoms: t.atoms, piece: t.piece,
		flat: h.Flat, tilted: h.Tilted, rowWidth: h.rowWidth(),
		resultSizes: make(map[string]int),
		free:        make(chan struct{}, 1),
		queue:       make(chan job, queueLength),
		spare:       make(chan []float64, queueLength),
		synced:      make(chan Mark),
		done:        make(chan struct{}),
	}
	for _, r := range h.Results {
		w.resultSizes[r.Name] = r.size()
	}
	w.free <- struct{}{}
	go w.run(t)
	return w
}

// WriteFrame waits until the frame buffer is free, calls fill on it, and
// leaves it to be written in the background. It reports the failure of any
// earlier write.
//
// The slices of the elements that are written have one entry for each atom and
// still hold the last frame; the others are nil. fill must set their entries,
// not replace them, and must not keep them.
//
// With Header.Piece, fill is called for each piece in order, and the slices have
// one entry for each atom of that piece. Step, Time and the box carry over from
// one call to the next, and those of the last are stored. An error may come
// before or between pieces, and the frame is then left out.
func (w *Writer) WriteFrame(fill func(*Frame)) error {
	for first := 0; first < w.atoms; first += w.piece {
		if err := w.writePiece(first, fill); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) writePiece(first int, fill func(*Frame)) error {
	<-w.free
	queued := false
	defer func() {
		if !queued {
			w.free <- struct{}{}
		}
	}()
	if err := w.usable(); err != nil {
		return err
	}
	f, b := &w.buffer, w.blank.cut(w.atoms-first)
	if first > 0 {
		b.First, b.Step, b.Time, b.Lo, b.Edges, b.Tilt = first, f.Step, f.Time, f.Lo, f.Edges, f.Tilt
	}
	*f = b
	fill(f)
	if !same(f.Position, b.Position) || !same(f.Image, b.Image) || !same(f.Velocity, b.Velocity) || !same(f.Force, b.Force) {
		return fmt.Errorf("cannot write %s: a slice of the frame was replaced rather than filled", w.path)
	}
	if !w.tilted && f.Tilt != [3]float64{} {
		return fmt.Errorf("cannot write %s: a frame has a tilt, but the header is not Tilted", w.path)
	}
	if w.flat && f.Edges[2] == 0 {
		// MDAnalysis takes a box with no volume for no box.
		f.Lo[2], f.Edges[2] = -0.5, 1
	}
	w.queue <- job{kind: pieceJob, first: first}
	queued = true
	return nil
}

func same[T hdf5.Element](a, b []T) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0])
}

// WriteThermo queues a row. values holds all of Header.Columns in order, each
// flattened, and is copied. WriteThermo reports the failure of any earlier write.
func (w *Writer) WriteThermo(step int64, time float64, values []float64) error {
	if err := w.usable(); err != nil {
		return err
	}
	if len(values) != w.rowWidth {
		return fmt.Errorf("cannot write %s: a thermo row has %d values, not %d", w.path, w.rowWidth, len(values))
	}
	var own []float64
	select {
	case own = <-w.spare:
	default:
	}
	w.queue <- job{kind: thermoJob, row: thermoRow{step, time, append(own[:0], values...)}}
	return nil
}

// WriteResult queues new values for one of Header.Results, flattened. It copies
// them, and reports the failure of any earlier write.
//
// A kill leaves the old values or the new. Only if there are more than 512 can it
// leave some of each.
func (w *Writer) WriteResult(name string, values []float64) error {
	if err := w.usable(); err != nil {
		return err
	}
	size, known := w.resultSizes[name]
	if !known {
		return fmt.Errorf("cannot write %s: it has no result %s", w.path, name)
	}
	if len(values) != size {
		return fmt.Errorf("cannot write %s: the result %s has %d values, not %d", w.path, name, size, len(values))
	}
	w.queue <- job{kind: resultJob, name: name, row: thermoRow{values: slices.Clone(values)}}
	return nil
}

// Sync returns once everything written so far is visible and on the disk. Resume
// can go back to the mark, whatever is written later.
func (w *Writer) Sync() (Mark, error) {
	if err := w.usable(); err != nil {
		return Mark{}, err
	}
	w.queue <- job{kind: syncJob}
	at := <-w.synced
	if err := w.failed(); err != nil {
		return Mark{}, err
	}
	return at, nil
}

// Close writes what is queued, syncs the file and releases it. It reports the
// failure of any write, as the same error that other calls gave, and does so
// again if called again.
func (w *Writer) Close() error {
	if !w.closed {
		w.closed = true
		close(w.queue)
		<-w.done
	}
	return w.failed()
}

func (w *Writer) usable() error {
	if w.closed {
		return fmt.Errorf("cannot write %s: %w", w.path, fs.ErrClosed)
	}
	return w.failed()
}

func (w *Writer) failed() error {
	if err := w.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// run is the background goroutine. After a failure it writes nothing more, but
// empties the queue so that the caller never blocks.
func (w *Writer) run(t *trajectory) {
	defer close(w.done)
	var (
		err   error
		pause <-chan time.Time
	)
	for open := true; open; {
		var j job
		var at Mark
		select {
		case j, open = <-w.queue:
			if open && err == nil {
				at, err = w.do(t, j)
			}
		case <-pause:
			pause = nil
			if err == nil {
				err = t.advance()
			}
		}
		if err != nil && w.failed() == nil {
			w.fail(t, err)
		}
		w.answer(j, at)
		if pause == nil && err == nil && !t.settled() {
			pause = time.After(stagePause)
		}
	}
	if err != nil {
		// The caller may have the failure already, and must meet the same one in
		// Close. What goes wrong in giving up follows from it.
		_ = t.abandon()
	} else if err := t.close(); err != nil {
		w.fail(t, err)
	}
}

func (w *Writer) do(t *trajectory, j job) (at Mark, err error) {
	switch j.kind {
	case pieceJob:
		t.frame = w.buffer
		err = t.writePiece(j.first)
	case thermoJob:
		err = t.writeThermo(j.row)
	case resultJob:
		err = t.writeResult(j.name, j.row.values)
	case syncJob:
		at, err = t.sync()
	}
	return at, err
}

// answer hands back what a job held or asked for, even if it failed.
func (w *Writer) answer(j job, at Mark) {
	switch j.kind {
	case pieceJob:
		w.free <- struct{}{}
	case thermoJob:
		select {
		case w.spare <- j.row.values:
		default:
		}
	case syncJob:
		w.synced <- at
	}
}

func (w *Writer) fail(t *trajectory, cause error) {
	err := fmt.Errorf("cannot write %s (frames kept: %d): %w", w.path, t.frames.published, cause)
	w.failure.Store(&err)
}
