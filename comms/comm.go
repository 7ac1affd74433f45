package comms

import (
	"slices"
	"sync"

	"github.com/weft-hpc/weft/simd"
)

// Tag tells apart the streams of messages between two ranks. Negative tags
// belong to this package.
type Tag int

// Comm is one rank's end of the world. Only that rank may use it.
type Comm struct {
	world       *World
	rank        int
	start, mail *signal
	lent        []uint64 // what the last Receive returned

	mutex sync.Mutex
	inbox []message
	spare [][]uint64
}

type message struct {
	from  int
	tag   Tag
	words []uint64
	size  int
}

// Rank returns this rank's number, from 0 to Size()-1.
func (c *Comm) Rank() int { return c.rank }

// Size returns the number of ranks.
func (c *Comm) Size() int { return c.world.Size() }

// Send copies data to a rank, which may be this one, and returns without
// waiting. Messages with one sender and tag arrive in order.
func Send[T simd.Element](c *Comm, to int, tag Tag, data []T) {
	bytes, peer := simd.Bytes(data), c.world.comms[to]
	words := peer.buffer((len(bytes) + 7) / 8)
	copy(simd.Bytes(words), bytes)
	peer.mutex.Lock()
	peer.inbox = append(peer.inbox, message{c.rank, tag, words, len(bytes)})
	peer.mutex.Unlock()
	peer.mail.raise()
}

// buffer returns the smallest spare buffer that is large enough, or else a new
// one in place of a spare one, so that their number stays bounded.
func (c *Comm) buffer(words int) []uint64 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.spare) > 0 {
		i, fits := c.spareIndex(words)
		buffer := c.spare[min(i, len(c.spare)-1)]
		c.spare = slices.Delete(c.spare, min(i, len(c.spare)-1), min(i+1, len(c.spare)))
		if fits {
			return buffer
		}
	}
	return make([]uint64, words+words/4+8)
}

// spareIndex returns the first spare buffer of at least the given size. They
// are sorted by size.
func (c *Comm) spareIndex(words int) (int, bool) {
	i, _ := slices.BinarySearchFunc(c.spare, words, func(b []uint64, n int) int { return len(b) - n })
	return i, i < len(c.spare)
}

// Receive waits for a message and returns it. The result is valid until this
// rank next receives or calls a collective.
func Receive[T simd.Element](c *Comm, from int, tag Tag) []T {
	for w := c.world; ; {
		seen := c.mail.count.Load()
		if bytes, ok := c.collect(from, tag); ok {
			return simd.View[T](bytes)
		}
		if w.failure.Load() != nil {
			panic(abandoned{})
		}
		w.yieldTurn()
		c.mail.wait(seen, w.poll)
		w.takeTurn()
	}
}

func (c *Comm) collect(from int, tag Tag) ([]byte, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.lent != nil {
		i, _ := c.spareIndex(len(c.lent))
		c.spare, c.lent = slices.Insert(c.spare, i, c.lent), nil
	}
	for i, m := range c.inbox {
		if m.from == from && m.tag == tag {
			c.inbox, c.lent = slices.Delete(c.inbox, i, i+1), m.words
			return simd.Bytes(m.words)[:m.size], true
		}
	}
	return nil, false
}
