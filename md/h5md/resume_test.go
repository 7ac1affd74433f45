package h5md

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func fileSize(t *testing.T, path string) int64 {
	info, err := os.Stat(path)
	must(t, err)
	return info.Size()
}

// continueFile resumes at a frame, writes up to another, and verifies the file.
func continueFile(t *testing.T, path string, h Header, from, end int) {
	t.Helper()
	w, err := Resume(path, h, Mark{from, 2 * from})
	must(t, err)
	must(t, writeFrom(w, from, end))
	must(t, w.Close())
	if frames, rows := verify(t, path); frames != end || rows != 2*end {
		t.Fatalf("from %d: %d frames and %d rows, want %d frames", from, frames, rows, end)
	}
}

func TestResumeReplacesWhatFollowsTheMark(t *testing.T) {
	for _, c := range []struct{ atoms, piece, laterPiece, mark, beyond int }{
		{3, 0, 0, 0, 0}, {3, 0, 0, 0, 5}, {3, 0, 0, 7, 0}, {3, 0, 0, maxChunkRows, 300}, {500, 0, 0, 21, 40}, {6000, 0, 0, 2, 3},
		{11, 0, 5, 3, 2}, {11, 5, 0, 3, 2}, {11, 5, 3, 3, 2}, {10, 45, 0, 5, 9}, {2*maxPieceAtoms + 1, 0, 999, 1, 1},
		{5, 1, 1, 2, maxDropped / 2},
	} {
		path := tempPath(t)
		w, err := Create(path, inPieces(c.atoms, c.piece), false)
		must(t, err)
		must(t, write(w, c.mark))
		at, err := w.Sync()
		must(t, err)
		if frames, rows := verify(t, path); at != (Mark{c.mark, 2 * c.mark}) || at != (Mark{frames, rows}) {
			t.Errorf("%+v: Sync gave %v for %d frames and %d rows", c, at, frames, rows)
		}
		// These frames are not those that belong here.
		must(t, writeFrom(w, 500, 500+c.beyond))
		must(t, w.Close())
		continueFile(t, path, inPieces(c.atoms, c.laterPiece), c.mark, c.mark+min(c.beyond, 20)+2)
		continueFile(t, path, inPieces(c.atoms, c.piece), c.mark, c.mark)
		wantOnly(t, filepath.Dir(path), "md.h5md")
	}
}

func TestResumeUsesSpaceAgain(t *testing.T) {
	for _, c := range []struct{ atoms, frames int }{{3, 1000}, {6000, 8}} {
		path, h := tempPath(t), header(c.atoms)
		writeFile(t, path, h, c.frames)
		size := fileSize(t, path)
		for i := range 20 {
			continueFile(t, path, h, i*c.frames/20, c.frames)
		}
		if grown := fileSize(t, path) - size; grown > 20*1000 {
			t.Errorf("%+v: 20 resumes added %d bytes to %d", c, grown, size)
		}
	}
}

func TestResumeRefusesWithoutAChange(t *testing.T) {
	path := tempPath(t)
	writeFile(t, path, header(3), 2)
	before, err := os.ReadFile(path)
	must(t, err)
	for want, change := range map[string]func(*Header, *Mark){
		"another run":            func(h *Header, _ *Mark) { h.Run = "second" },
		"lj units, not real":     func(h *Header, _ *Mark) { h.Units = Real },
		"3 dimensions, not 2":    func(h *Header, _ *Mark) { h.Flat = true },
		"boundaries":             func(h *Header, _ *Mark) { h.Open[0] = true },
		"edges/value has the":    func(h *Header, _ *Mark) { h.Tilted = true },
		"float64, not float32":   func(h *Header, _ *Mark) { h.Single = true },
		"3 atoms, not 4":         func(h *Header, _ *Mark) { *h = header(4) },
		"has atom 9":             func(h *Header, _ *Mark) { h.ID[2] = 9 },
		"has atom 1 of type 2":   func(h *Header, _ *Mark) { h.Species[0] = 2 },
		"force/value, which":     func(h *Header, _ *Mark) { h.Force = false },
		"has /thermo/temperatu":  func(h *Header, _ *Mark) { h.Columns = h.Columns[1:] },
		"lacks /thermo/more":     func(h *Header, _ *Mark) { h.Columns = append(h.Columns, Series{Name: "more"}) },
		"not rows of [6]":        func(h *Header, _ *Mark) { h.Columns[5].Shape = []int{6} },
		"[2 100], not [200]":     func(h *Header, _ *Mark) { h.Results[0].Shape = []int{200} },
		"had written 3 and 0":    func(_ *Header, at *Mark) { at.Frames = 3 },
		"had written 0 and 5":    func(_ *Header, at *Mark) { at.Rows = 5 },
		"no mark at -1 frames a": func(_ *Header, at *Mark) { at.Frames = -1 },
	} {
		h, at := header(3), Mark{}
		change(&h, &at)
		_, err := Resume(path, h, at)
		wantError(t, err, want)
		if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
			t.Fatalf("%s: the file changed", want)
		}
	}
	w, err := Resume(path, header(3), Mark{2, 4})
	must(t, err)
	if _, err := Resume(path, header(3), Mark{}); !errors.Is(err, ErrBusy) {
		t.Errorf("a second writer got %v", err)
	}
	must(t, w.Close())

	for want, data := range map[string][]byte{"truncated": before[:len(before)-1], "not an HDF5": slices.Repeat([]byte("text "), 999)} {
		must(t, os.WriteFile(path, data, 0o600))
		_, err = Resume(path, header(3), Mark{})
		wantError(t, err, want)
	}
	must(t, os.Remove(path))
	if _, err := Resume(path, header(3), Mark{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("with no file: %v", err)
	}
	wantOnly(t, filepath.Dir(path))
}
