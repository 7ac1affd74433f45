package comms

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// World is the ranks of one job.
type World struct {
	comms []*Comm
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

// NewWorld starts ranks, of which at most threads run at once. Both must be
// positive.
func NewWorld(ranks, threads int) *World {
	if ranks < 1 || threads < 1 {
		panic(fmt.Sprintf("comms: %d ranks on %d threads", ranks, threads))
	}
	w := &World{done: newSignal(), poll: ranks <= min(threads, runtime.GOMAXPROCS(0))}
	if ranks > threads {
		w.turns = make(chan struct{}, threads)
	}
	for rank := range ranks {
		w.comms = append(w.comms, &Comm{world: w, rank: rank, start: newSignal(), mail: newSignal()})
	}
	for _, c := range w.comms[1:] {
		go c.serve()
	}
	return w
}

// Size returns the number of ranks.
func (w *World) Size() int { return len(w.comms) }

// Run calls task on every rank and returns when all have finished. Rank 0 is
// the calling goroutine. If a rank fails, those that wait for a message stop
// too, and Run returns the first error or repeats the first panic. Run
// allocates nothing. It must not be called from two goroutines at once.
func (w *World) Run(task func(*Comm) error) error {
	if w.comms == nil {
		panic("comms: the world is closed")
	}
	w.dispatch(task, w.comms[0].perform)
	failure := w.failure.Swap(nil)
	if failure == nil {
		return nil
	}
	for _, c := range w.comms {
		c.inbox = nil
	}
	if p, ok := (*failure).(*PanicError); ok { //nolint:errorlint // only perform makes one, unwrapped
		panic(p)
	}
	return *failure
}

// Close ends the ranks' goroutines.
func (w *World) Close() {
	if w.comms != nil {
		w.dispatch(nil, func() {})
		w.comms = nil
	}
}

// dispatch hands task to the other ranks, does rank 0's share, and waits.
func (w *World) dispatch(task func(*Comm) error, own func()) {
	w.task = task
	goal := w.done.count.Load() + uint64(len(w.comms)-1)
	for _, c := range w.comms[1:] {
		c.start.raise()
	}
	own()
	for seen := w.done.count.Load(); seen != goal; seen = w.done.count.Load() {
		w.done.wait(seen, w.poll)
	}
	w.task = nil
}

func (w *World) fail(err error) {
	w.failure.CompareAndSwap(nil, &err)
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
		w.yieldTurn()
		if r := recover(); r != nil && r != (abandoned{}) {
			w.fail(&PanicError{c.rank, r, debug.Stack()})
		}
	}()
	if err := w.task(c); err != nil {
		w.fail(err)
	}
}
