package process_test

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/internal/mpitest"
)

const panicVariable = "WEFT_TEST_PANIC"

// TestPanicking is the job that TestAPanicReachesTheOthers launches.
func TestPanicking(t *testing.T) {
	if os.Getenv(panicVariable) == "" {
		t.Skip("needs a launcher")
	}
	process.Main(func() {
		if process.Index() == 1 {
			panic("a mistake")
		}
		process.Any(true)
	})
}

const coresVariable = "WEFT_TEST_CORES"

// TestSharing is the job that TestProcessesKeepToTheirCores launches.
func TestSharing(t *testing.T) {
	if os.Getenv(coresVariable) == "" {
		t.Skip("needs a launcher")
	}
	all := runtime.GOMAXPROCS(0)
	process.Main(func() {
		part, want := max(1, all/2), all
		if os.Getenv("GOMAXPROCS") == "" {
			want = part
		}
		if got := runtime.GOMAXPROCS(0); process.Any(got != want || process.Cores() != part) {
			panic(fmt.Sprintf("of %d cores, Go uses %d and Weft %d", all, got, process.Cores()))
		}
	})
}

func TestProcessesKeepToTheirCores(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		for _, given := range []string{"", "6"} {
			l.Env = []string{coresVariable + "=1", "GOMAXPROCS=" + given}
			if output, err := l.Test(t, 2, "TestSharing"); err != nil || !strings.Contains(output, "PASS") {
				t.Errorf("GOMAXPROCS=%s: %v:\n%s", given, err, output)
			}
		}
	})
}

// Under srun nothing but Weft's own word ends the process that waits.
func TestAPanicReachesTheOthers(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		l.Env = []string{panicVariable + "=1"}
		output, err := l.Test(t, 2, "TestPanicking")
		if err == nil || errors.Is(err, mpitest.ErrTimeout) || !strings.Contains(output, "panic: a mistake") || !strings.Contains(output, "process 1: it failed") {
			t.Errorf("%v:\n%s", err, output)
		}
	})
}
