package command

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/weft-hpc/weft/flow"
)

// toy writes a file, and in trajectory Hang waits to be stopped.
type toy struct {
	Hang int `xml:"hang"`
}

func (m *toy) Plan(p *flow.Plan) (flow.Task, error) {
	if _, err := p.Grid(); err != nil {
		return nil, err
	}
	p.Scratch(2_500_000)
	f := p.Writes(func(t int) string { return fmt.Sprint("result.", t) }, "toy")
	return func(ctx context.Context, r *flow.Run) error {
		if r.Trajectory == m.Hang {
			<-ctx.Done()
			return ctx.Err()
		}
		r.Note("a note")
		return os.WriteFile(r.Path(f), nil, 0o666)
	}, nil
}

var modules flow.Registry

const asCommand = "WEFT_FLOW_AS_COMMAND"

func TestMain(m *testing.M) {
	if flow.Register[toy](&modules, "Toy"); os.Getenv(asCommand) != "" {
		Main(&modules)
		return
	}
	m.Run()
}

func enter(t *testing.T, hang int) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("run.xml", fmt.Appendf(nil, `<grid><parameters><runId>x</runId>
		<trajCounter><start>0</start><end>2</end><step>1</step></trajCounter>
		<database><applicationDb>app.db</applicationDb></database></parameters>
		<modules><module><id><name>a</name><type>Toy</type></id><options><hang>%d</hang></options></module></modules></grid>`, hang), 0o666); err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, args string, status int, parts ...string) (stdout string) {
	t.Helper()
	var out, errs strings.Builder
	got := run(t.Context(), &modules, strings.Fields(args), &out, &errs)
	text := map[bool]string{true: out.String(), false: errs.String()}[status == 0]
	for _, part := range parts {
		if got != status || !strings.Contains(text, part) {
			t.Fatalf("%s: status %d\n%s%s\nwant %d and %s", args, got, &out, &errs, status, part)
		}
	}
	return out.String()
}

func wantFiles(t *testing.T, want string) {
	t.Helper()
	entries, _ := os.ReadDir(".")
	var names []string
	for _, e := range entries {
		names = append(names, e.Name())
	}
	if got := strings.Join(names, " "); got != want {
		t.Fatalf("the folder holds %s, want %s", got, want)
	}
}

func TestCalls(t *testing.T) {
	enter(t, -1)
	expect(t, "--help", 0, "--dry-run", "--grid")
	expect(t, "--types", 0, "Toy: hang\n")
	expect(t, "", 2, "name a parameter file")
	expect(t, "run.xml more.xml", 2, `stray argument "more.xml"`)
	expect(t, "run.xml", 2, `run.xml:4: module "a"`, "--grid")
	expect(t, "run.xml --grid 4.4 --mpi 2.1.1", 2, "2x1x1")
	expect(t, "absent.xml", 1, "cannot read absent.xml")
	expect(t, "run.xml --grid 4.4 --dry-run --graph g.dot", 0, "     1  a       Toy     2.50 MB\n", "Peak memory: 2.50 MB", "complete: 0")
	wantFiles(t, "g.dot run.xml")
	expect(t, "run.xml --grid 4.4 --decomposition --profile", 0, "a note  result.1\n", "2.50 MB predicted", "written: 2")
	expect(t, "app.db", 0, "skipped: 2")
	expect(t, "app.db --grid 4.8", 2, "4x4")
	expect(t, "weft-results.db", 1, "is not Weft's application database")
	expect(t, "run.xml --grid 4.8 --dry-run", 1, "--force")

	lines := strings.Split(expect(t, "run.xml --grid 4.8 --force --json", 0, `"summary"`), "\n")
	var first flow.Report
	var last struct{ Summary flow.Summary }
	if err := errors.Join(json.Unmarshal([]byte(lines[0]), &first), json.Unmarshal([]byte(lines[2]), &last)); err != nil ||
		first.Module != "a" || first.Predicted != 2_500_000 || last.Summary.Written != 2 || runtime.GOOS == "linux" && last.Summary.Measured == 0 {
		t.Errorf("%v\n%q", err, lines)
	}
}

func TestSignalsStopCleanly(t *testing.T) {
	if runtime.GOARCH != "amd64" || runtime.GOOS == "windows" {
		t.Skip("the test binary may be emulated, or get no signals")
	}
	self, err := os.Executable()
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		enter(t, 1)
		var stderr bytes.Buffer
		child := exec.CommandContext(t.Context(), self, "run.xml", "--grid", "4.4", "--json")
		child.Env, child.Stderr = append(os.Environ(), asCommand+"=1"), &stderr
		out, piping := child.StdoutPipe()
		if err := errors.Join(err, piping, child.Start()); err != nil {
			t.Fatal(err)
		}
		bufio.NewScanner(out).Scan()
		if err := errors.Join(child.Process.Signal(signal), child.Wait()); child.ProcessState.ExitCode() != 1 || !strings.Contains(stderr.String(), "interrupted") {
			t.Errorf("%v: %v\n%s", signal, err, &stderr)
		}
		wantFiles(t, "app.db result.0 run.xml weft-results.db")
	}
}
