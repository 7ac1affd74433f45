package comms

import (
	"math"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/weft-hpc/weft/internal/mpi"
)

// drivers picks one of the waiting ranks to poll MPI for all of them.
type drivers struct {
	mutex   sync.Mutex
	busy    bool
	standby []*Comm
}

// claim makes c the driver, or else puts it on standby.
func (d *drivers) claim(c *Comm) bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.busy {
		d.standby = append(d.standby, c)
		return false
	}
	d.busy = true
	return true
}

// leave ends c's wait, and wakes a successor if nobody drives.
func (d *drivers) leave(c *Comm) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if i := slices.Index(d.standby, c); i >= 0 {
		d.standby = slices.Delete(d.standby, i, i+1)
	} else {
		d.busy = false
	}
	if !d.busy && len(d.standby) > 0 {
		d.standby[0].mail.raise()
	}
}

// lock takes the mutex ahead of the driver, which would otherwise win it back
// at once.
func (n *network) lock() {
	if !n.mutex.TryLock() {
		n.wanted.Add(1)
		n.mutex.Lock()
		n.wanted.Add(-1)
	}
}

// await drives MPI, or lets another rank do so, until c's mail count changes.
func (n *network) await(c *Comm, seen uint64) {
	defer n.drivers.leave(c)
	if !n.drivers.claim(c) {
		c.mail.wait(seen, c.world.poll)
		return
	}
	// Ranks without a thread each need this one as soon as their mail is in.
	crowded := !c.world.poll
	for wait := (backoff{}); c.mail.count.Load() == seen; {
		active, moving := false, true
		if n.wanted.Load() == 0 && n.mutex.TryLock() {
			active, moving = n.poll(), n.moving > 0
			n.mutex.Unlock()
		} else {
			runtime.Gosched()
		}
		if crowded && c.mail.count.Load() == seen {
			runtime.Gosched()
		}
		wait.pause(n.session, active, moving)
	}
}

const forever = time.Duration(math.MaxInt64)

// pollUntil drives MPI until done holds or the time is up, and reports which.
// The caller holds the mutex, which is released between polls.
func (n *network) pollUntil(done func() bool, limit time.Duration) bool {
	if done() {
		return true
	}
	for start, wait := time.Now(), (backoff{}); ; {
		active := n.poll()
		if done() {
			return true
		}
		if limit != forever && time.Since(start) > limit {
			return false
		}
		moving := n.moving > 0
		n.mutex.Unlock()
		wait.pause(n.session, active, moving)
		n.lock()
	}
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
