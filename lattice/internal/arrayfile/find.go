package arrayfile

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/weft-hpc/weft/internal/claim"
	"github.com/weft-hpc/weft/internal/hdf5"
)

var errIrregular = errors.New("not a regular file")

// headerBytes is the size of the longer, older superblock. libhdf5 reports a
// truncation as such only once it has read that far.
const headerBytes = 96

func open(name string) (*hdf5.File, error) {
	if err := hdf5.Load(); err != nil {
		return nil, err
	}
	info, err := os.Stat(name)
	if err != nil {
		return nil, claim.WithoutPath(err)
	}
	// libhdf5 would wait for ever on a pipe.
	if !info.Mode().IsRegular() {
		return nil, errIrregular
	}
	f, err := hdf5.Open(name)
	if _, system := errors.AsType[syscall.Errno](err); err == nil || system || info.Size() >= headerBytes {
		return f, err
	}
	if errors.Is(err, hdf5.ErrNotHDF5) {
		return nil, fmt.Errorf("%w: it has %d bytes", err, info.Size())
	}
	return nil, fmt.Errorf("the file is truncated: it has only %d bytes", info.Size())
}

// find opens the named dataset and returns its path. For no name it takes
// /field, or else the file's only dataset.
func find(f *hdf5.File, name string) (*hdf5.Dataset, string, error) {
	wanted := fieldPath
	if name != "" {
		wanted = path.Join("/", name)
	}
	d, refusal := f.Dataset(wanted)
	if refusal == nil || errors.Is(refusal, hdf5.ErrElsewhere) {
		return d, wanted, refusal
	}
	entries, err := f.Entries()
	if err != nil {
		return nil, "", err
	}
	var sets, external []string
	for _, e := range entries {
		switch e.Kind {
		case hdf5.DatasetEntry:
			sets = append(sets, e.Path)
		case hdf5.ExternalEntry:
			external = append(external, e.Path)
		case hdf5.AliasEntry:
			if e.Path == wanted {
				return nil, "", refusal
			}
		}
	}
	switch {
	case slices.Contains(sets, wanted):
		return nil, "", refusal
	case len(sets) == 0 && len(external) > 0:
		return nil, "", fmt.Errorf("it has no datasets but external links (%s), and %w", list(external), hdf5.ErrElsewhere)
	case len(sets) == 0:
		return nil, "", errors.New("it has no datasets")
	case name != "":
		return nil, "", fmt.Errorf("it has no dataset %q, only %s", name, list(sets))
	case len(sets) > 1:
		return nil, "", fmt.Errorf("it has no dataset %s, so name one of its %d: %s", fieldPath, len(sets), list(sets))
	}
	d, err = f.Dataset(sets[0])
	return d, sets[0], err
}

// list joins as many paths as a message can bear.
func list(paths []string) string {
	const most = 20
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
	}
	return strings.Join(paths, ", ")
}
