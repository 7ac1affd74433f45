package h5md

import (
	"errors"
	"os"

	"github.com/weft-hpc/weft/internal/claim"
	"github.com/weft-hpc/weft/internal/hdf5"
)

// trajectory is an open file, which it alone may write. It works on the goroutine
// that calls it.
type trajectory struct {
	claim *claim.Claim
	file  *hdf5.File
	disk  *os.File // the same file, since libhdf5 never syncs

	// The tables take their rows from frame and row.
	frames, thermo table
	frame          Frame
	row            thermoRow

	results map[string]*hdf5.Dataset

	atoms, piece int // in a whole frame, and in the buffer
}

func newTrajectory(path string, h *Header, overwrite bool) (*trajectory, error) {
	return claimTrajectory(path, h, overwrite, func(t *trajectory) error { return t.create(h) })
}

// claimTrajectory takes the lock, and has open give the trajectory its file.
func claimTrajectory(path string, h *Header, overwrite bool, open func(*trajectory) error) (*trajectory, error) {
	if err := h.validate(); err != nil {
		return nil, err
	}
	c, err := claim.New(path, overwrite)
	if err != nil {
		return nil, claim.WithoutPath(err)
	}
	t := &trajectory{claim: c, frame: h.newFrame(), atoms: h.atoms(), piece: h.piece(h.atoms())}
	t.frames.columns, t.thermo.columns = t.planFrames(h), t.planThermo(h)
	t.results = make(map[string]*hdf5.Dataset)
	if err := open(t); err != nil {
		return nil, errors.Join(claim.WithoutPath(err), t.abandon())
	}
	return t, nil
}

func (t *trajectory) create(h *Header) error {
	return t.claim.Build(func(draft string) (err error) {
		if t.file, err = hdf5.Create(draft); err != nil {
			return err
		}
		if t.disk, err = os.OpenFile(draft, os.O_RDWR, 0); err != nil {
			return err
		}
		return t.layOut(h)
	})
}

// writePiece writes what frame holds, as the atoms from first on.
func (t *trajectory) writePiece(first int) error {
	if left := t.atoms - first; left <= t.piece {
		return t.frames.append(first, left)
	}
	return t.frames.take(first, t.piece)
}

func (t *trajectory) writeThermo(row thermoRow) error {
	t.row.step, t.row.time = row.step, row.time
	copy(t.row.values, row.values)
	return t.thermo.append(0, 0)
}

// writeResult changes nothing but the result's own bytes, in one write.
func (t *trajectory) writeResult(name string, values []float64) error {
	if err := hdf5.WriteAll(t.results[name], values); err != nil {
		return err
	}
	return t.file.Flush()
}

func (t *trajectory) settled() bool { return t.frames.settled() && t.thermo.settled() }

func (t *trajectory) advance() error {
	if err := t.frames.advance(); err != nil {
		return err
	}
	return t.thermo.advance()
}

func (t *trajectory) finish() error {
	if err := t.frames.finish(); err != nil {
		return err
	}
	return t.thermo.finish()
}

func (t *trajectory) sync() (Mark, error) {
	if err := t.finish(); err != nil {
		return Mark{}, err
	}
	return Mark{t.frames.published, t.thermo.published}, claim.WithoutPath(t.disk.Sync())
}

func (t *trajectory) close() error {
	err := t.finish()
	if err == nil {
		err = t.file.Close()
	}
	return errors.Join(err, t.abandon())
}

// abandon syncs what has been written, and lets go of the file.
func (t *trajectory) abandon() error {
	var err error
	if t.file != nil {
		t.file.Abandon()
	}
	if t.disk != nil {
		err = errors.Join(claim.WithoutPath(t.disk.Sync()), claim.WithoutPath(t.disk.Close()))
	}
	return errors.Join(err, t.claim.Release())
}
