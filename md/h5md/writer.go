package h5md

import (
	"fmt"
	"io/fs"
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
	done    chan struct{}
	failure atomic.Pointer[error]
	closed  bool

	atoms, piece int // as in the trajectory
}

// job is the piece in the buffer, which starts at atom first, or else
// a thermo row.
type job struct {
	frame  bool
	first  int
	thermo Thermo
}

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
	w := &Writer{
		path:  path,
		blank: t.frame,
		atoms: t.atoms,
		piece: t.piece,
		free:  make(chan struct{}, 1),
		queue: make(chan job, queueLength),
		done:  make(chan struct{}),
	}
	w.free <- struct{}{}
	go w.run(t)
	return w, nil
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
// one entry for each atom of that piece. Step, Time, Lo and Edges carry over from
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
		b.First, b.Step, b.Time, b.Lo, b.Edges = first, f.Step, f.Time, f.Lo, f.Edges
	}
	*f = b
	fill(f)
	if !same(f.Position, b.Position) || !same(f.Image, b.Image) || !same(f.Velocity, b.Velocity) || !same(f.Force, b.Force) {
		return fmt.Errorf("cannot write %s: a slice of the frame was replaced rather than filled", w.path)
	}
	w.queue <- job{frame: true, first: first}
	queued = true
	return nil
}

func same[T hdf5.Element](a, b []T) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0])
}

// WriteThermo queues a row. It reports the failure of any earlier write.
func (w *Writer) WriteThermo(row Thermo) error {
	if err := w.usable(); err != nil {
		return err
	}
	w.queue <- job{thermo: row}
	return nil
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
		select {
		case j, open = <-w.queue:
			if open && err == nil {
				err = w.write(t, j)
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
		if j.frame {
			w.free <- struct{}{}
		}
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

func (w *Writer) write(t *trajectory, j job) error {
	if j.frame {
		t.frame = w.buffer
		return t.writePiece(j.first)
	}
	return t.writeThermo(j.thermo)
}

func (w *Writer) fail(t *trajectory, cause error) {
	err := fmt.Errorf("cannot write %s (frames kept: %d): %w", w.path, t.frames.published, cause)
	w.failure.Store(&err)
}
