package comms

import (
	"sync"
	"sync/atomic"

	"github.com/weft-hpc/weft/simd"
)

// outbox holds messages on their way to MPI's thread, in order. It has a mutex of
// its own, so that a sender never waits for a poll.
type outbox struct {
	mutex   sync.Mutex
	filled  atomic.Bool
	parcels []parcel
	taken   []parcel // the thread's
}

// parcel is a message for another process.
type parcel struct {
	process    int
	comm       *Comm    // whose buffers these are, if anyone's
	head, body []uint64 // the envelope with a short message, and a long one
}

func (o *outbox) put(p parcel) {
	o.mutex.Lock()
	o.parcels = append(o.parcels, p)
	o.filled.Store(true)
	o.mutex.Unlock()
}

// take empties the outbox. The result is valid until the next call.
func (o *outbox) take() []parcel {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.parcels, o.taken = o.taken[:0], o.parcels
	o.filled.Store(false)
	return o.taken
}

func (j *job) send(c *Comm, to int, tag Tag, data []byte) {
	n, p, short := j.network, parcel{process: to / len(c.world.comms), comm: c}, data
	if len(data) > shortBytes {
		p.body, short = c.buffer(wordsFor(len(data))), nil
		copy(simd.Bytes(p.body), data)
	}
	p.head = c.buffer(envelopeWords + wordsFor(len(short)))
	*envelopeOf(p.head) = envelope{letter, j.id, j.run, int64(n.session.Index), int64(c.rank), int64(to), int64(tag), int64(len(data))}
	copy(simd.Bytes(p.head[envelopeWords:]), short)
	if n.outbox.put(p); !n.onThread() {
		n.thread.ring()
		return
	}
	n.lock()
	defer n.mutex.Unlock()
	// A poll reads every pending request, so a burst polls at doubling intervals.
	if n.flush(); n.moving > n.backlog {
		n.poll()
	}
}

// announce tells all other processes of a failure. The text is cut to one short
// message, which needs no help from its receiver. The caller holds the mutex.
func (n *network) announce(e envelope, cause *RemoteError) {
	text := cause.Message[:min(len(cause.Message), shortBytes)]
	e.process, e.from, e.size = int64(n.session.Index), int64(cause.Process), int64(len(text))
	words := make([]uint64, envelopeWords+wordsFor(len(text)))
	*envelopeOf(words) = e
	copy(simd.Bytes(words[envelopeWords:]), text)
	for p := range n.session.Count {
		if p != n.session.Index {
			n.outbox.put(parcel{process: p, head: words})
		}
	}
	if n.onThread() {
		n.flush()
	} else {
		n.thread.ring()
	}
}

// flush starts to send what is in the outbox. The caller is MPI's thread, and
// holds the mutex.
func (n *network) flush() {
	if !n.outbox.filled.Load() || n.halted() {
		return
	}
	parcels := n.outbox.take()
	for _, p := range parcels {
		n.balance++
		size, done := int(envelopeOf(p.head).size), transfer{sending, p.comm, p.head}
		if p.body == nil {
			n.ship(simd.Bytes(p.head)[:8*envelopeWords+size], p.process, envelopeTag, done)
			continue
		}
		n.ship(simd.Bytes(p.head[:envelopeWords]), p.process, envelopeTag, done)
		// Pieces complete in any order, so a buffer in several is left to the collector.
		if done.words = p.body; size > pieceBytes {
			done = transfer{role: sending}
		}
		for at := 0; at < size; at += pieceBytes {
			n.ship(simd.Bytes(p.body)[at:min(at+pieceBytes, size)], p.process, bodyTag, done)
		}
	}
	clear(parcels)
}

func (n *network) ship(data []byte, process, tag int, done transfer) {
	n.moving++
	n.queue.Send(data, process, tag, done)
}

// settled reports whether no transfer is waiting or under way. The caller holds the mutex.
func (n *network) settled() bool { return n.moving == 0 && !n.outbox.filled.Load() }
