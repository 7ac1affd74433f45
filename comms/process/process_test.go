package process_test

import (
	"errors"
	"os"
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
