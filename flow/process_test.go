package flow_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/internal/mpitest"
)

const asVictim = "WEFT_FLOW_VICTIM"

func TestMain(m *testing.M) {
	if os.Getenv(asVictim) == "" {
		mpitest.Main(m)
		return
	}
	fmt.Println("start") // from which the parent times its kill
	if err := victim().Run(context.Background(), flow.Options{}); err != nil {
		log.Fatal(err)
	}
}

func victim() *flow.Workflow {
	w := once()
	w.Trajectories.End, w.Databases.Application = 8, "app.db"
	w.Add("a", &Mix{Output: "out/a"})
	w.Add("b", &Mix{Inputs: []string{"a"}})
	w.Add("c", &Save{Input: "b_extra", Output: "out/c"})
	return w
}

func TestARunSurvivesKills(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the test binary may be emulated")
	}
	self, err := os.Executable()
	must(t, err)
	t.Chdir(t.TempDir())
	start := time.Now()
	must(t, victim().Run(t.Context(), flow.Options{}))
	whole, want, names := time.Since(start), contents(t, "out"), slices.Sorted(maps.Keys(contents(t, ".")))
	for range 6 {
		t.Chdir(t.TempDir())
		for range 5 {
			child := exec.Command(self)
			child.Env, child.Stderr = append(os.Environ(), asVictim+"=1"), os.Stderr
			out, err := child.StdoutPipe()
			must(t, errors.Join(err, child.Start()))
			bufio.NewScanner(out).Scan()
			time.Sleep(rand.N(whole / 2))
			_ = child.Process.Kill()
			if _ = child.Wait(); child.ProcessState.ExitCode() > 0 && runtime.GOOS != "windows" {
				t.Fatal("a rerun failed")
			}
			visible, _ := filepath.Glob("out/[ac].*")
			for _, path := range visible {
				if got := contents(t, path)[""]; got != want[path[len("out"):]] {
					t.Fatalf("%s holds %q", path, got)
				}
			}
		}
		there, _ := filepath.Glob("out/[ac].*")
		job, err := victim().Plan(t.Context(), flow.Options{})
		must(t, err)
		summary, err := job.Run(t.Context())
		must(t, err)
		if left := slices.Sorted(maps.Keys(contents(t, "."))); !maps.Equal(contents(t, "out"), want) || !slices.Equal(left, names) || summary.Written != 16-len(there) {
			t.Fatalf("after %d results, it wrote %d and left %v", len(there), summary.Written, left)
		}
		wantQuery(t, flow.DefaultCatalogue, "SELECT count(*) - (SELECT count(*) FROM pending) FROM word JOIN files USING (filename, checksum)", "16")
	}
}

func TestUnderMPI(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		if output, err := l.Test(t, 2, "TestProcessesAgree"); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	})
}

// Each process has a folder of its own, so only the first can find the files.
func TestProcessesAgree(t *testing.T) {
	t.Chdir(t.TempDir())
	first, last := process.Index() == 0, process.Index() == process.Count()-1
	if first {
		write(t, "toy.xml", edited(t, "MToy::Read", "MToy::Mix", "<file>config</file>", "<mass>1</mass>"))
	}
	count := func(path string, want int) {
		t.Helper()
		if ran, err := runFile(path, flow.Options{}); err != nil || len(ran) != want {
			t.Fatalf("ran %v: %v", ran, err)
		}
	}
	count("toy.xml", 10)
	if first {
		must(t, os.Remove("out/pion.20"))
	}
	count("app.db", 3)
	if first {
		write(t, "out/pion.10", "changed")
	}
	_, err := runFile("toy.xml", flow.Options{})
	wantError(t, err, "has changed")
	_, err = runFile("absent.xml", flow.Options{})
	wantError(t, err, "cannot read absent.xml")

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	for _, c := range []struct {
		want   string
		mishap func() error
	}{{"alone", func() error { return errors.New("alone") }}, {"canceled", func() error { stop(); return nil }}} {
		w := once()
		w.Trajectories.End = 2
		w.Add("a", &custom{func(*flow.Plan) (flow.Task, error) {
			return func(context.Context, *flow.Run) error {
				if last {
					return c.mishap()
				}
				return nil
			}, nil
		}})
		wantError(t, w.Run(ctx, flow.Options{}), c.want)
	}
	if files := contents(t, "."); !first && len(files) != 1 {
		t.Errorf("process %d wrote %v", process.Index(), files)
	}
}
