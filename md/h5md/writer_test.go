package h5md

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	// Emulated processors have no libhdf5. Examples cannot skip themselves.
	if err := Available(); err != nil && runtime.GOARCH != "amd64" {
		fmt.Println("skipped:", err)
		return
	}
	m.Run()
}

func tempPath(t testing.TB) string { return filepath.Join(t.TempDir(), "md.h5md") }

func wantOnly(t *testing.T, dir string, names ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	var got []string
	for _, e := range entries {
		got = append(got, e.Name())
	}
	if !slices.Equal(got, names) {
		t.Errorf("the directory holds %q, want %q", got, names)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func TestRoundTrip(t *testing.T) {
	for _, c := range []struct{ atoms, frames, piece int }{
		{1, 0, 0}, {1, 1, 0}, {3, maxChunkRows, 0}, {3, 2*maxChunkRows + 1, 0}, {500, 35, 0}, {6000, 3, 0}, {2*maxPieceAtoms + 1, 3, 0},
		{3, maxChunkRows + 1, 1}, {11, 3, 5}, {10, 3, 5}, {10, 3, 10}, {10, 9, 45}, {2*maxPieceAtoms + 1, 3, maxPieceAtoms + 7},
	} {
		for _, single := range []bool{false, true} {
			path, h := tempPath(t), inPieces(c.atoms, c.piece)
			h.Single = single
			writeFile(t, path, h, c.frames)
			if frames, rows := verify(t, path); frames != c.frames || rows != 2*c.frames {
				t.Errorf("%+v, single %v: %d frames and %d rows", c, single, frames, rows)
			}
			wantOnly(t, filepath.Dir(path), "md.h5md")
		}
	}
}

func TestMDAnalysis(t *testing.T) {
	dir := t.TempDir()
	var paths []string
	for units, name := range map[Units]string{Reduced: "lj", Real: "real", Metal: "metal"} {
		for precision, atoms := range map[string]int{"float32": 5, "float64": maxPieceAtoms + 1} {
			for _, written := range []string{"pvf", "p", "v", "f"} {
				h := header(atoms)
				if units == Metal {
					h.Piece = atoms/2 + 1
				}
				h.Units, h.Single = units, precision == "float32"
				h.Position, h.Velocity, h.Force = strings.Contains(written, "p"), strings.Contains(written, "v"), strings.Contains(written, "f")
				path := filepath.Join(dir, name+"-"+precision+"-"+written+".h5md")
				writeFile(t, path, h, 3)
				paths = append(paths, path)
			}
		}
	}
	if got := python(t, "mdanalysis", paths...); !slices.Equal(got, slices.Repeat([]string{"3"}, len(paths))) {
		t.Errorf("frame counts: %v", got)
	}
}

func TestOthersReadARunningJob(t *testing.T) {
	if _, err := exec.LookPath("h5dump"); err != nil {
		t.Skip("h5dump is not installed")
	}
	path := tempPath(t)
	w, err := Create(path, header(2), false)
	must(t, err)
	defer func() { must(t, w.Close()) }()
	must(t, write(w, 3))
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(stagePause) {
		out, err := exec.Command("h5dump", path).CombinedOutput()
		if err == nil && strings.Contains(string(out), "(0): 1, 11, 21\n") && strings.Contains(string(out), "(0): 1, 2, 3, 4, 5, 6\n") {
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("the rows never appeared: %v\n%s", err, out)
		}
	}
	t.Run("h5py", func(t *testing.T) {
		if got := python(t, "h5py", path); !slices.Equal(got, []string{"3"}) {
			t.Errorf("frames: %v", got)
		}
	})
}

func TestManyTinyFramesStaySmall(t *testing.T) {
	const atoms, frames = 4, 100_000
	path := tempPath(t)
	writeFile(t, path, header(atoms), frames)
	info, err := os.Stat(path)
	must(t, err)
	if payload := int64(frames * (atoms*(3*24+12) + 64 + 2*104)); info.Size() > payload+payload/100 {
		t.Errorf("%d bytes hold %d", info.Size(), payload)
	}
	if got, _ := verify(t, path); got != frames {
		t.Errorf("%d frames", got)
	}
}

func TestMemoryIsOneFrame(t *testing.T) {
	const atoms = 500_000
	h := Header{ID: header(atoms).ID, Columns: header(0).Columns, Position: true, Single: true}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	writeFile(t, tempPath(t), h, 3)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > atoms*36+3<<20 {
		t.Errorf("allocated %d bytes for a frame of %d", used, atoms*36)
	}
}

func TestMemoryFollowsThePiece(t *testing.T) {
	const atoms, piece = 500_000, 7000
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	writeFile(t, tempPath(t), inPieces(atoms, piece), 2)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 3*piece*84+1<<20 {
		t.Errorf("allocated %d bytes for a piece of %d", used, piece*84)
	}
}

func TestPiecesComeInOrder(t *testing.T) {
	var got [][2]int
	path, h := tempPath(t), inPieces(11, 5)
	identify := h.Identify
	h.Identify = func(first int, id []int64, species []int32) {
		got = append(got, [2]int{first, len(id)})
		identify(first, id, species)
	}
	w, err := Create(path, h, false)
	must(t, err)
	breakOff := func() {
		if w.WriteFrame(func(f *Frame) {
			if fill(9)(f); f.First == 10 {
				f.Force = nil
			}
		}) == nil {
			t.Error("a replaced slice was accepted")
		}
	}
	breakOff()
	must(t, w.WriteFrame(func(f *Frame) {
		if got = append(got, [2]int{f.First, len(f.Position)}); f.First > 0 && f.Step != 1 {
			t.Errorf("the step became %d", f.Step)
		}
		fill(0)(f)
	}))
	breakOff()
	must(t, w.Close())
	if want := slices.Repeat([][2]int{{0, 5}, {5, 5}, {10, 1}}, 2); !slices.Equal(got, want) {
		t.Errorf("got pieces %v, want %v", got, want)
	}
	if frames, _ := verify(t, path); frames != 1 {
		t.Errorf("%d frames", frames)
	}
}

func TestExistingFiles(t *testing.T) {
	path := tempPath(t)
	writeFile(t, path, header(2), 2)
	if _, err := Create(path, header(2), false); !errors.Is(err, fs.ErrExist) || errors.Is(err, ErrBusy) {
		t.Errorf("without overwrite: %v", err)
	}
	bad := header(2)
	bad.Parameters = []Parameter{{"name", "\x00"}}
	if _, err := Create(path, bad, true); err == nil {
		t.Error("a zero byte was stored")
	}
	if frames, _ := verify(t, path); frames != 2 {
		t.Errorf("failed calls left %d frames", frames)
	}
	wantOnly(t, filepath.Dir(path), "md.h5md")

	alias := tempPath(t)
	must(t, os.Symlink(path, alias))
	w, err := Create(alias, header(2), true)
	must(t, err)
	if _, err := Create(path, header(2), true); !errors.Is(err, ErrBusy) || errors.Is(err, fs.ErrExist) {
		t.Errorf("overwriting a running job: %v", err)
	}
	if _, err := Create(path, header(2), false); !errors.Is(err, ErrBusy) || !errors.Is(err, fs.ErrExist) {
		t.Errorf("meeting a running job: %v", err)
	}
	must(t, write(w, 1))
	must(t, w.Close())
	if frames, _ := verify(t, path); frames != 1 {
		t.Errorf("%d frames after overwriting", frames)
	}

	if _, err := Create(t.TempDir(), header(2), true); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("overwriting a directory: %v", err)
	}
	if _, err := Create(filepath.Join(t.TempDir(), "no", "md.h5md"), header(2), false); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("in no directory: %v", err)
	}
}

func TestOneOfManyCreatorsWins(t *testing.T) {
	path := tempPath(t)
	var wins atomic.Int32
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			w, err := Create(path, header(2), false)
			if err == nil {
				wins.Add(1)
				err = w.Close()
			}
			if err != nil && !errors.Is(err, fs.ErrExist) {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if wins.Load() != 1 {
		t.Errorf("%d creators won", wins.Load())
	}
	wantOnly(t, filepath.Dir(path), "md.h5md")
}

func TestBadHeaders(t *testing.T) {
	seven := func(_ int, id []int64, _ []int32) { id[0] = 7 }
	for want, h := range map[string]Header{
		"7 follows 7":     {Atoms: 2, Identify: seven, Piece: 1, Force: true},
		"given both":      {Atoms: 1, Identify: seven, ID: []int64{1}, Force: true},
		"no Identify":     {Atoms: 1, Force: true},
		"have -1 atoms":   {ID: []int64{1}, Piece: -1, Force: true},
		"1 masses but 2":  {ID: []int64{1}, Force: true, Mass: []float64{1}, Names: []string{"A", "B"}},
		"has no name":     {ID: []int64{1}, Force: true, Species: []int32{2}, Names: []string{"A"}},
		"step is used":    {ID: []int64{1}, Force: true, Columns: []Series{{Name: "step"}}},
		"cannot name":     {ID: []int64{1}, Force: true, Results: []Series{{Name: "../a"}}},
		"shape [2 0]":     {ID: []int64{1}, Force: true, Results: []Series{{Name: "a", Shape: []int{2, 0}}}},
		"quantity number": {ID: []int64{1}, Force: true, Results: []Series{{Name: "a", Quantity: 99}}},
		"and the group":   {ID: []int64{1}, Force: true, Results: []Series{{Name: "a/b"}, {Name: "a"}}},
		"no atoms":        {Position: true},
		"at least one":    {ID: []int64{1}},
		"units number 3":  {ID: []int64{1}, Force: true, Units: 3},
		"2 follows 2":     {ID: []int64{2, 2}, Force: true},
		"2 ids but 1":     {ID: []int64{1, 2}, Species: []int32{1}, Force: true},
		"species 0":       {ID: []int64{1}, Species: []int32{0}, Force: true},
		"2, which has no": {ID: []int64{1}, Species: []int32{2}, Mass: []float64{1}, Force: true},
	} {
		path := tempPath(t)
		if _, err := Create(path, h, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
		wantOnly(t, filepath.Dir(path))
	}
}

func TestMisuse(t *testing.T) {
	path := tempPath(t)
	w, err := Create(path, header(2), false)
	must(t, err)
	if w.WriteFrame(func(f *Frame) { f.Position = make([][3]float64, 2) }) == nil {
		t.Error("a replaced slice was accepted")
	}
	for want, err := range map[string]error{
		"not Tilted":        w.WriteFrame(func(f *Frame) { f.Tilt[0] = 1 }),
		"11 values, not 1":  w.WriteThermo(0, 0, []float64{1}),
		"no result rdf":     w.WriteResult("rdf", nil),
		"200 values, not 0": w.WriteResult("rdf/value", nil),
	} {
		wantError(t, err, want)
	}
	must(t, write(w, 2))
	must(t, w.Close())
	must(t, w.Close())
	for _, err := range []error{w.WriteFrame(fill(0)), w.WriteFrame(fill(0)), w.WriteThermo(0, 0, nil), w.WriteResult("volume", nil)} {
		if !errors.Is(err, fs.ErrClosed) {
			t.Errorf("after Close: %v", err)
		}
	}
	if frames, _ := verify(t, path); frames != 2 {
		t.Errorf("%d frames", frames)
	}
}
