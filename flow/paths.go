package flow

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weft-hpc/weft/internal/claim"
)

// maxBase is the usual limit of a file's name, less what its lock and draft add.
const maxBase = 255 - len(".") - len(workSuffix)

// paths checks that each file can be used, and that one which is written has no
// other user.
type paths struct {
	users   map[string]user   // by resolved name
	folders map[string]string // resolved names
	probes  map[string]error  // by resolved folder
}

// user is a module in a trajectory, or has a role in the run as a whole.
type user struct {
	node       *node
	trajectory int
	role       string
}

func (u user) String() string {
	if u.node == nil {
		return u.role
	}
	return fmt.Sprintf("%s of module %q in trajectory %d", u.role, u.node.name, u.trajectory)
}

// resolve returns one name for all spellings of a file, which need not exist.
func (c *paths) resolve(path string) string {
	dir, base := filepath.Split(path)
	folder, ok := c.folders[dir]
	if !ok {
		if real, err := filepath.EvalSymlinks(dir + "."); err == nil {
			folder, _ = filepath.Abs(real)
			folder, _ = filepath.EvalSymlinks(folder) // the working directory may be reached by a link
		} else if parent := filepath.Clean(dir); filepath.Dir(parent) != parent {
			folder = c.resolve(parent)
		}
		c.folders[dir] = folder
	}
	path = filepath.Join(folder, base)
	if _, err := os.Readlink(path); err == nil {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return target
		}
	}
	return path
}

var errIrregular = errors.New("it is not a regular file")

func (c *paths) read(file *File, u user) error {
	path := file.path(u.trajectory)
	u.role = "an input"
	c.users[c.resolve(path)] = u
	f, _, err := openRegular(path)
	if err != nil {
		return err
	}
	err = f.Close()
	for _, check := range file.checks {
		err = cmp.Or(err, check(path))
	}
	return err
}

// openRegular looks before it opens, since opening a pipe waits for a writer.
func openRegular(path string) (f *os.File, info fs.FileInfo, err error) {
	if info, err = os.Stat(path); err == nil {
		if err = errIrregular; info.Mode().IsRegular() {
			f, err = os.Open(path)
		}
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read %.4096s: %w", path, claim.WithoutPath(err))
	}
	return f, info, nil
}

func (c *paths) write(path string, u user) error {
	if u.node != nil {
		u.role = "a result"
	}
	if err := c.writable(path, u); err != nil {
		return fmt.Errorf("cannot write %.4096s: %w", path, claim.WithoutPath(err))
	}
	return nil
}

func (c *paths) writable(path string, u user) error {
	if _, base := filepath.Split(path); base == "" {
		return errors.New("it names a folder, not a file")
	} else if len(base) > maxBase {
		return fmt.Errorf("its name is longer than %d bytes", maxBase)
	}
	name := c.resolve(path)
	if other, ok := c.users[name]; ok {
		return fmt.Errorf("it is also %v; give each its own name", other)
	}
	c.users[name] = u
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errIrregular
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return c.probe(filepath.Dir(name))
}

// probe tries to create a file in a folder, or in the nearest above it that exists.
// Permission bits do not tell of quotas, access lists or read-only mounts.
func (c *paths) probe(folder string) error {
	err, ok := c.probes[folder]
	if ok {
		return err
	}
	if _, err = os.Stat(folder); errors.Is(err, fs.ErrNotExist) && filepath.Dir(folder) != folder {
		err = c.probe(filepath.Dir(folder))
	} else if lock, failure := claim.New(filepath.Join(folder, ".probe"), true); failure == nil {
		err = lock.Release()
	} else if !errors.Is(failure, claim.ErrBusy) {
		err = failure
	}
	c.probes[folder] = err
	return err
}
