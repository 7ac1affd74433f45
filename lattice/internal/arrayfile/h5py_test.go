package arrayfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// peer saves a ramp in each type, runs testdata/peer.py beside those files,
// and moves to their directory.
func peer(t *testing.T, mode string) {
	t.Helper()
	python := os.Getenv("WEFT_PYTHON")
	if python == "" {
		t.Skip("WEFT_PYTHON does not name a Python that has h5py")
	}
	dir := t.TempDir()
	must(t, Save(filepath.Join(dir, "float32"), reals, from(reals, ramp[float32](reals))))
	must(t, Save(filepath.Join(dir, "float64"), reals, from(reals, ramp[float64](reals))))
	must(t, Save(filepath.Join(dir, "complex64"), pairs, from(pairs, ramp[float32](pairs))))
	must(t, Save(filepath.Join(dir, "complex128"), pairs, from(pairs, ramp[float64](pairs))))
	if out, err := exec.Command(python, "testdata/peer.py", mode, dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Chdir(dir)
}

func TestH5pyReadsSavedFields(t *testing.T) { peer(t, "check") }

func loadsRamps[T Float](t *testing.T) {
	var promoted []T
	for _, x := range ramp[T](reals) {
		promoted = append(promoted, x, 0)
	}
	for _, c := range []struct {
		pattern string
		array   Array
		want    []T
	}{
		{"real-*", reals, ramp[T](reals)},
		{"pairs-*", pairs, ramp[T](pairs)},
		{"real-*-[iuf][1248]", pairs, promoted},
	} {
		paths, err := filepath.Glob(c.pattern)
		if err != nil || len(paths) == 0 {
			t.Fatalf("no %s: %v", c.pattern, err)
		}
		for _, path := range paths {
			if got := loadAll[T](t, path, "", c.array, 200); !slices.Equal(got, c.want) {
				t.Errorf("%s as %s: %v", path, c.array.Shape, got)
			}
		}
	}
	for path, dataset := range map[string]string{"two": "g/b", "added": "/notes", "real-nested": "soft", "user-block": ""} {
		if got := loadAll[T](t, path, dataset, reals, 200); !slices.Equal(got, ramp[T](reals)) {
			t.Errorf("%s in %s: %v", dataset, path, got)
		}
	}
}

func TestFilesFromH5py(t *testing.T) {
	peer(t, "make")
	t.Run("single", loadsRamps[float32])
	t.Run("double", loadsRamps[float64])
	t.Run("not loaded", func(t *testing.T) {
		for path, cause := range map[string]string{
			"two":          "/a, /g/b",
			"nothing":      "no datasets",
			"strings":      "holds strings",
			"booleans":     "holds booleans",
			"records":      "holds records",
			"scalar":       "extents [], but the field has [5 2 3]",
			"null":         "extents []",
			"lzf":          `filter "lzf"`,
			"pairs-gzip":   "it is complex",
			"newer":        "version 2, newer than this Weft's 1",
			"no-checksum":  "weft_checksum: it is missing",
			"text-version": "not one integer",
			"link":         "external link",
			"group-link":   "external links (/g)",
			"soft-link":    "external link",
			"external":     "external storage",
			"virtual":      "virtual dataset",
		} {
			mentions(t, Load(path, "", reals, ignore), path, cause)
		}
		mentions(t, Load("group-link", "g/field", reals, ignore), "behind an external link")
		whole := contents(t, "user-block")
		must(t, os.WriteFile("cut", whole[:1000], 0o666))
		mentions(t, Load("cut", "", reals, ignore), fmt.Sprint("1000 bytes of ", len(whole)))
	})
	t.Run("not replaced", func(t *testing.T) {
		for path, cause := range map[string]string{
			"added": "/notes", "two": "/g/b", "nothing": "no field", "plain-field": "weft_format", "newer": "version 2", "link": "external link",
		} {
			old := contents(t, path)
			err := Save(path, reals, ignore)
			mentions(t, err, path, cause)
			if !errors.Is(err, fs.ErrExist) || !bytes.Equal(contents(t, path), old) {
				t.Errorf("%s was not kept: %v", path, err)
			}
		}
	})
	// libhdf5 would answer from its cache for a file that a refusal left open.
	t.Run("closed", func(t *testing.T) {
		for _, path := range []string{"virtual", "lzf", "link", "newer", "strings"} {
			must(t, os.WriteFile(path, contents(t, "float64"), 0o666))
			must(t, Load(path, "", reals, ignore))
		}
	})
}
