package comms

import (
	"fmt"

	"github.com/weft-hpc/weft/simd"
)

// window is how many batches may be on their way to one rank.
const window = 2

// Stream batches many tiny items by destination. A sender waits while two of
// its batches to a rank are undelivered, so memory stays bounded however much
// is sent. It delivers incoming batches meanwhile, and the other ranks rely on
// that: until Close, a rank must not wait in a Receive or a collective.
type Stream[T simd.Element] struct {
	comm                           *Comm
	capacity                       int
	deliver                        func(from int, batch []T)
	batches                        [][]T
	undelivered                    []int
	batchTag, receiptTag, closeTag Tag
}

// NewStream opens a stream. All ranks must, one stream at a time. A batch holds
// up to capacity values. deliver is called from within Send and Close, with
// whole items in their sender's order. The order among senders varies from run
// to run. It must not keep the batch or communicate.
func NewStream[T simd.Element](c *Comm, capacity int, deliver func(from int, batch []T)) *Stream[T] {
	if capacity < 1 {
		panic(fmt.Sprintf("comms: a stream with batches of %d values", capacity))
	}
	if c.streaming {
		panic("comms: a stream is already open")
	}
	// A rank can be one stream ahead of another, so streams alternate their tags.
	tag := streamTags - Tag(c.streams%2*3)
	c.streams++
	c.streaming = true
	return &Stream[T]{c, capacity, deliver, make([][]T, c.Size()), make([]int, c.Size()), tag, tag - 1, tag - 2}
}

// Send queues an item for a rank, which may be this one. An item is never
// split: one above the capacity is a batch of its own.
func (s *Stream[T]) Send(to int, item ...T) {
	if to < 0 || to >= len(s.batches) {
		s.checkOpen()
		s.comm.world.local(to) // panics
	}
	if len(s.batches[to])+len(item) > s.capacity {
		s.flush(to)
	}
	s.batches[to] = append(s.batches[to], item...)
}

// Close is collective. When it returns, every item of every rank has been delivered.
func (s *Stream[T]) Close() {
	s.checkOpen()
	c := s.comm
	for step := range c.Size() {
		s.flush(c.around(step))
	}
	for to := range c.Size() {
		s.awaitReceipts(to, 0)
	}
	// A dissemination barrier, during which slower ranks are still served.
	for span := 1; span < c.Size(); span *= 2 {
		Send[byte](c, c.around(span), s.closeTag, nil)
		s.serveUntil(c.around(-span), s.closeTag)
	}
	s.batches, c.streaming = nil, false
}

func (s *Stream[T]) checkOpen() {
	if s.batches == nil {
		panic("comms: the stream is closed")
	}
}

func (s *Stream[T]) flush(to int) {
	batch := s.batches[to]
	if len(batch) == 0 {
		return
	}
	if to == s.comm.rank {
		s.deliver(to, batch)
	} else {
		s.awaitReceipts(to, window-1)
		Send(s.comm, to, s.batchTag, batch)
		s.undelivered[to]++
	}
	s.batches[to] = batch[:0]
	s.comm.progress()
	s.serve()
}

func (s *Stream[T]) awaitReceipts(from, allowed int) {
	for ; s.undelivered[from] > allowed; s.undelivered[from]-- {
		s.serveUntil(from, s.receiptTag)
	}
}

// serveUntil delivers batches until it has received the given message.
func (s *Stream[T]) serveUntil(from int, tag Tag) {
	for c := s.comm; ; {
		seen := c.mail.count.Load()
		s.serve()
		if _, ok := c.take(from, tag); ok {
			return
		}
		c.await(seen)
	}
}

// serve delivers the batches that have arrived.
func (s *Stream[T]) serve() {
	for {
		m, state := s.comm.collect(anyone, s.batchTag)
		if state != arrived {
			return
		}
		s.deliver(m.from, simd.View[T](m.bytes()))
		Send[byte](s.comm, m.from, s.receiptTag, nil)
	}
}
