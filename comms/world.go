package comms

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// World is the ranks of one job.
type World struct {
	comms       []*Comm // this process's ranks
	first, size int
	job         *job // nil when all ranks are in this process
	// turns holds a token for each running rank. It is nil when every rank has
	// a thread to itself.
	turns chan struct{}
	poll  bool

	task    func(*Comm) error // nil tells the goroutines to end
	done    *signal
	failure atomic.Pointer[error]
}

// PanicError is the value with which [World.Run] panics after a rank has.
type PanicError struct {
	Rank  int
	Value any
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("rank %d: %v\n%s", e.Rank, e.Value, e.Stack) }

// abandoned unwinds a rank that waits for one that has failed.
type abandoned struct{}

// NewWorld starts ranks in this process, of which at most threads run at once. Both must be
// positive.
func NewWorld(ranks, threads int) *World {
	if ranks < 1 || threads < 1 {
		panic(fmt.Sprintf("comms: %d ranks on %d threads", ranks, threads))
	}
	return newWorld(0, ranks, ranks, threads)
}

// newWorld starts so many ranks, from first on, of a world of the given size.
func newWorld(first, ranks, size, threads int) *World {
	w := &World{first: first, size: size, done: newSignal(), poll: ranks <= min(threads, runtime.GOMAXPROCS(0))}
	if ranks > threads {
		w.turns = make(chan struct{}, threads)
	}
	for rank := range ranks {
		w.comms = append(w.comms, &Comm{world: w, rank: first + rank, start: newSignal(), mail: newSignal()})
	}
	for _, c := range w.comms[1:] {
		go c.serve()
	}
	return w
}

// Size returns the number of ranks, over all processes.
func (w *World) Size() int { return w.size }

// Local returns the ranks of this process: first to end-1.
func (w *World) Local() (first, end int) { return w.first, w.first + len(w.comms) }

// local returns a rank of this process, or nil for one of another.
func (w *World) local(rank int) *Comm {
	if rank < 0 || rank >= w.size {
		panic(fmt.Sprintf("comms: there is no rank %d among %d", rank, w.size))
	}
	if i := rank - w.first; i >= 0 && i < len(w.comms) {
		return w.comms[i]
	}
	return nil
}

// Run calls task on every rank of this process and returns when all have
// finished. The first is the calling goroutine. If a rank fails, those that
// wait for a message stop too, and Run returns the first error or repeats the
// first panic. Run allocates nothing. It must not be called from two goroutines
// at once.
//
// Every process of a job must make the same Runs, but they do not wait for each
// other. A failure elsewhere comes back as a [*RemoteError], from this Run or
// a later one. If all processes fail the same Run, the job can go on. If not,
// they are out of step, and all further Runs of all jobs fail.
func (w *World) Run(task func(*Comm) error) error { return w.run(task, true) }

// RunAhead is [World.Run], but does not wait for messages to leave this process,
// so that they can travel during later work. Their receivers may wait until a Run
// follows, and so it must follow before this process waits for anything else.
func (w *World) RunAhead(task func(*Comm) error) error { return w.run(task, false) }

func (w *World) run(task func(*Comm) error, settle bool) error {
	if w.comms == nil {
		panic("comms: the world is closed")
	}
	if w.job != nil {
		if err := w.job.begin(); err != nil {
			return err
		}
	}
	w.dispatch(task)
	var err error
	if failure := w.failure.Swap(nil); failure != nil {
		err = *failure
	}
	if w.job != nil {
		err = w.job.end(err, settle)
	} else if err != nil {
		w.reset()
	}
	if p, ok := err.(*PanicError); ok { //nolint:errorlint // only perform makes one, unwrapped
		panic(p)
	}
	return err
}

// reset forgets what a failed Run left half done.
func (w *World) reset() {
	for _, c := range w.comms {
		c.inbox, c.held, c.streams, c.streaming = nil, heldBack{}, 0, false
	}
}

// Close ends the ranks' goroutines. It does not wait for other processes.
func (w *World) Close() {
	if w.comms != nil {
		if w.job != nil {
			w.job.close()
		}
		w.dispatch(nil)
		w.comms, w.size = nil, 0
	}
}

// dispatch has all ranks do a task, or end if it is nil, and waits for that.
func (w *World) dispatch(task func(*Comm) error) {
	w.task = task
	guest := false
	if w.job != nil && task != nil {
		w.job.network.running.Add(int32(len(w.comms)))
		guest = len(w.comms) > 1 && w.job.network.onThread()
	}
	if guest && cap(w.turns) == 1 {
		w.interleave()
		w.task = nil
		return
	}
	goal := w.done.count.Load() + uint64(len(w.comms)-1)
	for _, c := range w.comms[1:] {
		c.start.raise()
	}
	if task != nil {
		w.comms[0].perform()
	}
	for seen := w.done.count.Load(); seen != goal; seen = w.done.count.Load() {
		if guest { // the other ranks have no one else to call MPI
			w.job.network.awaitAside(w.done, seen)
		} else {
			w.done.wait(seen, w.poll)
		}
	}
	w.task = nil
}

// fail keeps the first error, but prefers a local one, which still has its type.
func (w *World) fail(err error) {
	if !w.failure.CompareAndSwap(nil, &err) {
		if first := w.failure.Load(); asRemote(*first) != nil && asRemote(err) == nil {
			w.failure.CompareAndSwap(first, &err)
		}
	}
	w.wake()
}

func (w *World) wake() {
	for _, c := range w.comms {
		c.mail.raise()
	}
}

func (w *World) takeTurn() {
	if w.turns != nil {
		w.turns <- struct{}{}
	}
}

func (w *World) yieldTurn() {
	if w.turns != nil {
		<-w.turns
	}
}

func (c *Comm) serve() {
	w := c.world
	for round, more := uint64(0), true; more; round++ {
		c.start.wait(round, w.poll)
		if more = w.task != nil; more {
			c.perform()
		}
		w.done.raise()
	}
}

func (c *Comm) perform() {
	w := c.world
	w.takeTurn()
	defer func() {
		if w.yieldTurn(); w.job != nil {
			w.job.network.running.Add(-1)
		}
		if r := recover(); r != nil && r != (abandoned{}) {
			w.fail(&PanicError{c.rank, r, debug.Stack()})
		}
	}()
	if err := w.task(c); err != nil {
		w.fail(err)
	}
}
