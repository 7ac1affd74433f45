package comms

import (
	"runtime"
	"sync/atomic"
	"time"
)

// patience is how long a waiter polls before it sleeps. Waking a thread takes
// tens of microseconds, which is as long as a whole step of a small job.
const patience = 300 * time.Microsecond

// signal counts events for one waiter.
type signal struct {
	count  atomic.Uint64
	goal   atomic.Uint64 // the count that ends a wait which awaited includes, or 0
	asleep atomic.Bool
	wake   chan struct{}
	_      [64]byte // keeps neighbours off the cache line that the waiter polls
}

func newSignal() *signal { return &signal{wake: make(chan struct{}, 1)} }

func (s *signal) raise() {
	s.reach(s.count.Add(1))
	if s.asleep.Load() {
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
}

// awaited counts the signals whose waiters need MPI polled. The event itself takes
// a signal off, so the poller knows that it can stop before the waiter has run.
var awaited atomic.Int32

// expect includes the signal in awaited until its count is no longer seen.
func (s *signal) expect(seen uint64) {
	awaited.Add(1)
	if s.goal.Swap(seen+1) != 0 { // the last wait ended before its event came to reach
		awaited.Add(-1)
	}
	if s.count.Load() != seen {
		s.reach(seen + 1)
	}
}

func (s *signal) reach(count uint64) {
	if s.goal.Load() == count && s.goal.CompareAndSwap(count, 0) {
		awaited.Add(-1)
	}
}

// wait returns once the count is no longer seen.
func (s *signal) wait(seen uint64, poll bool) {
	if poll && s.poll(seen) {
		return
	}
	s.asleep.Swap(true) // qemu-aarch64 lets the next load pass a plain Store, and the wake is lost
	for s.count.Load() == seen {
		<-s.wake
	}
	s.asleep.Store(false)
}

func (s *signal) poll(seen uint64) bool {
	for start := time.Now(); time.Since(start) < patience; runtime.Gosched() {
		for range 1 << 14 {
			if s.count.Load() != seen {
				return true
			}
		}
	}
	return false
}
