package h5md

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
)

// ErrBusy means that a running job is writing the file.
var ErrBusy = errors.New("a running job is writing it")

// claim is the sole right to write a path. The lock is on a file of its own,
// since one on the trajectory would keep HDF5 readers out.
type claim struct {
	path      string
	draft     string // where the file is built
	overwrite bool
	lock      *flock.Flock
}

func newClaim(path string, overwrite bool) (*claim, error) {
	// As with O_EXCL, even a link to nothing takes the name.
	if _, err := os.Readlink(path); err == nil && !overwrite {
		if _, err := os.Stat(path); err != nil {
			return nil, fs.ErrExist
		}
	}
	path, err := resolve(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		if !overwrite {
			return nil, fmt.Errorf("%w, and is not a regular file", fs.ErrExist)
		}
		return nil, errors.New("it is not a regular file")
	}
	hidden := filepath.Join(filepath.Dir(path), "."+filepath.Base(path))
	c := &claim{path: path, draft: hidden + ".weft-new", overwrite: overwrite}
	if c.lock, err = acquire(hidden + ".weft-lock"); err != nil {
		if errors.Is(err, ErrBusy) && !overwrite {
			err = fmt.Errorf("%w, and %w", fs.ErrExist, err)
		}
		return nil, err
	}
	// Only a killed job leaves a draft behind.
	if err := errors.Join(c.vacant(), removeIfPresent(c.draft)); err != nil {
		return nil, errors.Join(err, c.release())
	}
	return c, nil
}

// resolve returns the absolute name of the file that path leads to, which need
// not exist. A rename would replace a symbolic link rather than its target, and
// the two names would not share a lock.
func resolve(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		dir, name := filepath.Split(path)
		if name == "" {
			return "", errors.New("it names a folder, not a file")
		}
		target, err := os.Readlink(path)
		if err != nil {
			if dir, err = filepath.EvalSymlinks(dir + "."); err != nil {
				return "", err
			}
			return filepath.Abs(filepath.Join(dir, name))
		}
		if path = target; !filepath.IsAbs(target) {
			path = dir + target // Join would cancel ".." against a link to a folder
		}
	}
	return "", syscall.ELOOP
}

func acquire(path string) (*flock.Flock, error) {
	for {
		lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
		held, err := lock.TryLock()
		switch {
		case errors.Is(err, errors.ErrUnsupported), errors.Is(err, syscall.ENOLCK):
			// Some cluster file systems have no locks, and must still be usable.
			return lock, nil
		case err != nil:
			return nil, withoutPath(err)
		case !held:
			return nil, ErrBusy
		}
		// The last holder may have removed the file between its opening and
		// its locking here, and a lock on a nameless file excludes nobody.
		locked, err := lock.Stat()
		if err == nil {
			var current fs.FileInfo
			if current, err = os.Stat(path); err == nil && os.SameFile(locked, current) {
				return lock, nil
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		if err = errors.Join(err, lock.Unlock()); err != nil {
			return nil, err
		}
	}
}

func (c *claim) vacant() error {
	if _, err := os.Lstat(c.path); err == nil && !c.overwrite {
		return fs.ErrExist
	}
	return nil
}

// install gives the draft its final name.
func (c *claim) install() error {
	// Unlike a rename, a link fails if another program has taken the name. Not
	// every file system has links.
	if !c.overwrite && os.Link(c.draft, c.path) == nil {
		return os.Remove(c.draft)
	}
	if err := c.vacant(); err != nil {
		return err
	}
	return os.Rename(c.draft, c.path)
}

// syncName makes the name outlast a power cut, on file systems that can sync
// a directory. On others there is nothing more to do.
func (c *claim) syncName() {
	if dir, err := os.Open(filepath.Dir(c.path)); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}

// release removes the lock's file while it is still held.
func (c *claim) release() error {
	return errors.Join(removeIfPresent(c.draft), removeIfPresent(c.lock.Path()), c.lock.Unlock())
}

func removeIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// withoutPath drops the name of a hidden file, which the user never gave.
func withoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
