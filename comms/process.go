package comms

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// grace is how long a failed process waits for the others to finish too.
	grace = 3 * time.Second
	// loitering is how long a sound process waits in Finish before it tells the
	// others. Telling costs a message to each, which a normal end need not pay.
	loitering = time.Second
)

var started atomic.Pointer[network]

// connect returns nil for a process that is alone.
var connect = sync.OnceValues(func() (*network, error) {
	n, err := startNetwork()
	if n == nil {
		return nil, err
	}
	started.Store(n)
	if err := n.watchNeighbour(); err != nil {
		return nil, err
	}
	return n, nil
})

// Processes returns this process's number and how many there are. It starts
// MPI on first use if a launcher started this process. Alone it returns 0, 1,
// nil and loads nothing.
func Processes() (index, count int, err error) {
	n, err := connect()
	if n == nil {
		return 0, 1, err
	}
	return n.session.Index, n.session.Count, nil
}

// Finish ends MPI, if it was started. Every process must call it before it
// exits, with no Run in progress, and after printing its error. It waits for
// the others. If failed is true and they do not finish within a few seconds,
// it aborts the job with exit status 1 and does not return.
func Finish(failed bool) {
	if n := started.Swap(nil); n != nil {
		n.finish(failed)
	}
}

func (n *network) finish(failed bool) {
	n.lock()
	defer n.mutex.Unlock()
	news := newSignal()
	within := func(limit time.Duration, done func() bool) bool { return n.pollUntil(news, done, limit) }
	if n.native.stranded {
		// MPI cannot end with a collective half done. The others get time to print.
		time.Sleep(loitering)
		n.abort()
	}
	n.beginCensus()
	if failed || !within(loitering, n.censusDone) {
		text := "it finished while another process was waiting for it"
		if failed {
			text = "it failed and has ended"
		}
		n.announce(envelope{kind: farewell}, &RemoteError{n.session.Index, text})
	}
	if failed && !within(grace, n.censusDone) {
		n.abort()
	}
	within(forever, n.censusDone)

	// All are here, so nothing more is sent. MPI must not end with messages in flight.
	n.ruin.Store(&RemoteError{n.session.Index, "MPI has been finished"})
	for inFlight := true; inFlight; inFlight = n.census[0] != 0 {
		n.beginCensus()
		within(forever, n.censusDone)
	}
	n.order(func() {
		n.deaf = true
		n.queue.Cancel(func(t transfer) bool { return t.role == listening })
		n.alert()
	})
	within(forever, func() bool { return n.deaf && n.queue.Len() == 0 })
	n.order(func() {
		n.session.Finalize()
		n.ended = true
		n.alert()
	})
	within(forever, func() bool { return n.ended })
}

// abort ends the job with status 1, and does not return. The caller holds the mutex.
func (n *network) abort() {
	// A guest may keep the thread from its errands. And MPICH waits for srun's answer,
	// and gets none if srun is ending the step already.
	time.AfterFunc(2*time.Second, func() { os.Exit(1) })
	n.order(func() { n.session.Abort(1) })
	n.pollUntil(newSignal(), func() bool { return false }, forever)
}

// beginCensus starts to count the envelopes in flight among all processes.
func (n *network) beginCensus() {
	n.counting = true
	n.order(func() {
		n.census[0] = float64(n.balance)
		n.queue.Sum(n.census[:], transfer{role: counting})
	})
}

func (n *network) censusDone() bool { return !n.counting }

// NewJob is [NewWorld] across all processes. It is collective: every process
// makes its jobs in the same order, with the same number of ranks. They are
// dealt evenly, in contiguous blocks. At most threads of a process's ranks run
// at once.
func NewJob(ranks, threads int) (*World, error) {
	n, err := connect()
	if err != nil {
		return nil, err
	}
	if n != nil {
		return n.newJob(ranks, threads)
	}
	if err := checkJob(ranks, threads, 1); err != nil {
		return nil, err
	}
	return NewWorld(ranks, threads), nil
}

func checkJob(ranks, threads, processes int) error {
	if ranks < 1 || threads < 1 {
		return fmt.Errorf("cannot run %d ranks on %d threads", ranks, threads)
	}
	if ranks%processes != 0 {
		return fmt.Errorf("%d ranks cannot be dealt evenly to %d processes: use a multiple of %d, such as %d",
			ranks, processes, processes, (ranks/processes+1)*processes)
	}
	return nil
}

func (n *network) newJob(ranks, threads int) (*World, error) {
	n.founding.Lock()
	defer n.founding.Unlock()
	// The job is entered before the processes agree, since its first messages
	// may arrive while they do.
	var w *World
	if n.lastJob++; checkJob(ranks, threads, n.session.Count) == nil {
		w = n.enter(n.lastJob, ranks, threads)
	}
	extremes := []float64{float64(ranks), -float64(ranks), -float64(threads)}
	err := n.founders.Run(func(c *Comm) error {
		c.AllReduce(extremes, Max)
		return nil
	})
	if most, least := int(extremes[0]), -int(extremes[1]); err == nil && most != least {
		err = fmt.Errorf("the processes disagree: they ask for %d to %d ranks", least, most)
	}
	if err == nil {
		err = checkJob(ranks, -int(extremes[2]), n.session.Count)
	}
	if err == nil {
		return w, nil
	}
	if w != nil {
		w.Close()
	}
	return nil, err
}
