package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
)

func TestUnderMPI(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		dir := t.TempDir()
		program := filepath.Join(dir, "weft-md")
		if output, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		sameAsAlone(t, l, program, dir)
		resumesOnOtherProcesses(t, l, program)
		failuresAreToldOnce(t, l, program, dir)
	})
}

// With --reproducible, the rows and the whole trajectory are those of one rank.
func sameAsAlone(t *testing.T, l mpitest.Launcher, program, dir string) {
	alone, launched := filepath.Join(dir, "alone.h5md"), filepath.Join(dir, "launched.h5md")
	for i, start := range []string{"--input testdata/droplet.data.gz", "--cells 4x5x6 --precision mixed"} {
		args := strings.Fields(start + " --steps 100 --every 50 --write position,velocity,force --reproducible --force --json")
		want, _ := runJSON(t, append(args, "--decomposition", "1x1x1", "--out", alone)...)
		output, err := l.Command(t, 2+2*i, slices.Concat([]string{program, "--out", launched, "--decomposition", "2x1x2"}, args)...)
		var got []md.Thermo
		for line := range strings.Lines(output) {
			var row md.Thermo
			if strings.HasPrefix(line, `{"step"`) && json.Unmarshal([]byte(line), &row) == nil {
				got = append(got, row)
			}
		}
		if err != nil || !slices.Equal(got, want) || !strings.Contains(output, fmt.Sprintf(`"processes":%d`, 2+2*i)) {
			t.Fatalf("%s: %v\n%s\nwant %+v", start, err, output, want)
		}
		if i == 0 && !(difference(got[1], afterHundredSteps["droplet"]) < 1e-9) {
			t.Errorf("the droplet ends with %+v", got[1])
		}
		if differences, err := exec.Command("h5diff", alone, launched).CombinedOutput(); err != nil || len(differences) > 0 {
			t.Errorf("%s: %v\n%s", start, err, differences)
		}
	}
}

func resumesOnOtherProcesses(t *testing.T, l mpitest.Launcher, program string) {
	alone, launched := t.TempDir(), t.TempDir()
	args := func(dir, steps string) []string {
		return strings.Fields(strings.ReplaceAll("--random 300 --fractions 2,1 --minimize-steps 100 --ensemble langevin --wall z --reproducible --resume --every 20 --thermo 20 "+
			"--msd --slices 3 --rdf-range 3 --out DIR/a.h5md --dump DIR/a.dump --xyz DIR/a.xyz --write-data DIR/a.data --plot DIR/a.png --steps "+steps, "DIR", dir))
	}
	runJSON(t, args(alone, "100")...)
	for i, steps := range []string{"50", "100"} {
		if output, err := l.Command(t, 3-i, append([]string{program}, args(launched, steps)...)...); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	sameFiles(t, alone, launched, "a.h5md", "a.dump", "a.xyz", "a.data")
}

func failuresAreToldOnce(t *testing.T, l mpitest.Launcher, program, dir string) {
	remote, overlap := filepath.Join(dir, "remote"), filepath.Join(dir, "overlap")
	for path, x := range map[string]string{remote: "1e300", overlap: "0"} {
		if err := os.WriteFile(path, []byte(twoAtoms("", x, "")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for args, want := range map[string]string{
		"--cells 3 --dt 0.05 --out none":                   "blew up at step",
		"--out none --input " + remote:                     "atom 42 is at",
		"--out none --input " + overlap:                    "where atom 7",
		"--out " + remote:                                  "--force",
		"--out " + filepath.Join(dir, "missing", "a.h5md"): "missing",
		"--out none --decomposition 3x1x1":                 "dealt evenly to 2 processes",
	} {
		output, err := l.Command(t, 2, append([]string{program}, strings.Fields(args)...)...)
		if err == nil || strings.Count(output, "weft-md: ") != 1 || !strings.Contains(output, want) {
			t.Errorf("%s: %v\n%s", args, err, output)
		}
	}
	l.Env = append(l.Env, "WEFT_MPI="+filepath.Join(dir, "no-such-library"))
	if output, err := l.Command(t, 2, program, "--out", "none"); err == nil || strings.Contains(output, "atoms") {
		t.Errorf("without MPI: %v\n%s", err, output)
	}
}

func TestProfileCountsEachRank(t *testing.T) {
	_, stdout, _ := call(t.Context(), "--cells", "4", "--steps", "20", "--out", "none", "--decomposition", "2x2x1", "--profile", "--json")
	lines := strings.Split(strings.TrimSpace(stdout), "\n")
	var last struct{ Profile lattice.Profile }
	if err := json.Unmarshal([]byte(lines[len(lines)-1]), &last); err != nil || len(last.Profile.Workers) != 4 || last.Profile.Limit == "" {
		t.Fatalf("%v\n%s", err, stdout)
	}
	for rank, w := range last.Profile.Workers {
		// Each step is a statement and a force; the start and the end add three tasks.
		if w.Rank != rank || w.Tasks != 2*20+3 || w.Messages < 2*20 || w.Bytes == 0 || !(w.Phases["force"] > 0 && w.Phases["force"] < last.Profile.Seconds) {
			t.Errorf("%+v", w)
		}
	}
}

// sameFiles compares files of one name in two folders.
func sameFiles(t *testing.T, a, b string, names ...string) {
	t.Helper()
	for _, name := range names {
		tool := map[bool]string{true: "h5diff", false: "cmp"}[strings.HasSuffix(name, ".h5md")]
		if output, err := exec.Command(tool, filepath.Join(a, name), filepath.Join(b, name)).CombinedOutput(); err != nil || len(output) > 0 {
			t.Errorf("%s differs: %v\n%s", name, err, output)
		}
	}
}
