package mpi_test

import (
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/internal/mpi"
	"github.com/weft-hpc/weft/internal/mpitest"
)

const watchVariable = "WEFT_TEST_WATCH"

// TestWatchedJob records the OS thread of every MPI call, from start to end, while
// jobs run at once, borrow MPI's thread and fail.
func TestWatchedJob(t *testing.T) {
	if os.Getenv(watchVariable) == "" {
		t.Skip("needs a launcher")
	}
	var mutex sync.Mutex
	calls := map[int]int{}
	mpi.Watch(func(call func()) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		mutex.Lock()
		calls[syscall.Gettid()]++
		mutex.Unlock()
		call()
	})
	var group sync.WaitGroup
	for _, ranks := range []int{2, 2, 4, 8} {
		w, err := comms.NewJob(ranks, 2)
		if err != nil {
			t.Fatal(err)
		}
		work := func() {
			if err := w.Run(chatter); err != nil {
				t.Error(err)
			}
			if err := w.Run(func(c *comms.Comm) error { c.Barrier(); return os.ErrClosed }); err == nil {
				t.Error("a failure is lost")
			}
		}
		group.Go(func() {
			defer w.Close()
			work()
			comms.OnMPIThread(work)
		})
	}
	group.Wait()
	comms.Finish(t.Failed())

	mutex.Lock()
	defer mutex.Unlock()
	if len(calls) != 1 {
		t.Error("calls by thread:", calls)
	}
}

func chatter(c *comms.Comm) error {
	c.Force(comms.Strategies{Broadcast: comms.BroadcastMPI, AllGather: comms.AllGatherMPI})
	values, parts := make([]float64, 1000), make([][]float64, c.Size())
	for range 30 {
		c.AllReduce(values[:1], comms.Sum)
		comms.Broadcast(c, 0, values)
		comms.AllGather(c, parts, values)
		comms.TryReceive[byte](c, 0, 0)
	}
	return nil
}

func TestOneThreadMakesEveryCall(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		l.Env = []string{watchVariable + "=1", "GOMAXPROCS=4"}
		output, err := l.Test(t, 2, "TestWatchedJob")
		if t.Log(output); err != nil || strings.Count(output, "--- PASS") != 2 {
			t.Error("the launch failed:", err)
		}
	})
}
