package h5md

import (
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/internal/hdf5"
)

// The tests write numbers that tell their own frame, atom and axis, are never
// zero and are exact in float32. testdata/check.py knows the same pattern.

func pattern(frame, atom, axis int) float64 { return float64(1 + frame%1000*7 + atom*3 + axis) }

func header(atoms int) Header {
	h := Header{
		Version: "1.2.3", Mass: []float64{1, 39.5}, Position: true, Velocity: true, Force: true,
		Run: "first",
		Columns: []Series{
			{"temperature", nil, Temperature}, {"potential", nil, Energy}, {"kinetic", nil, Energy}, {"total", nil, Energy},
			{"pressure", nil, Pressure}, {"stress", []int{2, 3}, Pressure},
		},
		Results:    []Series{{"rdf/value", []int{2, 100}, Number}, {"volume", nil, Volume}},
		Parameters: []Parameter{{"pair", "1 1"}, {"dt", "0.25"}, {"pair", "2 2"}},
	}
	for i := range atoms {
		h.ID, h.Species = append(h.ID, int64(2*i+1)), append(h.Species, int32(1+i%2))
	}
	return h
}

// inPieces is header with Identify and Piece, unless piece is 0.
func inPieces(atoms, piece int) Header {
	if piece == 0 {
		return header(atoms)
	}
	h := header(0)
	h.Atoms, h.Piece = atoms, piece
	h.Identify = func(first int, id []int64, species []int32) {
		for i := range id {
			id[i], species[i] = int64(2*(first+i)+1), int32(1+(first+i)%2)
		}
	}
	return h
}

func fill(frame int) func(*Frame) {
	return func(f *Frame) {
		f.Step, f.Time = int64(10*frame+1), float64(frame+1)/4
		for k := range 3 {
			f.Edges[k], f.Lo[k] = pattern(frame, 0, k), -pattern(frame, 0, k)
			for i := range f.Position {
				f.Position[i][k], f.Image[i][k] = pattern(frame, f.First+i, k), -int32(pattern(frame, f.First+i, k))
			}
			for i := range f.Velocity {
				f.Velocity[i][k] = pattern(frame, f.First+i, k) / 2
			}
			for i := range f.Force {
				f.Force[i][k] = pattern(frame, f.First+i, k) * 2
			}
		}
	}
}

func thermo(row int) thermoRow {
	x := float64(row + 1)
	return thermoRow{int64(row + 1), 2 * x, []float64{3 * x, 4 * x, 5 * x, 6 * x, 7 * x, x, x + 1, x + 2, x + 3, x + 4, x + 5}}
}

func result(frame int) []float64 { return slices.Repeat([]float64{float64(frame)}, 200) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write adds frames, and two thermo rows for each.
func write(w *Writer, frames int) error { return writeFrom(w, 0, frames) }

func writeFrom(w *Writer, first, end int) error {
	for frame := first; frame < end; frame++ {
		if err := w.WriteFrame(fill(frame)); err != nil {
			return err
		}
		for row := range 2 {
			r := thermo(2*frame + row)
			if err := w.WriteThermo(r.step, r.time, r.values); err != nil {
				return err
			}
		}
	}
	return nil
}

func writeFile(t *testing.T, path string, h Header, frames int) {
	t.Helper()
	w, err := Create(path, h, false)
	must(t, err)
	must(t, write(w, frames))
	must(t, w.Close())
}

// verify checks every number in a file written with header, and counts its
// frames and thermo rows.
func verify(t *testing.T, path string) (frames, rows int) {
	t.Helper()
	f, err := hdf5.Open(path)
	must(t, err)
	defer func() { must(t, f.Close()) }()
	var lengths []int
	compare := func(name string, want func(row, i int) float64) {
		t.Helper()
		d, err := f.Dataset(name)
		must(t, err)
		shape, width := d.Shape(), 1
		for _, n := range shape[1:] {
			width *= n
		}
		got := make([]float64, shape[0]*width)
		must(t, hdf5.Read(got, d, 0))
		for i, x := range got {
			if w := want(i/width, i%width); x != w {
				t.Fatalf("%s: %s has %v, not %v, at %d in row %d of %d", path, name, x, w, i%width, i/width, shape[0])
			}
		}
		lengths = append(lengths, shape[0])
	}
	common := func() int {
		t.Helper()
		n := lengths[0]
		if slices.Min(lengths) != slices.Max(lengths) {
			t.Fatalf("%s: datasets have lengths %v", path, lengths)
		}
		lengths = nil
		return n
	}
	for name, factor := range map[string]float64{"position": 1, "image": -1, "velocity": 0.5, "force": 2, "box/edges": 1, "box/offset": -1} {
		group := particles + "/" + name
		compare(group+"/value", func(row, i int) float64 { return factor * pattern(row, i/3, i%3) })
		compare(group+"/step", func(row, _ int) float64 { return float64(10*row + 1) })
		compare(group+"/time", func(row, _ int) float64 { return float64(row+1) / 4 })
	}
	frames = common()
	for k, name := range []string{"step", "time", "temperature", "potential", "kinetic", "total", "pressure"} {
		compare("/thermo/"+name, func(row, _ int) float64 { return float64((k + 1) * (row + 1)) })
	}
	compare("/thermo/stress", func(row, i int) float64 { return float64(row + 1 + i) })
	rows = common()
	d, err := f.Dataset("/analysis/rdf/value")
	must(t, err)
	rdf := make([]float64, 200)
	must(t, hdf5.Read(rdf, d, 0))
	if slices.ContainsFunc(rdf, func(x float64) bool { return math.Float64bits(x) != math.Float64bits(rdf[0]) }) {
		t.Fatalf("%s: the result is a mixture: %v", path, rdf)
	}
	compare(particles+"/id", func(atom, _ int) float64 { return float64(2*atom + 1) })
	compare(particles+"/species", func(atom, _ int) float64 { return float64(1 + atom%2) })
	compare(particles+"/mass", func(atom, _ int) float64 { return []float64{1, 39.5}[atom%2] })
	return frames, rows
}

// python runs testdata/check.py, and returns the frame count of each file.
func python(t *testing.T, mode string, paths ...string) []string {
	t.Helper()
	return script(t, append([]string{"testdata/check.py", mode}, paths...)...)
}

func script(t *testing.T, args ...string) []string {
	t.Helper()
	interpreter := os.Getenv("WEFT_PYTHON")
	if interpreter == "" {
		t.Skip("WEFT_PYTHON does not name a Python that has MDAnalysis and h5py")
	}
	cmd := exec.Command(interpreter, args...)
	var complaints strings.Builder
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &complaints)
	}
	return strings.Fields(string(out))
}
