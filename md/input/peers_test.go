package input

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/md/dump"
	"github.com/weft-hpc/weft/md/internal/formattest"
	"github.com/weft-hpc/weft/md/snapshot"
	"github.com/weft-hpc/weft/md/xyz"
)

// writeAll writes gas.data, and two frames each of gas.dump and gas.xyz, into a new folder.
func writeAll(t *testing.T, gas *snapshot.Snapshot) (folder string) {
	folder = t.TempDir()
	for name, write := range writers {
		content := text(t, write, gas)
		if name != "data" {
			content += content
		}
		must(t, os.WriteFile(filepath.Join(folder, "gas."+name), []byte(content), 0o666))
	}
	return folder
}

func run(t *testing.T, folder, program string, arguments ...string) {
	t.Helper()
	cmd := exec.Command(program, arguments...)
	cmd.Dir = folder
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func wantFile(t *testing.T, path string, want *snapshot.Snapshot, tolerance float64) {
	t.Helper()
	if got, err := Read(path, Auto, -1); err != nil || !formattest.Near(got, want, tolerance) {
		t.Errorf("%s: got %+v, %v\nwant %+v", filepath.Base(path), got, err, want)
	}
}

func TestASEAndMDAnalysis(t *testing.T) {
	python := os.Getenv("WEFT_PYTHON")
	if python == "" {
		t.Skip("WEFT_PYTHON does not name a Python that has ASE and MDAnalysis")
	}
	const elements = 119
	gas, long := formattest.Gas(elements), formattest.Gas(2)
	long.ID[1] = 1 << 40
	folder := writeAll(t, gas)
	content, err := json.Marshal(gas)
	must(t, errors.Join(err, os.WriteFile(filepath.Join(folder, "gas.json"), content, 0o666),
		os.WriteFile(filepath.Join(folder, "long_ids.xyz"), []byte(text(t, xyz.Write, long)), 0o666)))
	run(t, ".", python, "testdata/peer.py", folder)

	// ASE writes eight decimals.
	wantFile(t, filepath.Join(folder, "again.xyz"), gas, 1e-8)

	got, err := Read(filepath.Join(folder, "every.xyz"), Auto, -1)
	must(t, err)
	want := &snapshot.Snapshot{Units: "metal", Tilt: gas.Tilt, Types: elements, Names: got.Names, Velocity: gas.Velocity}
	for i, x := range gas.Position {
		for axis, lo := range gas.Lo {
			x[axis], want.Hi[axis] = x[axis]-lo, gas.Hi[axis]-lo
		}
		want.ID, want.Type, want.Position = append(want.ID, int64(i+1)), append(want.Type, int32(i+1)), append(want.Position, x)
	}
	content, err = os.ReadFile(filepath.Join(folder, "masses.json"))
	must(t, errors.Join(err, json.Unmarshal(content, &want.Mass)))
	if !slices.Equal(got.Mass, want.Mass) || !formattest.Near(got, want, 1e-6) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestLAMMPS(t *testing.T) {
	lammps := os.Getenv("WEFT_LAMMPS")
	if lammps == "" {
		t.Skip("WEFT_LAMMPS does not name LAMMPS")
	}
	gas := formattest.Gas(20)
	folder := writeAll(t, gas)
	testdata, err := filepath.Abs("testdata")
	must(t, err)
	run(t, folder, lammps, "-in", filepath.Join(testdata, "peer.lammps"), "-var", "general", filepath.Join(testdata, "general.data"), "-log", "none")

	want := inDataFile(gas)
	want.Open = [3]bool{}
	for _, name := range []string{"from_data", "from_dump"} {
		wantFile(t, filepath.Join(folder, name), want, 1e-13)
	}
	// Each program rotates the same general box.
	rotated, err := Read(filepath.Join(folder, "rotated"), Auto, 0)
	must(t, err)
	general, err := Read("testdata/general.data", Auto, 0)
	if must(t, err); !formattest.Near(general, rotated, 1e-13) {
		t.Errorf("got %+v\nwant %+v", general, rotated)
	}

	theirs, err := os.ReadFile(filepath.Join(folder, "head"))
	must(t, err)
	// The words up to the last name of a column, with numbers in one spelling.
	head := func(frame string) (words []string) {
		frame, _, _ = strings.Cut(frame, "fz\n")
		for word := range strings.FieldsSeq(frame) {
			if x, err := strconv.ParseFloat(word, 64); err == nil {
				word = fmt.Sprint(x)
			}
			words = append(words, word)
		}
		return words
	}
	if got, want := head(text(t, dump.Write, gas)), head(string(theirs)); !slices.Equal(got, want) {
		t.Errorf("a dump starts with %q, and that of LAMMPS with %q", got, want)
	}
}
