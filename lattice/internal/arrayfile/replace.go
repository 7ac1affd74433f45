package arrayfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weft-hpc/weft/internal/hdf5"
)

// replace has write make a file beside path, and then renames it to path.
func replace(path string, write func(draft string) error) error {
	if path == "" {
		return errors.New("the file name is empty")
	}
	// A rename would replace a symbolic link rather than its target.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if _, err := replaceable(path); err != nil {
		return err
	}
	// Split, unlike Dir, keeps a ".." that follows a symbolic link.
	dir, _ := filepath.Split(path)
	draft := dir + ".weft-field-" + rand.Text()
	installed := false
	defer func() {
		if !installed {
			// libhdf5 holds an abandoned file open, so only truncation frees
			// its space.
			_ = os.Truncate(draft, 0)
			_ = os.Remove(draft)
		}
	}()
	if err := write(draft); err != nil {
		return err
	}
	if err := syncFile(draft, os.O_WRONLY); err != nil {
		return withoutPath(err)
	}
	// Another program may have taken the name during a long write.
	old, err := replaceable(path)
	if err != nil {
		return err
	}
	if old != nil {
		// Not every file system has permissions.
		_ = os.Chmod(draft, old.Mode().Perm())
	}
	if err := os.Rename(draft, path); err != nil {
		return withoutPath(err)
	}
	installed = true
	// Nor can every one sync a directory.
	_ = syncFile(dir+".", os.O_RDONLY)
	return nil
}

// replaceable fails unless path is free or holds just a field of Weft's. It
// describes the file, if there is one.
func replaceable(path string) (fs.FileInfo, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, withoutPath(err)
	}
	reason := errIrregular
	if info.Mode().IsRegular() {
		reason = onlyField(path)
	}
	if reason != nil {
		return nil, fmt.Errorf("%w, and Weft replaces only its own field files (%w): remove it or choose another name", fs.ErrExist, reason)
	}
	return info, nil
}

// onlyField says why the file is anything more or less than what Save writes.
func onlyField(path string) error {
	f, err := open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	entries, err := f.Entries()
	if err != nil {
		return err
	}
	var others []string
	for _, e := range entries {
		if e.Path != fieldPath || e.Kind == hdf5.OtherEntry {
			others = append(others, e.Path)
		}
	}
	if len(others) > 0 {
		return fmt.Errorf("it holds %s", list(others))
	}
	if len(entries) == 0 {
		return errors.New("it holds no field")
	}
	d, err := f.Dataset(fieldPath)
	if err != nil {
		return err
	}
	l, err := readLabel(d)
	if err == nil && l == nil {
		return fmt.Errorf("its %s has no attribute %s", fieldPath, formatAttribute)
	}
	return err
}

func syncFile(path string, mode int) error {
	f, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// withoutPath drops a name that the caller repeats or the user never gave.
func withoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}
