package input

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/md/datafile"
	"github.com/weft-hpc/weft/md/dump"
	"github.com/weft-hpc/weft/md/h5md"
	"github.com/weft-hpc/weft/md/internal/formattest"
	"github.com/weft-hpc/weft/md/snapshot"
	"github.com/weft-hpc/weft/md/xyz"
)

type writer func(io.Writer, *snapshot.Snapshot) error

var writers = map[string]writer{"data": datafile.Write, "dump": dump.Write, "xyz": xyz.Write}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func text(t *testing.T, write writer, s *snapshot.Snapshot) string {
	t.Helper()
	var b strings.Builder
	must(t, write(&b, s))
	return b.String()
}

// saved returns a file whose suffix says nothing.
func saved(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f")
	must(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func piped(t *testing.T, content string) string {
	r, w, err := os.Pipe()
	must(t, err)
	t.Cleanup(func() { _ = r.Close() })
	go func() {
		_, _ = io.WriteString(w, content)
		_ = w.Close()
	}()
	return fmt.Sprint("/dev/fd/", r.Fd())
}

func compressed(t *testing.T, content string) string {
	var b strings.Builder
	w, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, err := io.WriteString(w, content)
	must(t, errors.Join(err, w.Close()))
	return b.String()
}

// inDataFile returns what a data file keeps of s.
func inDataFile(s *snapshot.Snapshot) *snapshot.Snapshot {
	kept := *s
	kept.Step, kept.Time, kept.Force = 0, 0, nil
	return &kept
}

func TestReadRecognises(t *testing.T) {
	// More atoms than recognition reads.
	gas := formattest.Gas(1500)
	data, frame := text(t, datafile.Write, gas), text(t, xyz.Write, gas)
	_, untitled, _ := strings.Cut(data, "\n")
	plain := inDataFile(gas)
	plain.Units, plain.Open = "", [3]bool{}
	for name, c := range map[string]struct {
		content string
		want    *snapshot.Snapshot
	}{
		"data":                   {data, inDataFile(gas)},
		"a title like XYZ":       {"1500\n" + untitled, plain},
		"a title with a lattice": {"lattice = fcc\n" + untitled, plain},
		"two frames":             {text(t, xyz.Write, formattest.Gas(2)) + frame, gas},
		"a comment like data":    {strings.Replace(frame, "\nLattice", "\n1500 atoms Lattice", 1), gas},
	} {
		for _, content := range []string{c.content, compressed(t, c.content)} {
			paths := []string{saved(t, content)}
			if runtime.GOOS != "windows" {
				paths = append(paths, piped(t, content))
			}
			for _, path := range paths {
				if got, err := Read(path, Auto, -1); err != nil || !reflect.DeepEqual(got, c.want) {
					t.Errorf("%s, from %s: got other atoms, or the error %v", name, path, err)
				}
			}
		}
	}
}

func TestReadRefuses(t *testing.T) {
	gas := formattest.Gas(2)
	data, frame := text(t, datafile.Write, gas), text(t, dump.Write, gas)
	for _, c := range []struct {
		path   string
		format Format
		frame  int
		want   string
	}{
		{saved(t, frame), Auto, 0, "f:1: this is a LAMMPS dump"},
		{saved(t, compressed(t, "ITEM: UNITS\nlj\n"+frame)), XYZ, 0, "f:1: this is a LAMMPS dump"},
		{saved(t, data), Auto, 1, "has one frame, so there is no frame 1"},
		{saved(t, data), Data, -2, "has one frame, so there is no frame -2"},
		{saved(t, data), XYZ, 0, "is not an atom count"},
		{saved(t, data), 9, 0, `"Format(9)" is not known`},
		{saved(t, "1\nwater\nO 0 0 0\n"), Auto, 0, "f:2: the frame has no Lattice"},
		{saved(t, "title\n2 atoms\n"), Auto, 0, `f:2: the header has no "atom types" line`},
		{saved(t, "HEADER protein\nATOM 1\n"), Auto, 0, "f:1: this is not a LAMMPS data file"},
		{saved(t, "\x89HDF\r\n\x1a\n"), Data, 0, "is an HDF5 file"},
		{saved(t, ""), Auto, 0, "f:1: the file is empty"},
		{t.TempDir(), Auto, 0, "is a folder"},
	} {
		if _, err := Read(c.path, c.format, c.frame); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got error %v\nwant %s", err, c.want)
		}
	}
}

func TestReadH5MD(t *testing.T) {
	if err := h5md.Available(); err != nil && runtime.GOARCH != "amd64" {
		t.Skip(err)
	}
	path := filepath.Join(t.TempDir(), "f")
	w, err := h5md.Create(path, h5md.Header{ID: []int64{7}, Position: true}, false)
	must(t, err)
	for step := range int64(3) {
		must(t, w.WriteFrame(func(f *h5md.Frame) { f.Step, f.Edges = step, [3]float64{5, 5, 5} }))
	}
	must(t, w.Close())
	for _, format := range []Format{Auto, H5MD} {
		if got, err := Read(path, format, -2); err != nil || got.Step != 1 || !slices.Equal(got.ID, []int64{7}) {
			t.Errorf("as %v: got %+v, %v", format, got, err)
		}
	}
}
