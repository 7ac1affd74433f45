package main

import (
	"bufio"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// asCommand makes the test binary act as weft-md, for the tests that need
// signals or limits of their own.
const asCommand = "WEFT_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
		return
	}
	m.Run()
}

func TestProcessEndsCleanly(t *testing.T) {
	const endless = "--cells 3 --steps 1000000000 --thermo 1"
	for _, c := range []struct {
		name, before, args string
		signal             os.Signal // sent after the first line
		lines              int       // read before the pipe closes; 0 for all
		want               string
	}{
		{"closed pipe", "", endless, nil, 20, "broken pipe"},
		{"hangup", "", endless, syscall.SIGHUP, 0, "interrupted at step"},
		{"nohup", "trap '' HUP", endless, syscall.SIGHUP, 2000, "broken pipe"},
		{"file size", "ulimit -f 2000", "--cells 10 --every 1 --thermo 0", nil, 0, "cannot write"},
		{"address space", "ulimit -v 3000000", "--cells 130", nil, 0, "GB of memory"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.name == "hangup" && signal.Ignored(syscall.SIGHUP) {
				t.Skip("the tests run under nohup")
			}
			var stderr strings.Builder
			cmd := asProcess(t, t.TempDir(), c.before, strings.Fields("--out a.h5md "+c.args)...)
			cmd.Stderr = &stderr
			stdout, err := cmd.StdoutPipe()
			if err == nil {
				err = cmd.Start()
			}
			if err != nil {
				t.Fatal(err)
			}
			lines := bufio.NewScanner(stdout)
			for n := 1; lines.Scan() && n != c.lines; n++ {
				if n == 1 && c.signal != nil {
					_ = cmd.Process.Signal(c.signal)
				}
			}
			_, _ = stdout.Close(), cmd.Wait()
			hidden, _ := filepath.Glob(filepath.Join(cmd.Dir, ".*"))
			if text := stderr.String(); cmd.ProcessState.ExitCode() < 1 || strings.Count(text, c.want) != 1 || strings.Contains(text, "goroutine") || hidden != nil {
				t.Errorf("%v with %q, leaving %v", cmd.ProcessState, text, hidden)
			}
		})
	}
}
