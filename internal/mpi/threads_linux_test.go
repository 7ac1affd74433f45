package mpi_test

import (
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/internal/mpi"
	"github.com/weft-hpc/weft/internal/mpitest"
)

const watchVariable = "WEFT_TEST_WATCH"

// TestWatchedJob records the OS thread of every MPI call, and checks what
// MPI_THREAD_SERIALIZED demands: no two calls overlap, and the thread that
// started MPI ends it.
func TestWatchedJob(t *testing.T) {
	if os.Getenv(watchVariable) == "" {
		t.Skip("needs a launcher")
	}
	var inside sync.Mutex
	var overlaps atomic.Int64
	var threads []int
	mpi.Watch(func(call func()) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if !inside.TryLock() {
			overlaps.Add(1)
			inside.Lock()
		}
		defer inside.Unlock()
		threads = append(threads, syscall.Gettid())
		call()
	})
	var group sync.WaitGroup
	for _, ranks := range []int{2, 2, 4, 8} {
		w, err := comms.NewJob(ranks, 2)
		if err != nil {
			t.Fatal(err)
		}
		group.Go(func() {
			defer w.Close()
			if err := w.Run(chatter); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	comms.Finish(t.Failed())

	calls := map[int]int{}
	for _, thread := range threads {
		calls[thread]++
	}
	t.Log("calls by thread:", calls)
	if first, last := threads[0], threads[len(threads)-1]; first != last || overlaps.Load() > 0 {
		t.Errorf("thread %d started MPI, thread %d ended it, and %d calls overlapped", first, last, overlaps.Load())
	}
}

func chatter(c *comms.Comm) error {
	c.Force(comms.Strategies{Broadcast: comms.BroadcastMPI, AllGather: comms.AllGatherMPI})
	values, parts := make([]float64, 1000), make([][]float64, c.Size())
	for range 30 {
		c.AllReduce(values[:1], comms.Sum)
		comms.Broadcast(c, 0, values)
		comms.AllGather(c, parts, values)
	}
	return nil
}

func TestCallsAreSerialized(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		l.Env = []string{watchVariable + "=1", "GOMAXPROCS=4"}
		output, err := l.Test(t, 2, "TestWatchedJob")
		if t.Log(output); err != nil || strings.Count(output, "--- PASS") != 2 {
			t.Error("the launch failed:", err)
		}
	})
}
