package h5md

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/weft-hpc/weft/internal/hdf5"
)

// Mark is a point in a trajectory: its numbers of frames and thermo rows.
type Mark struct{ Frames, Rows int }

// Resume cuts a trajectory back to a mark, in place, and carries on from there.
// The file may have been left by a kill or a full disk, even during a Resume.
// Results keep the values that they were last given.
//
// h must describe the same run, atoms, box, elements, precision, columns and
// results as it did for Create. Its Version, Parameters and Piece may differ;
// the file keeps the old ones. If h differs otherwise, or the file ends before
// the mark, Resume fails without changing it. The error matches ErrBusy if
// a running job holds path, and fs.ErrNotExist if there is no file.
func Resume(path string, h Header, at Mark) (*Writer, error) {
	if err := Available(); err != nil {
		return nil, err
	}
	t, err := resumeTrajectory(path, &h, at)
	if err != nil {
		return nil, fmt.Errorf("cannot resume %s: %w", path, err)
	}
	return newWriter(path, &h, t), nil
}

func resumeTrajectory(path string, h *Header, at Mark) (*trajectory, error) {
	if at.Frames < 0 || at.Rows < 0 {
		return nil, fmt.Errorf("there is no mark at %d frames and %d thermo rows", at.Frames, at.Rows)
	}
	return claimTrajectory(path, h, true, func(t *trajectory) error { return t.resume(h, at) })
}

func (t *trajectory) resume(h *Header, at Mark) (err error) {
	if t.disk, err = os.OpenFile(t.claim.Path(), os.O_RDWR, 0); err != nil {
		return err
	}
	// Even opening a file for writing changes it.
	old, err := hdf5.Open(t.claim.Path())
	if err != nil {
		return err
	}
	if err := errors.Join(t.check(old, h, at), old.Close()); err != nil {
		return err
	}
	// In an index of n chunks, no block has over 46√n bytes.
	margin := 64 * int64(math.Sqrt(float64(max(t.frames.mostChunks(), t.thermo.mostChunks()))))
	if t.file, err = hdf5.Reopen(t.claim.Path(), margin); err != nil {
		return err
	}
	if err := t.attach(t.file, h); err != nil {
		return err
	}
	if err := t.frames.cut(at.Frames); err != nil {
		return err
	}
	if err := t.thermo.cut(at.Rows); err != nil {
		return err
	}
	// The space of the dropped rows will be used again, and a power cut must not
	// bring back the index that led to it.
	return t.disk.Sync()
}

// attach finds t's datasets in f.
func (t *trajectory) attach(f *hdf5.File, h *Header) error {
	if err := t.frames.open(f); err != nil {
		return err
	}
	if err := t.thermo.open(f); err != nil {
		return err
	}
	for _, r := range h.Results {
		path := analysisGroup + "/" + r.Name
		set, err := f.Dataset(path)
		if err != nil {
			return err
		}
		if !slices.Equal(set.Shape(), r.Shape) {
			return fmt.Errorf("%s has the shape %v, not %v", path, set.Shape(), r.Shape)
		}
		t.results[r.Name] = set
	}
	return nil
}

// check fails unless f is the trajectory of h, and reaches the mark.
func (t *trajectory) check(f *hdf5.File, h *Header, at Mark) error {
	if err := checkLabel(f, h); err != nil {
		return err
	}
	if err := t.checkContents(f, h); err != nil {
		return err
	}
	if err := checkAtoms(f, h); err != nil {
		return err
	}
	if err := t.attach(f, h); err != nil {
		return err
	}
	frames, _ := t.frames.lengths()
	rows, _ := t.thermo.lengths()
	if frames < at.Frames || rows < at.Rows {
		return fmt.Errorf("it has %d frames and %d thermo rows, but the run had written %d and %d", frames, rows, at.Frames, at.Rows)
	}
	return nil
}

func checkLabel(f *hdf5.File, h *Header) error {
	l, err := readLabel(f)
	switch {
	case err != nil:
		return err
	case l == nil:
		return errors.New("it is not a trajectory of Weft's")
	case l.run != h.Run:
		return fmt.Errorf("it belongs to another run: %q, not %q", l.run, h.Run)
	case l.units != h.Units:
		return fmt.Errorf("it is in %s units, not %s", unitSystems[l.units].name, unitSystems[h.Units].name)
	case l.dimension != h.dimension():
		return fmt.Errorf("its system has %d dimensions, not %d", l.dimension, h.dimension())
	}
	boundary, err := f.Strings(particles+"/box", "boundary")
	if err == nil && !slices.Equal(boundary, h.boundary()) {
		return fmt.Errorf("its boundaries are %v, not %v", boundary, h.boundary())
	}
	return err
}

// checkContents compares the names of the elements, columns and results.
func (t *trajectory) checkContents(f *hdf5.File, h *Header) error {
	var want []string
	for _, c := range slices.Concat(t.frames.columns, t.thermo.columns) {
		want = append(want, c.describe().path)
	}
	for _, r := range h.Results {
		want = append(want, analysisGroup+"/"+r.Name)
	}
	entries, err := f.Entries()
	if err != nil {
		return err
	}
	for _, e := range entries {
		written := strings.HasPrefix(e.Path, thermoGroup+"/") || strings.HasPrefix(e.Path, analysisGroup+"/") ||
			strings.HasPrefix(e.Path, particles+"/") && strings.HasSuffix(e.Path, "/value")
		if i := slices.Index(want, e.Path); i >= 0 {
			want = slices.Delete(want, i, i+1)
		} else if written && e.Kind != hdf5.OtherEntry {
			return fmt.Errorf("it has %s, which this run does not write", e.Path)
		}
	}
	if len(want) > 0 {
		return fmt.Errorf("it lacks %s, which this run writes", want[0])
	}
	return nil
}

func checkAtoms(f *hdf5.File, h *Header) error {
	ids, err := f.Dataset(particles + "/id")
	if err != nil {
		return err
	}
	kinds, err := f.Dataset(particles + "/species")
	if err != nil {
		return err
	}
	if n := product(ids.Shape()); n != h.atoms() {
		return fmt.Errorf("it has %d atoms, not %d", n, h.atoms())
	}
	oldID, oldSpecies := make([]int64, h.piece(maxPieceAtoms)), make([]int32, h.piece(maxPieceAtoms))
	return h.eachPiece(func(first int, id []int64, species []int32) error {
		if err := errors.Join(hdf5.Read(oldID[:len(id)], ids, first), hdf5.Read(oldSpecies[:len(id)], kinds, first)); err != nil {
			return err
		}
		for i := range id {
			if id[i] != oldID[i] || species[i] != oldSpecies[i] {
				return fmt.Errorf("it has atom %d of type %d where this run has atom %d of type %d", oldID[i], oldSpecies[i], id[i], species[i])
			}
		}
		return nil
	})
}
