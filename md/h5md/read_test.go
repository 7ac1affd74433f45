package h5md

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/md/snapshot"
)

// read joins three shares, which must agree on all but their atoms, and compares
// them with the whole.
func read(t *testing.T, path string, frame int) *snapshot.Snapshot {
	t.Helper()
	all, err := Read(path, frame, 0, 1)
	must(t, err)
	for share := range 3 {
		got, err := Read(path, frame, share, 3)
		must(t, err)
		first, end := len(all.ID)*share/3, len(all.ID)*(share+1)/3
		want := *all
		want.ID, want.Type, want.Image = part(all.ID, first, end), part(all.Type, first, end), part(all.Image, first, end)
		want.Position, want.Velocity, want.Force = part(all.Position, first, end), part(all.Velocity, first, end), part(all.Force, first, end)
		if !reflect.DeepEqual(got, &want) {
			t.Fatalf("%s: share %d is not part of the whole", path, share)
		}
	}
	return all
}

func part[T any](s []T, first, end int) []T {
	if s == nil {
		return nil
	}
	return s[first:end]
}

// near compares all fields, and numbers to a relative tolerance.
func near(a, b reflect.Value, tolerance float64) bool {
	switch a.Kind() {
	case reflect.Float64:
		return math.Abs(a.Float()-b.Float()) <= tolerance*math.Max(math.Abs(b.Float()), 1e-3)
	case reflect.Slice, reflect.Array:
		same := a.Len() == b.Len()
		for i := 0; same && i < a.Len(); i++ {
			same = near(a.Index(i), b.Index(i), tolerance)
		}
		return same
	}
	return a.Equal(b)
}

func wantSnapshot(t *testing.T, name string, got *snapshot.Snapshot, want snapshot.Snapshot, tolerance float64) {
	t.Helper()
	for a, b, i := reflect.ValueOf(*got), reflect.ValueOf(want), 0; i < a.NumField(); i++ {
		if !near(a.Field(i), b.Field(i), tolerance) {
			t.Errorf("%s: %s is %.300s, want %.300s", name, a.Type().Field(i).Name, fmt.Sprint(a.Field(i)), fmt.Sprint(b.Field(i)))
		}
	}
}

// vectors returns the pattern of a frame for the given atoms, times a factor.
func vectors(frame int, factor float64, atoms ...int) (v [][3]float64) {
	for _, i := range atoms {
		v = append(v, [3]float64{factor * pattern(frame, i, 0), factor * pattern(frame, i, 1), factor * pattern(frame, i, 2)})
	}
	return v
}

func TestReadOwnFiles(t *testing.T) {
	for _, c := range []struct {
		atoms     int
		units     Units
		single    bool
		tolerance float64
	}{{2, Reduced, false, 0}, {maxPieceAtoms + 5, Real, true, 0}, {5, Metal, false, 1e-15}, {5, Metal, true, 1e-7}} {
		path, h := tempPath(t), header(c.atoms)
		h.Units, h.Single, h.Mass, h.Names = c.units, c.single, []float64{0.1, 39.948}, []string{"A", "Ar"}
		h.Parameters = []Parameter{{"potential", "lennard-jones"}, {"pair", "2 2 0.5 0.88 2.2"}, {"pair", "1 1 1 1 2.5"}, {"pair", "2 1 1.5 0.8 2"}}
		writeFile(t, path, h, 3)
		for index, frame := range map[int]int{0: 0, -2: 1, -1: 2} {
			f := h.newFrame()
			fill(frame)(&f)
			wantSnapshot(t, fmt.Sprint(c, index), read(t, path, index), snapshot.Snapshot{
				Units: []string{"lj", "real", "metal"}[c.units], Step: f.Step, Time: f.Time, Lo: f.Lo,
				Types: 2, Names: h.Names, Mass: h.Mass, PairStyle: "lj/cut",
				Pairs: []snapshot.Pair{
					{I: 1, J: 1, Epsilon: 1, Sigma: 1, Cutoff: 2.5}, {I: 1, J: 2, Epsilon: 1.5, Sigma: 0.8, Cutoff: 2}, {I: 2, J: 2, Epsilon: 0.5, Sigma: 0.88, Cutoff: 2.2},
				},
				ID: h.ID, Type: h.Species, Position: f.Position, Image: f.Image, Velocity: f.Velocity, Force: f.Force,
			}, c.tolerance)
		}
	}
}

func TestEveryKindOfBox(t *testing.T) {
	dir := t.TempDir()
	var paths []string
	for _, name := range []string{"plain", "tilted", "open", "flat", "flat-tilted-open"} {
		h := header(2)
		h.Flat, h.Tilted, h.Open[1] = strings.Contains(name, "flat"), strings.Contains(name, "tilted"), strings.Contains(name, "open")
		h.Names, h.Mass, h.Parameters = []string{"Ar", "Kr", "Xe"}, nil, []Parameter{{"potential", "1/r^12"}}
		h.Velocity, h.Force = false, false
		want := snapshot.Snapshot{
			Units: "lj", Hi: [3]float64{4, 5, 6}, Open: h.Open, Flat: h.Flat, Types: 3, Names: h.Names, Mass: []float64{1, 1, 1},
			PairStyle: "formula", ID: h.ID, Type: h.Species, Position: make([][3]float64, 2), Image: make([][3]int32, 2),
		}
		edges := want.Hi
		if h.Tilted {
			want.Tilt = [3]float64{1, -0.5, 2}
		}
		if h.Flat {
			edges[2], want.Lo[2], want.Hi[2], want.Tilt[1], want.Tilt[2], want.Open[2] = 0, -0.5, 0.5, 0, 0, true
		}
		path := filepath.Join(dir, name+".h5md")
		w, err := Create(path, h, false)
		must(t, err)
		must(t, w.WriteFrame(func(f *Frame) { f.Edges, f.Tilt = edges, want.Tilt }))
		row := thermo(0)
		must(t, errors.Join(w.WriteThermo(row.step, row.time, row.values), w.WriteResult("rdf/value", result(7)), w.WriteResult("rdf/value", result(8))))
		at, err := w.Sync()
		must(t, err)
		wantSnapshot(t, name+", running", read(t, path, -1), want, 0)
		must(t, w.Close())
		w, err = Resume(path, h, at)
		must(t, err)
		must(t, w.Close())
		wantSnapshot(t, name, read(t, path, -1), want, 0)
		paths = append(paths, path)
	}
	t.Run("MDAnalysis", func(t *testing.T) {
		if got := python(t, "shapes", paths...); !slices.Equal(got, slices.Repeat([]string{"1"}, len(paths))) {
			t.Errorf("frame counts: %v", got)
		}
	})
}

func TestReadRefusesWrongCalls(t *testing.T) {
	path, empty, h := tempPath(t), tempPath(t), header(2)
	if _, err := Read(path, 0, 0, 1); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("with no file: %v", err)
	}
	h.Parameters = append(h.Parameters, Parameter{"potential", "lennard-jones"})
	writeFile(t, path, h, 2)
	writeFile(t, empty, h, 0)
	for want, c := range map[string]struct {
		path         string
		frame, share int
	}{
		"no frame 2": {path, 2, 0}, "no frame -3": {path, -3, 0}, "no share 1 of 1": {path, 0, 1}, `the entry "1 1"`: {path, 0, 0},
		"no frames": {empty, -1, 0}, "not an HDF5 file": {"read_test.go", 0, 0}, "not a regular file": {"testdata", 0, 0},
	} {
		_, err := Read(c.path, c.frame, c.share, 1)
		wantError(t, err, want)
	}
	data, err := os.ReadFile(path)
	must(t, err)
	if !Recognise(data[:8]) || !Recognise(append(make([]byte, 1024), data[:8]...)) || Recognise(data[:7]) || Recognise(data[1:]) {
		t.Error("Recognise misplaces the signature")
	}
}

func TestReadOtherProgramsFiles(t *testing.T) {
	dir := t.TempDir()
	script(t, "testdata/foreign.py", dir)
	all := []int{0, 1, 2, 3, 4}
	bare := snapshot.Snapshot{
		Step: 20, Hi: [3]float64{40, 50, 60}, Open: [3]bool{1: true},
		Types: 1, ID: []int64{1, 2, 3, 4, 5}, Type: []int32{1, 1, 1, 1, 1}, Position: vectors(2, 1, all...),
	}
	wantSnapshot(t, "bare", read(t, filepath.Join(dir, "bare.h5"), -1), bare, 0)

	want := bare
	want.Units, want.Time, want.Open, want.Hi[1], want.Tilt[0] = "real", 1000, [3]bool{}, 25*math.Sqrt(3), 25
	want.Velocity, want.Force = vectors(2, 2e-3, all...), vectors(2, 3/4.184, all...)
	for _, name := range []string{"mdanalysis.h5md", "mdanalysis-nm.h5md"} {
		wantSnapshot(t, name, read(t, filepath.Join(dir, name), -1), want, 1e-6)
	}

	want = bare
	want.Step, want.Flat, want.Open[2], want.Lo[2], want.Hi[2] = 0, true, true, -0.5, 0.5
	want.Types, want.Mass, want.Type, want.Position = 2, []float64{2, 7}, []int32{1, 1, 2, 1, 2}, vectors(0, 1, all...)
	for i := range want.Position {
		want.Position[i][2] = 0
	}
	wantSnapshot(t, "flat", read(t, filepath.Join(dir, "flat.h5"), -1), want, 0)

	order := []int{1, 3, 2, 4, 0}
	want = snapshot.Snapshot{
		Units: "real", Step: 110, Time: 500, Lo: [3]float64{-10, -20, -30}, Hi: [3]float64{390, 480, 570}, Open: bare.Open,
		Types: 3, Mass: []float64{4, 1, 40}, ID: []int64{1, 3, 5, 7, 9}, Type: []int32{3, 1, 1, 3, 1},
		Position: vectors(2, 10, order...), Velocity: vectors(6, 0.01, order...),
	}
	wantSnapshot(t, "shuffled", read(t, filepath.Join(dir, "shuffled.h5"), 2), want, 1e-15)
	want.Step, want.Time, want.Position, want.Velocity = 105, 250, vectors(1, 10, order...), nil
	wantSnapshot(t, "between velocities", read(t, filepath.Join(dir, "shuffled.h5"), 1), want, 1e-15)

	for name, want := range map[string]string{
		"charge": "charges (/particles/argon/charge)", "bonds": "/connectivity/bonds", "groups": "/particles/argon, /particles/neon",
		"furlong": `"furlong" cannot be converted`, "seconds": `"ps" cannot be converted to Angstrom`, "no-unit": "velocity has no unit",
		"no-box": "no box", "no-position": "no positions", "rotated": "rotate it", "late-box": "no values for step 20",
		"twice": "holds 3 twice", "vacancy": "number of atoms varies", "masses": "masses 1 and 2", "names": "holds strings",
		"short": "shape [4 3]", "nan": "holds NaN", "elsewhere": "external link", "later": "format version 2",
	} {
		_, err := Read(filepath.Join(dir, name+".h5"), -1, 0, 1)
		wantError(t, err, want)
	}
}

func TestReadLAMMPSDump(t *testing.T) {
	lammps := os.Getenv("WEFT_LAMMPS")
	if lammps == "" {
		t.Skip("WEFT_LAMMPS does not name a LAMMPS")
	}
	for _, dimension := range []int{3, 2} {
		cmd := exec.CommandContext(t.Context(), lammps, "-log", "none")
		cmd.Dir = t.TempDir()
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`dimension %d
lattice %s 0.8
region box block 0 4 0 4 -0.5 0.5
create_box 2 box
create_atoms 1 box
set atom 3 type 2
mass * 1
velocity all create 3 1
pair_style lj/cut 2.5
pair_coeff * * 1 1
fix 1 all nve
dump 1 all h5md 20 md.h5 position image velocity force species
run 40
write_dump all custom atoms id type x y z ix iy iz vx vy vz fx fy fz modify sort id format float %%.17g header no
`, dimension, map[int]string{2: "sq", 3: "fcc"}[dimension]))
		if out, err := cmd.CombinedOutput(); strings.Contains(string(out), "Unrecognized dump style") {
			t.Skip("this LAMMPS lacks the package H5MD")
		} else if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		text, err := os.ReadFile(filepath.Join(cmd.Dir, "atoms"))
		must(t, err)
		side := math.Cbrt(4 / 0.8)
		want := snapshot.Snapshot{Step: 40, Time: 0.2, Types: 2, Hi: [3]float64{4 * side, 4 * side, side}}
		if dimension == 2 {
			side = math.Sqrt(1 / 0.8)
			want.Flat, want.Open[2], want.Lo[2], want.Hi = true, true, -0.5, [3]float64{4 * side, 4 * side, 0.5}
		}
		for line := range strings.Lines(string(text)) {
			var (
				id      int64
				kind    int32
				n       [3]int32
				x, v, f [3]float64
			)
			_, err := fmt.Sscan(line, &id, &kind, &x[0], &x[1], &x[2], &n[0], &n[1], &n[2], &v[0], &v[1], &v[2], &f[0], &f[1], &f[2])
			must(t, err)
			want.ID, want.Type, want.Image = append(want.ID, id), append(want.Type, kind), append(want.Image, n)
			want.Position, want.Velocity, want.Force = append(want.Position, x), append(want.Velocity, v), append(want.Force, f)
		}
		wantSnapshot(t, fmt.Sprint(dimension, "-d"), read(t, filepath.Join(cmd.Dir, "md.h5"), -1), want, 1e-9)
	}
}
