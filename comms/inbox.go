package comms

import (
	"slices"

	"github.com/weft-hpc/weft/simd"
)

type message struct {
	from  int
	tag   Tag
	words []uint64
	size  int
	// pieces counts what MPI has yet to deliver. The message holds its place in
	// the inbox meanwhile, so that no later one overtakes it.
	pieces int
}

func (m message) bytes() []byte { return simd.Bytes(m.words)[:m.size] }

// matches reports whether a receive takes this message. An offer stands in for
// a message of whichever collective is next.
func (m message) matches(from int, tag Tag) bool {
	return (m.from == from || from == anyone) && (m.tag == tag || m.tag == offerTag && offerTag < tag && tag < 0)
}

// anyone matches every sender.
const anyone = -1

// arrival is how far a message has come.
type arrival int

const (
	absent arrival = iota
	underWay
	arrived
)

func wordsFor(bytes int) int { return (bytes + 7) / 8 }

func (c *Comm) post(m message) {
	c.mutex.Lock()
	c.inbox = append(c.inbox, m)
	c.mutex.Unlock()
	c.mail.raise()
}

// landed counts a piece of the message in the given buffer, unless a failure
// has emptied the inbox.
func (c *Comm) landed(words []uint64) {
	c.mutex.Lock()
	for i := range c.inbox {
		if m := &c.inbox[i]; &m.words[0] == &words[0] {
			m.pieces--
			break
		}
	}
	c.mutex.Unlock()
	c.mail.raise()
}

// collect takes the first matching message, and takes back the one before.
func (c *Comm) collect(from int, tag Tag) (message, arrival) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.lent != nil {
		c.shelve(c.lent)
		c.lent = nil
	}
	for i, m := range c.inbox {
		if m.matches(from, tag) {
			if m.pieces > 0 {
				return message{}, underWay
			}
			c.inbox, c.lent = slices.Delete(c.inbox, i, i+1), m.words
			return m, arrived
		}
	}
	return message{}, absent
}

// recycle takes back a buffer that MPI has sent.
func (c *Comm) recycle(words []uint64) {
	c.mutex.Lock()
	c.shelve(words)
	c.mutex.Unlock()
}

func (c *Comm) shelve(words []uint64) {
	i, _ := c.spareIndex(len(words))
	c.spare = slices.Insert(c.spare, i, words)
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
