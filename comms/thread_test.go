package comms_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/internal/mpitest"
)

func ExampleOnMPIThread() {
	world, err := comms.NewJob(4, 2)
	if err != nil {
		panic(err)
	}
	defer world.Close()
	comms.OnMPIThread(func() {
		err = world.Run(func(c *comms.Comm) error {
			for range 1000 {
				c.Barrier()
			}
			return nil
		})
	})
	fmt.Println(err)
	// Output: <nil>
}

func TestThreadUnderMPI(t *testing.T) {
	mpitest.Run(t, "TestAsGuest", "TestGuestWithinTask", "TestGuestEndsAsItWouldInPlace", "TestRanksMayBlockOnEachOther",
		"TestSilentRunsHearOfAFailure") // the last leaves the processes out of step
}

func TestAsGuest(t *testing.T) {
	if !mpitest.Launched() {
		t.Skip("needs a launcher")
	}
	for _, test := range []func(*testing.T){
		TestAllReduce, TestBroadcast, TestAllGather, TestAllToAll, TestStream, TestOrder, TestPieces, TestLargeParts,
		TestSteadyStateAllocatesNothing, TestJobRecovers, TestJobRecoversAroundMPICollectives,
	} {
		t.Run("", func(t *testing.T) { comms.OnMPIThread(func() { test(t) }) })
	}
}

// Whichever rank gets the thread serves the others, and the rest run in place.
func TestGuestWithinTask(t *testing.T) {
	onAllSizes(t, func(c *comms.Comm) (err error) {
		for salt := 0; salt < 3 && err == nil; salt++ {
			comms.OnMPIThread(func() { err = exchange(c, salt) })
		}
		return err
	})
}

func TestGuestEndsAsItWouldInPlace(t *testing.T) {
	outcome := func(guest func()) (returned bool, panicked any) {
		var group sync.WaitGroup
		group.Go(func() {
			defer func() { panicked = recover() }()
			comms.OnMPIThread(func() { comms.OnMPIThread(guest) })
			returned = true
		})
		group.Wait()
		run(t, rankEach(t), func(c *comms.Comm) error { return exchange(c, 0) })
		return returned, panicked
	}
	for range 2 {
		if returned, panicked := outcome(runtime.Goexit); returned || panicked != nil {
			t.Errorf("after Goexit: %v, %v", returned, panicked)
		}
		if returned, panicked := outcome(func() { panic(errors.ErrUnsupported) }); returned || panicked != any(errors.ErrUnsupported) {
			t.Errorf("after a panic: %v, %v", returned, panicked)
		}
		if returned, panicked := outcome(func() {}); !returned || panicked != nil {
			t.Errorf("after a return: %v, %v", returned, panicked)
		}
	}
	_, panicked := outcome(func() { _ = make([]int, 1)[len(t.Name())] })
	if fault, ok := panicked.(runtime.Error); !ok || mpitest.Launched() && !strings.Contains(fault.Error(), "thread_test.go") {
		t.Errorf("a mistake has lost its type or its place: %v", panicked)
	}
}

// Without a guest, no rank depends on another for its messages.
func TestRanksMayBlockOnEachOther(t *testing.T) {
	_, count := processes()
	w, token := newJob(t, 2*count, 2), make(chan int32)
	run(t, w, func(c *comms.Comm) error {
		if c.Rank()%2 == 1 {
			comms.Send(c, (c.Rank()+2)%c.Size(), 0, pattern(7, 50000))
			token <- comms.Receive[int32](c, (c.Rank()+c.Size()-2)%c.Size(), 0)[1]
		} else if got := <-token; got != pattern(7, 2)[1] {
			return fmt.Errorf("got %d", got)
		}
		return nil
	})
}

// The report lies behind more messages than there are Runs.
func TestSilentRunsHearOfAFailure(t *testing.T) {
	index, count := processes()
	if count == 1 {
		t.Skip("needs a launcher")
	}
	w := newJob(t, count, 1)
	for range 400 {
		err := w.Run(func(c *comms.Comm) error {
			if index != 1 {
				return nil
			}
			for i := range 500 * count {
				comms.Send(c, i%count, 0, []byte{1})
			}
			return errors.New("broken")
		})
		if err != nil {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	t.Error("no Run has failed")
}
