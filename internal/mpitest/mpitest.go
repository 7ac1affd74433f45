// Package mpitest re-runs tests of the calling test binary under the installed
// MPI launchers.
//
//	func TestMain(m *testing.M) { mpitest.Main(m) }
//
//	func TestUnderMPI(t *testing.T) { mpitest.Run(t, "TestShift", "TestSum") }
package mpitest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/weft-hpc/weft/comms"
)

// Main runs a package's tests, ends MPI and exits.
func Main(m *testing.M) {
	// MPI starts at once, so that a process whose tests fail early can end the job.
	if _, _, err := comms.Processes(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	status := m.Run()
	comms.Finish(status != 0)
	os.Exit(status)
}

// Launched reports whether this is one of several processes.
func Launched() bool {
	_, count, _ := comms.Processes()
	return count > 1
}

// Run runs the named top-level tests under each launcher, with 2 and with 4
// processes. Each test must pass on every process. Run skips as [Each] does.
func Run(t *testing.T, tests ...string) {
	t.Helper()
	Each(t, func(t *testing.T, l Launcher) {
		for _, processes := range []int{2, 4} {
			t.Run(fmt.Sprint(processes), func(t *testing.T) {
				output, err := l.Test(t, processes, tests...)
				if err != nil {
					t.Fatalf("%v\n%s", err, output)
				}
				for _, name := range tests {
					if n := strings.Count(output, "--- PASS: "+name+" ("); n != processes {
						t.Fatalf("%s passed on %d processes of %d\n%s", name, n, processes, output)
					}
				}
			})
		}
	})
}
