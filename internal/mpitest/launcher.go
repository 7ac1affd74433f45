package mpitest

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Launcher starts processes on this machine, which talk over shared memory
// and the loopback interface.
type Launcher struct {
	Name string
	// Env holds more variables for the processes, as NAME=value.
	Env []string
	// Timeout bounds one launch.
	Timeout time.Duration

	command  []string
	defaults []string // variables that the caller's environment may override
}

// ErrTimeout means that a launch had to be ended.
var ErrTimeout = errors.New("the launch timed out")

var launchers = []Launcher{{
	Name: "openmpi", command: []string{"mpirun.openmpi", "--oversubscribe"},
	defaults: []string{
		"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
		"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_oob_tcp_if_include=lo", "OMPI_MCA_btl_tcp_if_include=lo",
		// Packages are tested side by side, and must not all bind to the first cores.
		"OMPI_MCA_hwloc_base_binding_policy=none", "OMPI_MCA_odls_base_sigkill_timeout=0",
	},
}, {
	Name: "mpich", command: []string{"mpirun.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1"},
	defaults: []string{"UCX_TLS=self,sm"},
}}

// Each runs a subtest for each launcher, and skips those that are not
// installed. It skips the whole test within a launch, and on processors other
// than amd64, where the test binary may be emulated.
func Each(t *testing.T, test func(*testing.T, Launcher)) {
	t.Helper()
	if runtime.GOARCH != "amd64" || Launched() {
		t.Skip("launches need amd64, and do not nest")
	}
	for _, l := range launchers {
		t.Run(l.Name, func(t *testing.T) {
			if _, err := exec.LookPath(l.command[0]); err != nil {
				t.Skip(err)
			}
			l.Timeout = 2 * time.Minute
			test(t, l)
		})
	}
}

// Test launches the named tests of this binary and returns all they print.
func (l Launcher) Test(t *testing.T, processes int, tests ...string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return l.Command(t, processes, self, "-test.v", "-test.short="+strconv.FormatBool(testing.Short()),
		"-test.run=^("+strings.Join(tests, "|")+")$")
}

// Command launches any program and returns all it prints.
func (l Launcher) Command(t *testing.T, processes int, command ...string) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), l.Timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, l.command[0], slices.Concat(l.command[1:], []string{"-n", strconv.Itoa(processes)}, command)...)
	cmd.Env = slices.Concat(l.defaults, os.Environ(), l.Env)
	// A launcher that is killed outright leaves its processes behind.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	output, err := cmd.CombinedOutput()
	if ctx.Err() != nil {
		err = ErrTimeout
	}
	return string(output), err
}
