package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/weft-hpc/weft/md"
)

var kills = flag.Int("kills", 100, "times to kill a run that is then resumed")

// asProcess returns the command, to be run in a folder after a line of the shell.
func asProcess(t *testing.T, dir, before string, args ...string) *exec.Cmd {
	if runtime.GOARCH != "amd64" {
		t.Skip("an emulated binary cannot start itself")
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", before + "\nexec \"$0\" \"$@\"", self}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), asCommand+"=1")
	return cmd
}

func mustRun(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, output)
	}
}

const everything = "--reproducible --resume --out a.h5md --dump a.dump --xyz a.xyz --write-data a.data --write position,velocity,force " +
	"--cells 4 --fractions 4,1 --temperature 1.2 --ramp-to 0.8 --ramp-steps 20000 --every 70 --thermo 30 --sample 20 --equilibrate 110 --rdf-range 3 --msd --slices 5"

func TestKilledRunsEndLikeAWholeOne(t *testing.T) {
	killed, whole, rng := t.TempDir(), t.TempDir(), rand.New(rand.NewPCG(1, 1))
	args := strings.Fields(everything + " --ensemble langevin --checkpoint-every 50")
	// The moments must reach from the start-up to beyond a few checkpoints.
	began := time.Now()
	mustRun(t, asProcess(t, t.TempDir(), "", append(args, "--steps", "600")...))
	span := time.Since(began)
	for kill := range *kills {
		var stderr strings.Builder
		cmd := asProcess(t, killed, "", append(args, "--steps", "1000000000", "--decomposition", []string{"1x1x1", "2x1x1", "1x3x2"}[rng.IntN(3)])...)
		if cmd.Stderr = &stderr; cmd.Start() != nil {
			t.Fatal("cannot start")
		}
		time.Sleep(time.Duration(rng.Float64() * float64(span) * min(1, float64(kill+1)/10)))
		if _, _ = cmd.Process.Kill(), cmd.Wait(); stderr.Len() > 0 {
			t.Fatalf("kill %d: %s", kill, &stderr)
		}
		if _, err := os.Stat(filepath.Join(killed, "a.h5md")); err == nil {
			mustRun(t, exec.Command("h5dump", "-d", "/particles/trajectory/position/step", filepath.Join(killed, "a.h5md")))
		}
	}
	last, err := md.Load(filepath.Join(killed, "a.h5md.ckpt"))
	if err != nil || last.Step == 0 {
		t.Fatalf("the killed runs made no progress: %v", err)
	}
	t.Logf("%d kills took the run to step %d", *kills, last.Step)
	for _, dir := range []string{killed, whole} {
		mustRun(t, asProcess(t, dir, "", append(args, "--steps", fmt.Sprint(last.Step+1001))...))
	}
	sameFiles(t, killed, whole, "a.h5md", "a.dump", "a.xyz", "a.data")
}

func TestSignalledRunResumesFromItsOwnFlags(t *testing.T) {
	stopped, whole := t.TempDir(), t.TempDir()
	args := strings.Fields(everything + " --ensemble npt --pressure 1 --precision mixed")
	cmd := asProcess(t, stopped, "", append(args, "--steps", "1000000000")...)
	stdout, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal(err)
	}
	var last string
	for lines := bufio.NewScanner(stdout); lines.Scan(); last = lines.Text() {
		if strings.HasPrefix(strings.TrimSpace(lines.Text()), "300 ") {
			for _, second := range [][]string{{"--resume", "--out", "a.h5md"}, {"--out", "a.h5md", "--force"}, {"--out", "b.h5md", "--dump", "a.dump", "--force"}} {
				if output, err := asProcess(t, stopped, "", second...).CombinedOutput(); err == nil || !bytes.Contains(output, []byte("a running job")) {
					t.Errorf("%v: %v\n%s", second, err, output)
				}
			}
			_ = cmd.Process.Signal(syscall.SIGTERM)
		}
	}
	_ = cmd.Wait()
	saved, err := md.Load(filepath.Join(stopped, "a.h5md.ckpt"))
	if err != nil || strings.Fields(last)[0] != fmt.Sprint(saved.Step) {
		t.Fatalf("the last row is %q: %v", last, err)
	}
	steps := fmt.Sprint(saved.Step + 200)
	mustRun(t, asProcess(t, t.TempDir(), "", "--resume", "--checkpoint", filepath.Join(stopped, "a.h5md.ckpt"), "--steps", steps))
	mustRun(t, asProcess(t, whole, "", append(args, "--steps", steps)...))
	sameFiles(t, stopped, whole, "a.h5md", "a.dump", "a.xyz", "a.data")
}

// A limit on the size of files stands in for a full disk.
func TestFullDiskLeavesTheCheckpointWhole(t *testing.T) {
	full, whole := t.TempDir(), t.TempDir()
	args := strings.Fields("--cells 6 --reproducible --resume --out a.h5md --every 10 --checkpoint-every 30 --steps 600")
	for _, limit := range []string{"2000", "50"} { // for the trajectory, and for the checkpoint too
		if output, err := asProcess(t, full, "ulimit -f "+limit, args...).CombinedOutput(); err == nil || !bytes.Contains(bytes.ToLower(output), []byte("file too large")) {
			t.Errorf("%v\n%s", err, output)
		}
		if saved, err := md.Load(filepath.Join(full, "a.h5md.ckpt")); err != nil || saved.Step == 0 {
			t.Fatalf("no later checkpoint is left: %v", err)
		}
	}
	mustRun(t, asProcess(t, full, "", args...))
	mustRun(t, asProcess(t, whole, "", args...))
	sameFiles(t, full, whole, "a.h5md")
}

func TestResumeRefusesAnotherRun(t *testing.T) {
	needHDF5(t)
	inEmptyFolder(t, map[string]string{"notes": "mine"})
	runJSON(t, strings.Fields("--cells 3 --ensemble nvt --temperature 1 --steps 50 --every 10 --out a.h5md --dump a.dump --plot a.png")...)
	runJSON(t, strings.Fields("--cells 3 --seed 2 --steps 50 --every 10 --out b.h5md --dump b.dump --write position,velocity")...)
	good, _ := os.ReadFile("a.h5md.ckpt")
	damaged := slices.Clone(good)
	damaged[len(damaged)/2] ^= 1
	if err := os.WriteFile("damaged", damaged, 0o600); err != nil {
		t.Fatal(err)
	}
	contents := func() (all [][]byte) {
		names, _ := filepath.Glob("*")
		for _, name := range names {
			text, _ := os.ReadFile(name)
			all = append(all, text)
		}
		return all
	}
	before := contents()
	for args, want := range map[string]string{
		"--dt 0.004": "dt 0.005, and the flags give 0.004", "--temperature 2": "temperature 1", "--ensemble langevin": "ensemble nvt",
		"--cutoff 3": "pair 1 1 1 1 2.5", "--potential r^-12": "potential lennard-jones", "--cells 4": "3x3x3", "--mass 2": "masses [1]",
		"--every 5": "every 10", "--write force": "write position", "--precision mixed": "precision double", "--reproducible": "reproducible false",
		"--units real": "contradicts", "--wall z": "boundary periodic", "--steps 49": "beyond --steps", "--pressure 1": "needs --ensemble npt",
		"--dump notes --force": "notes does not hold", "--dump b.dump": "b.dump does not hold", "--xyz new": "xyz none", "--plot notes": "--force", "--msd": "msd none", "--seed 3": "seed 1",
		"--checkpoint b.h5md.ckpt": "a.h5md", "--checkpoint damaged": "damaged", "--checkpoint a.h5md.ckpt --out none": "trajectory h5md",
		"--checkpoint a.h5md.ckpt --out missing": "missing",
	} {
		if status, _, stderr := call(t.Context(), strings.Fields("--resume --out a.h5md --steps 99 "+args)...); status == 0 || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d and %q, want %q", args, status, stderr, want)
		}
	}
	if !slices.EqualFunc(before, contents(), bytes.Equal) {
		t.Error("a file has changed")
	}
	rows, end := runJSON(t, "--resume", "--out", "./a.h5md", "--steps", "60", "--dt", "5e-3", "--cells", "3x3x3", "--tdamp", "0.5", "--pair", "* * 1 1 2.5")
	if rows[0].Step != 50 || end.Steps != 10 {
		t.Errorf("the same settings in other words give %+v and %+v", rows, end)
	}
}

func TestResumeFindsItsFilesFromAnywhere(t *testing.T) {
	needHDF5(t)
	inEmptyFolder(t, map[string]string{"end.data": "mine", "a.dump": "mine"})
	if err := errors.Join(os.Mkdir("run", 0o700), os.Symlink("run/a.ckpt", "link"), os.Symlink("run", "folder")); err != nil {
		t.Fatal(err)
	}
	runJSON(t, strings.Fields("--cells 2 --steps 0 --out none --write-data run/start.data")...)
	runJSON(t, strings.Fields("--input run/start.data --steps 0 --every 10 --out run/a.h5md --dump run/a.dump --write-data run/end.data --checkpoint link --force")...)
	for i, c := range []struct{ folder, args string }{
		{".", "--checkpoint link"},
		{".", "--checkpoint folder/a.ckpt --write-data run/end.data --dump run/a.dump"},
		{"run", "--checkpoint a.ckpt --input start.data"},
		{"..", "--checkpoint link --input run/start.data"},
	} {
		t.Chdir(c.folder)
		if _, end := runJSON(t, strings.Fields(fmt.Sprint(c.args, " --resume --steps ", 10*(i+1)))...); end.Steps != 10 {
			t.Errorf("%s: %+v", c.args, end)
		}
	}
	for _, name := range []string{"end.data", "a.dump"} {
		if text, _ := os.ReadFile(name); string(text) != "mine" {
			t.Errorf("%s, beside the link, has changed", name)
		}
	}
	if text, _ := os.ReadFile("run/a.dump"); bytes.Count(text, []byte("TIMESTEP")) != 5 {
		t.Errorf("the dump has %d frames, want 5", bytes.Count(text, []byte("TIMESTEP")))
	}
	for args, want := range map[string]string{"--out run/x --dump folder/x": "both name", "--checkpoint link --resume --input end.data": "start run/start.data"} {
		if status, _, stderr := call(t.Context(), strings.Fields(args)...); status != 2 || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d and %q", args, status, stderr)
		}
	}
}
