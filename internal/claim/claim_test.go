package claim

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func claimed(t *testing.T) (*Claim, string) {
	path := filepath.Join(t.TempDir(), "file")
	c, err := New(path, false)
	must(t, err)
	t.Cleanup(func() { must(t, c.Release()) })
	return c, path
}

// holds checks the file's contents, and that no draft lies beside it.
func holds(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	drafts, err := filepath.Glob(filepath.Join(filepath.Dir(path), ".*.weft-new"))
	must(t, err)
	if string(got) != want || drafts != nil {
		t.Errorf("the file holds %q, want %q; drafts: %q", got, want, drafts)
	}
}

func TestReplace(t *testing.T) {
	c, path := claimed(t)
	for _, s := range []string{"first", "second"} {
		must(t, c.Replace(text(s)))
		holds(t, path, s)
	}
	failure := errors.New("failure")
	if err := c.Replace(func(w io.Writer) error { return errors.Join(text("third")(w), failure) }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	holds(t, path, "second")
	must(t, c.Release())
	if err := c.Replace(text("late")); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("after Release: %v", err)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestOthersAreKeptOut(t *testing.T) {
	c, path := claimed(t)
	for _, overwrite := range []bool{false, true} {
		_, err := New(path, overwrite)
		if !errors.Is(err, ErrBusy) || errors.Is(err, fs.ErrExist) == overwrite || !strings.Contains(err.Error(), path) {
			t.Errorf("overwrite %v: %v", overwrite, err)
		}
	}
	must(t, os.WriteFile(path, []byte("another program's"), 0o600))
	_, appending := c.Append(0)
	replacing := c.Replace(text("mine"))
	must(t, c.Release())
	_, claiming := New(path, false)
	for _, err := range []error{appending, replacing, claiming} {
		if !errors.Is(err, fs.ErrExist) || errors.Is(err, ErrBusy) {
			t.Errorf("got %v", err)
		}
	}
	holds(t, path, "another program's")
}

func TestAppend(t *testing.T) {
	c, path := claimed(t)
	if _, err := c.Append(1); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("with no file: %v", err)
	}
	for _, step := range []struct {
		offset    int64
		add, want string
	}{{0, "abcdef", "abcdef"}, {6, "g", "abcdefg"}, {2, "X", "abX"}} {
		f, err := c.Append(step.offset)
		must(t, err)
		must(t, errors.Join(text(step.add)(f), f.Close()))
		holds(t, path, step.want)
	}
	if _, err := c.Append(4); err == nil || !strings.Contains(err.Error(), "3 bytes") {
		t.Errorf("past the end: %v", err)
	}
	holds(t, path, "abX")
}
