package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/md/h5md"
)

func call(ctx context.Context, args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = command(ctx, args, &out, &errs)
	return status, out.String(), errs.String()
}

func runJSON(t *testing.T, args ...string) (rows []md.Thermo, end summary) {
	t.Helper()
	status, stdout, stderr := call(t.Context(), append(args, "--json")...)
	if status != 0 || stderr != "" {
		t.Fatalf("%v: status %d: %s", args, status, stderr)
	}
	for line := range strings.Lines(stdout) {
		var record struct {
			md.Thermo
			Summary *summary
		}
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatalf("%q: %v", line, err)
		} else if record.Summary != nil {
			end = *record.Summary
		} else {
			rows = append(rows, record.Thermo)
		}
	}
	return rows, end
}

// inEmptyFolder moves the test to a new folder with the given files.
func inEmptyFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func needHDF5(t *testing.T) {
	if err := h5md.Available(); err != nil && runtime.GOARCH != "amd64" {
		t.Skip(err)
	}
}

// twoAtoms returns a data file with a pair on the x axis, and more sections.
func twoAtoms(title, distance, more string) string {
	return title + "\n\n2 atoms\n1 atom types\n0 20 xlo xhi\n0 20 ylo yhi\n0 20 zlo zhi\n\nAtoms\n\n7 1 0 1 1\n42 1 " + distance + " 1 1\n\n" + more
}

func TestDefaultStartIsTheStandardMelt(t *testing.T) {
	rows, end := runJSON(t, "--steps=0", "--out=none")
	want := md.Thermo{Temperature: 1.44, Potential: -6.7733680532, Kinetic: 2.1599325, Pressure: -5.01970726}
	if len(rows) != 1 || !(difference(rows[0], want) < 1e-8) || end.Atoms != 32000 || end.Precision != "double" {
		t.Errorf("got %+v and %+v", rows, end)
	}
}

func TestTableHasHeaderRowsAndClosingLine(t *testing.T) {
	status, stdout, _ := call(t.Context(), "--cells", "3x3x4", "--steps", "25", "--thermo", "10", "--out", "none", "--decomposition", "--mpi", "1.1.2", "--threads", "1")
	for _, want := range []string{"144 of mass 1", "1 thread, decomposition 1x1x2", "2 ranks", "\n        20  ", "\n        25  ", "energy drift"} {
		if status != 0 || !strings.Contains(stdout, want) {
			t.Errorf("status %d, and no %q in\n%s", status, want, stdout)
		}
	}
}

func TestCoefficientsComeFromFileAndFlags(t *testing.T) {
	inEmptyFolder(t, map[string]string{
		"bare":   twoAtoms("", "1.5", ""),
		"own":    twoAtoms("units = real", "1.5", "Masses\n\n1 40\n\nPairIJ Coeffs # lj/cut\n\n1 1 0.5 1.25 4\n"),
		"unlike": strings.NewReplacer("1 atom types", "2 atom types", "42 1", "42 2").Replace(twoAtoms("", "1.5", "Pair Coeffs\n\n1 1 1\n2 4 0.25\n")),
	})
	u := func(epsilon, sigma, r float64) float64 {
		return 2 * epsilon * (math.Pow(sigma/r, 12) - math.Pow(sigma/r, 6))
	}
	for _, c := range []struct {
		args []string
		want float64
	}{
		{[]string{"bare"}, u(1, 1, 1.5)},
		{[]string{"bare", "--shift", "energy"}, u(1, 1, 1.5) - u(1, 1, 2.5)},
		{[]string{"bare", "--pair", "* * 1 0.5"}, 0},
		{[]string{"bare", "--pair", "1 1 9 9", "--pair", "* 1 2 0.5 3", "--cutoff", "1"}, u(2, 0.5, 1.5)},
		{[]string{"own"}, u(0.5, 1.25, 1.5)},
		{[]string{"own", "--cutoff", "1.4"}, 0},
		{[]string{"own", "--pair", "1 1 3 1"}, u(3, 1, 1.5)},
		{[]string{"own", "--pair", "1 1 3 0.5"}, 0},
		{[]string{"unlike"}, 0},
		{[]string{"unlike", "--cutoff", "2"}, u(2, 0.5, 1.5)},
		{[]string{"unlike", "--mix", "arithmetic"}, u(2, 0.625, 1.5)},
		{[]string{"unlike", "--pair", "2 2 9 1.44"}, u(3, 1.2, 1.5)},
		{[]string{"unlike", "--pair", "2 1 5 1.1"}, u(5, 1.1, 1.5)},
		{[]string{"unlike", "--potential", "epsilon*r + sigma"}, 1.75},
		{[]string{"unlike", "--potential", "r^2"}, 1.125},
	} {
		if rows, _ := runJSON(t, append([]string{"--steps", "0", "--out", "none", "--input"}, c.args...)...); math.Abs(rows[0].Potential-c.want) > 1e-13 {
			t.Errorf("%q: the potential is %v, want %v", c.args, rows[0].Potential, c.want)
		}
	}
}

func TestReferenceDataFiles(t *testing.T) {
	variants := map[string]*strings.Replacer{"plain": strings.NewReplacer(), "CRLF": strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n"),
		"tabbed": strings.NewReplacer(" ", "\t"), "commented": strings.NewReplacer("\r\n", " # so\n", "\n\n", "\n\n# a remark\n", "\n", " # so\n")}
	for name, c := range map[string]struct {
		flag string
		want float64
	}{
		"write_data_lj_binary":           {"--cutoff=4", -1.37228351583},
		"write_data_calphy":              {"--pair=* * 0.4 2.3 5", -2.8692987321},
		"ase_conf1":                      {"--pair=* * 0.4 2.3 5", -1.98198926868},
		"cnt_blank_title":                {"--pair=* * 0.5 1.25 4", -0.867207480958},
		"ovito_triclinic_velocities":     {"--pair=* * 0.1 3.8 9", -0.749786414149},
		"handwritten_masses_after_atoms": {"--pair=* * 1 1 2.5", -0.0615234375},
	} {
		text, err := os.ReadFile("../../../shared/reference/datafiles/" + name + ".data")
		if err != nil {
			t.Skip("the reference files are not here")
		}
		for variant, replacer := range variants {
			path := filepath.Join(t.TempDir(), "start")
			if err := os.WriteFile(path, []byte(replacer.Replace(string(text))), 0o600); err != nil {
				t.Fatal(err)
			}
			if rows, _ := runJSON(t, "--input", path, c.flag, "--steps", "0", "--out", "none"); math.Abs(rows[0].Potential-c.want) > 1e-10 {
				t.Errorf("%s, %s: the potential is %v, want %v", name, variant, rows[0].Potential, c.want)
			}
		}
	}
}

func TestBadCallsAreExplained(t *testing.T) {
	files := map[string]string{
		"metal":   twoAtoms("units = metal", "2", ""),
		"si":      twoAtoms("units = si", "2", ""),
		"broken":  twoAtoms("", "oops", ""),
		"overlap": twoAtoms("", "0", ""),
		"close":   twoAtoms("", "0.1", ""),
		"remote":  twoAtoms("", "1e300", ""),
		"morse":   twoAtoms("", "2", "Pair Coeffs # morse\n\n1 1 1 1\n"),
		"distant": strings.Replace(twoAtoms("", "2", ""), "0 20 xlo", "9e14 900000000000020 xlo", 1),
		"absurd":  strings.Replace(twoAtoms("", "2", ""), "2 atoms", "2000000000 atoms", 1),
		"tilted":  strings.Replace(twoAtoms("", "2", ""), "zhi\n", "zhi\n1 0 0 xy xz yz\n", 1),
	}
	inEmptyFolder(t, files)
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"stray", 2, `stray argument "stray"`},
		{"--nonsense", 2, "unknown flag"},
		{"--steps -1", 2, "at least 0"},
		{"--dt nan", 2, "positive number"},
		{"--cells 2x2", 2, "20x20x40"},
		{"--cells 100000", 2, "4e+15 atoms"},
		{"--simd mmx", 2, "unknown instruction set"},
		{"--decomposition 2x2", 2, "2 directions"},
		{"--decomposition 999x999x999", 2, "4096 ranks"},
		{"--ensemble nph", 2, "use nve"},
		{"--ensemble npt", 2, "needs --pressure"},
		{"--ensemble nvt --temperature 0", 2, "must be positive"},
		{"--ensemble langevin --input close", 2, "needs --temperature"},
		{"--ensemble npt --pressure -1 --wall z", 2, "all must be periodic"},
		{"--pressure 1", 2, "needs --ensemble npt"},
		{"--ramp-to 1", 2, "needs a thermostat"},
		{"--potential r^", 2, "at character 3"},
		{"--potential r --mix arithmetic", 2, "no epsilon"},
		{"--potential r --input metal --mass 1", 2, "--cutoff"},
		{"--wall w", 2, "some of x, y and z"},
		{"--dimension 2 --wall z", 2, "two dimensions"},
		{"--dimension 2 --input close", 2, "atom 7 has z = 1"},
		{"--input tilted --wall x", 2, "x must be periodic"},
		{"--input remote --wall x", 1, "not periodic"},
		{"--fractions 1,x", 2, "as in 80,20"},
		{"--resume", 2, "needs --out or --checkpoint"},
		{"--resume --out metal", 2, "cannot be resumed"},
		{"--resume --out metal --force", 2, "cannot be resumed"},
		{"--resume --checkpoint metal", 1, "checkpoint"},
		{"--checkpoint metal", 2, "--force"},
		{"--plot metal", 2, "--force"},
		{"--dump a --xyz ./a", 2, "both name"},
		{"--input close --write-data close --force", 2, "names the input"},
		{"--cells 3 --rdf-bins 9999999 --plot new.png", 2, "9999999 bins"},
		{"--cells 3 --rdf-range 1e9 --plot new.png", 2, "--rdf-range"},
		{"--cells 3 --ensemble npt --pressure -10 --steps 20000", 1, "damping time"},
		{"--potential 1/(r-2.5) --shift energy", 2, "Inf at r = 2.475"},
		{"--potential sqrt(max(0,1.3-r))^5", 2, "force between types 1 and 1 is NaN"},
		{"--tail --shift force", 2, "unshifted"},
		{"--units real", 2, "--density"},
		{"--write spin", 2, "position, velocity and force"},
		{"--input metal --cells 3", 2, "one or the other"},
		{"--input metal --units lj", 2, "contradicts"},
		{"--input metal", 2, "--mass"},
		{"--input metal --mass 3", 2, "--pair"},
		{"--input morse", 2, "pair style morse"},
		{"--input close --out close --force", 2, "names the input"},
		{"--out metal", 2, "--force"},
		{"--out --json", 2, "looks like a flag"},
		{"--input --steps 3", 2, "looks like a flag"},
		{"--out new/", 2, "names a folder"},
		{"--out .", 2, "names a folder"},
		{"--decomposition 2,2,1", 2, "as in 2x2x1"},
		{"--steps 1e3", 2, "plain digits"},
		{"--cutoff 1e-20", 2, "cutoff 1e-20 is out of range"},
		{"--cutoff 1e300", 2, "cutoff 1e+300 is out of range"},
		{"--cells 3 --mpi 16.16.16", 1, "fewer ranks"},
		{"--cutoff 900", 1, "try a shorter one"},
		{"--cells 3 --temperature 1e4", 1, ": the time step"},
		{"--cells 3 --dt 1e300", 1, ": the time step"},
		{"--input distant", 1, "5e+07 sigma"},
		{"--input missing", 1, "missing"},
		{"--input si", 1, `si: units "si"`},
		{"--input broken", 1, "broken:12:"},
		{"--input absurd", 1, "absurd:"},
		{"--input remote", 1, "atom 42 is at"},
		{"--input overlap", 1, "step 0, where atom 7"},
		{"--input close", 1, "overlaps another atom"},
		{"--cells 3 --dt 0.05", 1, "time step"},
		{"--cells 1 --cutoff 1000", 1, "periodic images"},
	} {
		status, _, stderr := call(t.Context(), append([]string{"--out", "none"}, strings.Fields(c.args)...)...)
		if status != c.status || !strings.Contains(stderr, c.want) {
			t.Errorf("%s: status %d and %q, want %d and %q", c.args, status, stderr, c.status, c.want)
		}
	}
	for name, text := range files {
		if now, _ := os.ReadFile(name); string(now) != text {
			t.Errorf("%s has changed", name)
		}
	}
	if all, _ := filepath.Glob("*"); len(all) != len(files) {
		t.Errorf("the folder has %v", all)
	}
}

func TestTrajectoriesTakeFreeNames(t *testing.T) {
	needHDF5(t)
	inEmptyFolder(t, nil)
	for _, want := range []string{"md.h5md", "md.1.h5md", "md.2.h5md"} {
		if _, end := runJSON(t, "--cells", "2", "--steps", "1"); end.Trajectory != want {
			t.Errorf("wrote %s, want %s", end.Trajectory, want)
		}
	}
	if all, _ := filepath.Glob("*"); len(all) != 6 {
		t.Errorf("the folder has %v", all)
	}
}

// onWrite is a writer that only calls itself.
type onWrite func()

func (w onWrite) Write(p []byte) (int, error) {
	w()
	return len(p), nil
}

// lateCancel is cancelled once it has been asked so many times.
type lateCancel struct {
	context.Context
	asks int
}

func (c *lateCancel) Err() error {
	if c.asks--; c.asks < 0 {
		return context.Canceled
	}
	return nil
}

func TestInterruptedSetupKeepsTheOldFile(t *testing.T) {
	needHDF5(t)
	inEmptyFolder(t, map[string]string{"a.h5md": "old"})
	for asks := range 2 {
		status, _, stderr := call(&lateCancel{t.Context(), asks}, "--cells", "2", "--out", "a.h5md", "--force")
		if text, _ := os.ReadFile("a.h5md"); status != 1 || stderr != "weft-md: interrupted\n" || string(text) != "old" {
			t.Errorf("check %d: status %d, %q, and the file has %d bytes", asks, status, stderr, len(text))
		}
	}
}

func TestLinkToNothingIsFollowed(t *testing.T) {
	needHDF5(t)
	inEmptyFolder(t, nil)
	if err := errors.Join(os.Mkdir("d", 0o700), os.Symlink("target", "d/link")); err != nil {
		t.Skip(err)
	}
	if status, _, stderr := call(t.Context(), "--cells", "2", "--out", "d/link"); status != 2 || !strings.Contains(stderr, "--force") {
		t.Errorf("status %d, %q", status, stderr)
	}
	runJSON(t, "--cells", "2", "--steps", "0", "--out", "d/link", "--force")
	_, linkErr := os.Readlink("d/link")
	if _, err := os.Stat("d/target"); err != nil || linkErr != nil {
		t.Error(err, linkErr)
	}
}

func TestDistantBoxIsWrittenInDouble(t *testing.T) {
	needHDF5(t)
	near := twoAtoms("", "2", "")
	inEmptyFolder(t, map[string]string{"F32": near, "F64": strings.Replace(near, "0 20 xlo", "-10020 -10000 xlo", 1)})
	for _, name := range []string{"F32", "F64"} {
		runJSON(t, "--input", name, "--precision", "mixed", "--steps", "0", "--out", "a.h5md", "--force")
		dump, err := exec.Command("h5dump", "-H", "-d", "/particles/trajectory/position/value", "a.h5md").Output()
		if !bytes.Contains(dump, []byte("H5T_IEEE_"+name)) {
			t.Errorf("want %s; h5dump gives %s, %v", name, dump, err)
		}
	}
}

func TestFailedRunsKeepTheirFrames(t *testing.T) {
	needHDF5(t)
	inEmptyFolder(t, nil)
	for _, want := range []string{"blew up", "interrupted"} {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		stdout, errs := io.Discard, new(strings.Builder)
		if want == "interrupted" {
			stdout = onWrite(cancel)
		}
		status := command(ctx, strings.Fields("--cells 3 --dt 0.05 --every 1 --out a.h5md --force"), stdout, errs)
		stderr := errs.String()
		dump, err := exec.Command("h5dump", "-d", "/particles/trajectory/position/step", "a.h5md").Output()
		if status != 1 || !strings.Contains(stderr, want) || !strings.Contains(stderr, "a.h5md keeps") || !bytes.Contains(dump, []byte("(0): 0")) {
			t.Errorf("status %d, %q; h5dump gives %s, %v", status, stderr, dump, err)
		}
	}
}

// The script recomputes each frame's energies and forces from what MDAnalysis
// reads, and compares the first frame with the input file.
func TestMDAnalysisReadsTheRun(t *testing.T) {
	needHDF5(t)
	python := os.Getenv("WEFT_PYTHON")
	if python == "" {
		t.Skip("WEFT_PYTHON does not name a Python with MDAnalysis")
	}
	for _, precision := range []string{"double", "mixed"} {
		path := filepath.Join(t.TempDir(), "md.h5md")
		rows, _ := runJSON(t, "--input", "testdata/liquid.data.gz", "--steps", "100", "--every", "50", "--thermo", "10", "--shift", "force",
			"--write", "position,velocity,force", "--precision", precision, "--decomposition", "2x1x2", "--out", path)
		text, _ := json.Marshal(rows)
		if output, err := exec.Command(python, "testdata/check.py", path, "testdata/liquid.data.gz", string(text)).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", precision, err, output)
		}
	}
}

func TestDefaultNameTakesNoOtherFile(t *testing.T) {
	needHDF5(t)
	inEmptyFolder(t, nil)
	if _, end := runJSON(t, "--cells", "2", "--steps", "1", "--write-data", "md.h5md", "--dump", "md.1.h5md.ckpt"); end.Trajectory != "md.2.h5md" {
		t.Errorf("wrote %s", end.Trajectory)
	}
	// Another job takes the name while this one sets up. --force is for named files only.
	ctx := onAsk{t.Context(), sync.OnceFunc(func() { _ = os.WriteFile("md.1.h5md", []byte("theirs"), 0o600) })}
	status, _, stderr := call(ctx, "--cells", "2", "--steps", "1", "--checkpoint", "c", "--force")
	if text, _ := os.ReadFile("md.1.h5md"); status != 1 || string(text) != "theirs" {
		t.Errorf("status %d, %q, and the file has %d bytes", status, stderr, len(text))
	}
}

// onAsk is a context that calls a function when it is asked whether it is cancelled.
type onAsk struct {
	context.Context
	call func()
}

func (c onAsk) Err() error {
	c.call()
	return nil
}

func TestDrawnVelocitiesAreNoted(t *testing.T) {
	inEmptyFolder(t, map[string]string{"rest": twoAtoms("", "2", "Velocities\n\n7 0 0 0\n42 0 0 0\n"), "moving": twoAtoms("", "2", "Velocities\n\n7 0 0 0\n42 0 0 1\n")})
	for args, want := range map[string]bool{"rest --ensemble nvt": true, "rest --ensemble langevin": false, "moving --ensemble nvt": false} {
		if status, stdout, _ := call(t.Context(), strings.Fields("--out none --steps 0 --temperature 1 --input "+args)...); status != 0 || strings.Contains(stdout, "all zero") != want {
			t.Errorf("%s: status %d and\n%s", args, status, stdout)
		}
	}
}
