package comms

import (
	"runtime"
	"sync"
	"time"

	"github.com/weft-hpc/weft/simd"
)

// Tag tells apart the streams of messages between two ranks. Negative tags
// belong to this package.
type Tag int

const (
	reduceTag Tag = -1 - iota
	broadcastTag
	gatherTag
	directTag
	rowTag
	columnTag
	offerTag   // matches those above
	streamTags // and those below
)

// Comm is one rank's end of the world. Only that rank may use it.
type Comm struct {
	world       *World
	rank        int
	start, mail *signal
	coroutine   *coroutine // nil while the rank is a goroutine of its own
	lent        []uint64   // what the last Receive returned
	traffic     Traffic
	progressed  time.Duration // when Progress last polled

	forced        Strategies
	partials      []float64
	rows, columns [][]uint64 // bundles on their way through the mesh
	held          heldBack
	refusal       [1]float64 // 1 if this rank cannot join one of MPI's collectives
	streams       int
	streaming     bool

	mutex sync.Mutex
	inbox []message
	spare [][]uint64
}

// Traffic is what a rank has sent, to any rank and within collectives too, and
// how long it has been blocked in receives.
type Traffic struct {
	Messages, Bytes int64
	Waiting         time.Duration
}

// Rank returns this rank's number, from 0 to Size()-1.
func (c *Comm) Rank() int { return c.rank }

// Size returns the number of ranks.
func (c *Comm) Size() int { return c.world.Size() }

// Traffic returns this rank's totals since the world began.
func (c *Comm) Traffic() Traffic { return c.traffic }

func (c *Comm) count(sent []byte) {
	c.traffic.Messages++
	c.traffic.Bytes += int64(len(sent))
}

// Send copies data to a rank, which may be this one, and returns without
// waiting. Messages with one sender and tag arrive in order.
func Send[T simd.Element](c *Comm, to int, tag Tag, data []T) {
	bytes, peer := simd.Bytes(data), c.world.local(to)
	c.count(bytes)
	if peer == nil {
		c.world.job.send(c, to, tag, bytes)
		return
	}
	words := peer.buffer(wordsFor(len(bytes)))
	copy(simd.Bytes(words), bytes)
	peer.post(message{from: c.rank, tag: tag, words: words, size: len(bytes)})
}

// Receive waits for a message and returns it. The result is valid until this
// rank next receives or calls a collective.
func Receive[T simd.Element](c *Comm, from int, tag Tag) []T {
	return simd.View[T](c.receive(from, tag).bytes())
}

func (c *Comm) receive(from int, tag Tag) message {
	for {
		seen := c.mail.count.Load()
		if m, ok := c.take(from, tag); ok {
			return m
		}
		c.await(seen)
	}
}

// TryReceive is [Receive], but reports false instead of waiting. It may be
// called in a loop: it lets other ranks run, and stops as Receive does after
// one has failed. Even a miss ends the validity of the last message received.
func TryReceive[T simd.Element](c *Comm, from int, tag Tag) ([]T, bool) {
	w := c.world
	c.progress()
	m, ok := c.take(from, tag)
	if !ok && !w.poll {
		w.yieldTurn()
		if c.coroutine != nil {
			c.coroutine.wait(c.mail.count.Load() - 1)
		} else {
			runtime.Gosched()
		}
		w.takeTurn()
	}
	return simd.View[T](m.bytes()), ok
}

// take returns a message if it is here, and unwinds the rank if it never will be.
func (c *Comm) take(from int, tag Tag) (message, bool) {
	// A process's last word follows its messages, so it must be read before the inbox.
	silence := c.silence(from)
	m, state := c.collect(from, tag)
	if state == arrived {
		return m, true
	}
	if state == underWay {
		silence = nil
	}
	c.abandonIf(silence)
	return message{}, false
}

// silence returns the reason why a rank of another process will send no more.
func (c *Comm) silence(rank int) error {
	if w := c.world; w.local(rank) == nil {
		return w.job.silence(rank / len(w.comms))
	}
	return nil
}

// abandonIf unwinds the rank if there is a reason, or the Run has failed.
func (c *Comm) abandonIf(reason error) {
	w := c.world
	if reason == nil && w.job != nil {
		reason = w.job.network.ruined()
	}
	if reason != nil {
		w.fail(reason)
	}
	if w.failure.Load() != nil {
		panic(abandoned{})
	}
}

// progressGap keeps Progress cheap on a network where a poll takes microseconds.
const progressGap = 50 * time.Microsecond

// Progress lets messages between processes move on. A long computation that should
// overlap them calls it now and then. The first rank of each process acts for all.
func (c *Comm) Progress() {
	if c.world.job == nil || c != c.world.comms[0] && c.coroutine == nil {
		return
	}
	if time.Since(epoch)-c.progressed > progressGap {
		c.progress()
		c.progressed = time.Since(epoch)
	}
}

// progress fetches what other processes have sent.
func (c *Comm) progress() {
	if j := c.world.job; j != nil {
		j.network.progress()
	}
}

// epoch lets a wait read the monotonic clock alone, at half the cost of time.Now.
var epoch = time.Now()

// await returns once the mail's count is no longer seen.
func (c *Comm) await(seen uint64) {
	w, start := c.world, time.Since(epoch)
	w.yieldTurn()
	switch {
	case c.coroutine != nil:
		c.coroutine.wait(seen)
	case w.job != nil:
		w.job.network.await(c.mail, seen, w.poll)
	default:
		c.mail.wait(seen, w.poll)
	}
	w.takeTurn()
	c.traffic.Waiting += time.Since(epoch) - start
}
