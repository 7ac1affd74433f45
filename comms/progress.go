package comms

import (
	"math"
	"runtime"
	"time"

	"github.com/weft-hpc/weft/internal/mpi"
)

// lock takes the mutex ahead of the poller, which would otherwise win it back
// at once.
func (n *network) lock() {
	if !n.mutex.TryLock() {
		n.wanted.Add(1)
		n.mutex.Lock()
		n.wanted.Add(-1)
	}
}

// drive polls MPI, at least once, until done holds, and reports whether anything
// completed in the last poll. The caller is MPI's thread.
func (n *network) drive(done func() bool) bool {
	for wait := (backoff{}); ; {
		if n.wanted.Load() > 0 || !n.mutex.TryLock() {
			runtime.Gosched()
			continue
		}
		active, moving := n.poll(), n.moving > 0
		if n.mutex.Unlock(); done() {
			return active
		}
		// Yielding a locked thread is dear, so it is kept for ranks that lack a processor.
		if ready := int(n.running.Load() - awaited.Load()); ready > 0 && ready >= runtime.GOMAXPROCS(0) {
			runtime.Gosched()
		}
		wait.pause(n.session, active, moving)
	}
}

// driveFor is drive on behalf of so many running ranks.
func (n *network) driveFor(ranks int, done func() bool) {
	n.running.Add(int32(-ranks))
	n.drive(done)
	n.running.Add(int32(ranks))
}

// await has MPI polled for a rank until a count is no longer seen. It may spin
// if the rank has a processor to itself.
func (n *network) await(s *signal, seen uint64, spin bool) {
	if n.onThread() {
		n.driveFor(1, func() bool { return s.count.Load() != seen })
		return
	}
	s.expect(seen)
	n.thread.ring()
	// A thread without a guest has no processor until a rank gives one up.
	s.wait(seen, spin && n.thread.lent.Load())
}

// awaitAside is await for a goroutine that may not count as running.
func (n *network) awaitAside(s *signal, seen uint64) {
	n.running.Add(1)
	n.await(s, seen, false)
	n.running.Add(-1)
}

// progress has MPI polled once: now if the caller is its thread, and else soon.
func (n *network) progress() {
	if n.onThread() {
		n.lock()
		n.poll()
		n.mutex.Unlock()
	} else {
		n.thread.ring()
		runtime.Gosched()
	}
}

const forever = time.Duration(math.MaxInt64)

// pollUntil has MPI polled until done holds or the time is up, and reports which.
// The caller holds the mutex, which is released meanwhile, and lends a signal.
func (n *network) pollUntil(news *signal, done func() bool, limit time.Duration) bool {
	if done() {
		return true
	}
	start := time.Since(epoch)
	if limit != forever {
		defer time.AfterFunc(limit, news.raise).Stop()
	}
	for !done() {
		seen := news.count.Load()
		if limit != forever && time.Since(epoch)-start >= limit {
			return false
		}
		n.watchers = append(n.watchers, news)
		n.mutex.Unlock()
		n.awaitAside(news, seen)
		n.lock()
	}
	return true
}

// alert has all in pollUntil look again. The caller holds the mutex.
func (n *network) alert() {
	for _, news := range n.watchers {
		news.raise()
	}
	n.watchers = n.watchers[:0]
}

// backoff paces a poller. It spins for about as long as a reply takes. Then it
// offers its core between polls, which is nearly free if no one wants it and
// keeps an oversubscribed machine going. After a long silence it naps.
type backoff struct {
	polls int
	since time.Time
}

const (
	spins   = 32
	dozeOff = 2 * time.Millisecond
	// A transfer may advance only while it is polled, so it is given longer.
	dozeOffMoving = 200 * time.Millisecond
)

func (b *backoff) pause(s *mpi.Session, active, moving bool) {
	switch b.polls++; {
	case active:
		b.polls = 0
	case b.polls == spins:
		b.since = time.Now()
	case b.polls > spins && b.polls%4 == 0:
		if idle := time.Since(b.since); idle > dozeOffMoving || idle > dozeOff && !moving {
			runtime.Gosched()
			s.Nap()
		} else {
			s.Yield()
		}
	}
}
