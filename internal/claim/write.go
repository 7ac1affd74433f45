package claim

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace makes what write writes the file's contents, in one step that outlasts
// a power cut. The writer is buffered. After a failure the old file is whole and
// the draft is gone. An error of write is returned as it is.
func (c *Claim) Replace(write func(io.Writer) error) error {
	return c.Build(func(draft string) (err error) {
		f, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return c.named(err)
		}
		defer func() {
			if closing := f.Close(); err == nil {
				err = c.named(closing)
			}
		}()
		w := bufio.NewWriterSize(draftWriter{c, f}, 64<<10)
		if err := write(w); err != nil {
			return err
		}
		return w.Flush()
	})
}

// draftWriter keeps the draft's name out of errors.
type draftWriter struct {
	claim *Claim
	file  *os.File
}

func (w draftWriter) Write(data []byte) (int, error) {
	n, err := w.file.Write(data)
	return n, w.claim.named(err)
}

// Build is Replace for a library that creates the file itself, under the name
// draft. It may keep the file open.
func (c *Claim) Build(create func(draft string) error) error {
	if c.lock == nil {
		return c.named(fs.ErrClosed)
	}
	installed := false
	defer func() {
		if !installed {
			// Only truncation frees the space of a file that is still open.
			_ = os.Truncate(c.draft, 0)
			_ = os.Remove(c.draft)
		}
	}()
	if err := create(c.draft); err != nil {
		return err
	}
	if err := syncFile(c.draft, os.O_WRONLY); err != nil {
		return c.named(err)
	}
	if err := c.install(); err != nil {
		return c.named(err)
	}
	installed = true
	c.own()
	return c.named(removeIfPresent(c.draft))
}

// install gives the draft the file's name.
func (c *Claim) install() error {
	// Unlike a rename, a link fails if another program has taken the name. Not
	// every file system has links.
	if !c.overwrite && os.Link(c.draft, c.path) == nil {
		return nil
	}
	if err := c.vacant(); err != nil {
		return err
	}
	if old, err := os.Stat(c.path); err == nil {
		// Nor has every one permissions.
		_ = os.Chmod(c.draft, old.Mode().Perm())
	}
	return os.Rename(c.draft, c.path)
}

// own records that the file is this claim's, and makes its name outlast a power
// cut on file systems that can sync a folder.
func (c *Claim) own() {
	c.overwrite = true
	_ = syncFile(filepath.Dir(c.path), os.O_RDONLY)
}

func syncFile(path string, mode int) error {
	f, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// Append opens the file for writing at offset, and drops what lies beyond. With
// offset 0 it creates a missing file. A file shorter than offset is an error, and
// stays as it is. The caller syncs and closes the result.
func (c *Claim) Append(offset int64) (*os.File, error) {
	if c.lock == nil {
		return nil, c.named(fs.ErrClosed)
	}
	mode := os.O_WRONLY
	if offset == 0 {
		mode |= os.O_CREATE
	}
	if err := c.vacant(); err != nil {
		return nil, c.named(err)
	}
	f, err := os.OpenFile(c.path, mode, 0o666)
	if err != nil {
		return nil, c.named(err)
	}
	if err := cut(f, offset); err != nil {
		_ = f.Close()
		return nil, c.named(err)
	}
	c.own()
	return f, nil
}

func cut(f *os.File, offset int64) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if info.Size() < offset {
		return fmt.Errorf("it has %d bytes, fewer than the %d written before", info.Size(), offset)
	}
	if err := f.Truncate(offset); err != nil {
		return err
	}
	_, err = f.Seek(offset, io.SeekStart)
	return err
}
