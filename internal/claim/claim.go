package claim

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// ErrBusy means that a running job is writing the file.
var ErrBusy = errors.New("a running job is writing it")

// Claim is the sole right to write a path. The lock is on a file of its own,
// since it must outlast a rename, and one on an HDF5 file would keep readers out.
//
// A failure of the file system is an [fs.PathError] with the caller's name for
// the file.
type Claim struct {
	name      string // as the caller gave it
	path      string
	draft     string
	overwrite bool         // also set once the file is this claim's own
	lock      *flock.Flock // nil once released
}

// New takes the lock. If a running job holds path, the error matches ErrBusy.
// Unless overwrite is set, a path that exists or is held gives an error that
// matches fs.ErrExist. A symbolic link is followed, and stays.
func New(path string, overwrite bool) (*Claim, error) {
	c := &Claim{name: path, overwrite: overwrite}
	if err := c.take(); err != nil {
		return nil, c.named(err)
	}
	return c, nil
}

func (c *Claim) take() (err error) {
	// As with O_EXCL, even a link to nothing takes the name.
	if _, err := os.Readlink(c.name); err == nil && !c.overwrite {
		if _, err := os.Stat(c.name); err != nil {
			return fs.ErrExist
		}
	}
	if c.path, err = resolve(c.name); err != nil {
		return err
	}
	if info, err := os.Stat(c.path); err == nil && !info.Mode().IsRegular() {
		if !c.overwrite {
			return fmt.Errorf("%w, and is not a regular file", fs.ErrExist)
		}
		return errors.New("it is not a regular file")
	}
	hidden := filepath.Join(filepath.Dir(c.path), "."+filepath.Base(c.path))
	c.draft = hidden + ".weft-new"
	if c.lock, err = acquire(hidden + ".weft-lock"); err != nil {
		if errors.Is(err, ErrBusy) && !c.overwrite {
			err = fmt.Errorf("%w, and %w", fs.ErrExist, err)
		}
		return err
	}
	// Only a killed job leaves a draft behind.
	if err := errors.Join(c.vacant(), removeIfPresent(c.draft)); err != nil {
		_ = c.Release()
		return err
	}
	return nil
}

// Path returns the absolute name of the file, with links followed.
func (c *Claim) Path() string { return c.path }

// Release gives up the right. A second call does nothing.
func (c *Claim) Release() error {
	lock := c.lock
	if lock == nil {
		return nil
	}
	c.lock = nil
	// The lock's file goes while it is still held.
	return c.named(errors.Join(removeIfPresent(lock.Path()), lock.Unlock()))
}

func (c *Claim) vacant() error {
	if _, err := os.Lstat(c.path); err == nil && !c.overwrite {
		return fs.ErrExist
	}
	return nil
}

func (c *Claim) named(err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: "cannot write", Path: c.name, Err: WithoutPath(err)}
}

func removeIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// WithoutPath drops from an error a file's name, which the caller repeats or
// the user never gave.
func WithoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}
