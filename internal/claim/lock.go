package claim

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
)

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
			return nil, WithoutPath(err)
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
