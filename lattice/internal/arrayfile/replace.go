package arrayfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weft-hpc/weft/internal/claim"
	"github.com/weft-hpc/weft/internal/hdf5"
)

// replace has write make a file beside path, and then renames it to path.
func replace(path string, write func(draft string) error) error {
	if path == "" {
		return errors.New("the file name is empty")
	}
	// What counts is a symbolic link's target.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := replaceable(path); err != nil {
		return err
	}
	c, err := claim.New(path, true)
	if err != nil {
		return claim.WithoutPath(err)
	}
	defer func() { _ = c.Release() }()
	return claim.WithoutPath(c.Build(func(draft string) error {
		if err := write(draft); err != nil {
			return err
		}
		// Another program may have taken the name during a long write.
		return replaceable(path)
	}))
}

// replaceable fails unless path is free or holds just a field of Weft's.
func replaceable(path string) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return claim.WithoutPath(err)
	}
	reason := errIrregular
	if info.Mode().IsRegular() {
		reason = onlyField(path)
	}
	if reason != nil {
		return fmt.Errorf("%w, and Weft replaces only its own field files (%w): remove it or choose another name", fs.ErrExist, reason)
	}
	return nil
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
