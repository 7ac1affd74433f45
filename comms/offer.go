package comms

import (
	"slices"
	"unsafe"

	"github.com/weft-hpc/weft/simd"
)

// An offer is the size of a part that its sender holds back for one of MPI's
// collectives. It travels in the part's place. So ranks whose parts differ in
// size come to the same choice, and small parts pay nothing for that.

// heldBack is the parts that were offered in the current collective, by rank.
// They are empty while there has been no offer.
type heldBack struct {
	in, out [][]byte
	copies  [][]uint64 // the buffers of setAside
}

// sendPart sends a part, or offers it.
func (c *Comm) sendPart(to int, tag Tag, part []byte, offer bool) {
	if offer {
		Send(c, to, offerTag, []int64{int64(len(part))})
	} else {
		Send(c, to, tag, part)
	}
}

// receivePart returns a part and -1, or else the size of one that is offered.
func (c *Comm) receivePart(from int, tag Tag) (part []byte, offered int) {
	m := c.receive(from, tag)
	if m.tag == offerTag {
		return nil, int(m.words[0])
	}
	return m.bytes(), -1
}

// accept receives the owner's part from a rank. If it is only offered, accept
// makes room for it and reports true.
func accept[T simd.Element](c *Comm, parts [][]T, owner, from int, tag Tag) bool {
	part, offered := c.receivePart(from, tag)
	if offered < 0 {
		parts[owner] = append(parts[owner][:0], simd.View[T](part)...)
		return false
	}
	length := offered / int(unsafe.Sizeof(*new(T)))
	parts[owner] = slices.Grow(parts[owner][:0], length)[:length]
	c.holding().in[owner] = simd.Bytes(parts[owner])
	return true
}

func (c *Comm) holdBack(to int, part []byte) { c.holding().out[to] = part }

func (c *Comm) holding() *heldBack {
	h, size := &c.held, c.Size()
	h.in, h.out = slices.Grow(h.in[:0], size)[:size], slices.Grow(h.out[:0], size)[:size]
	return h
}

// overlaps reports whether receiving into parts could overwrite data.
func overlaps[T simd.Element](parts [][]T, data []byte) bool {
	start := func(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }
	return slices.ContainsFunc(parts, func(part []T) bool {
		room := simd.Bytes(part[:cap(part)])
		return start(room) < start(data)+uintptr(len(data)) && start(data) < start(room)+uintptr(len(room))
	})
}

// setAside returns a copy of a part that lasts until the exchange.
func (c *Comm) setAside(part []byte) []byte {
	words := c.buffer(wordsFor(len(part)))
	c.held.copies = append(c.held.copies, words)
	return append(simd.Bytes(words)[:0], part...)
}

// exchangeHeld delivers the parts that were offered, if any were.
func (c *Comm) exchangeHeld() {
	h := &c.held
	if len(h.in) == 0 {
		return
	}
	done := c.throughMPI(collective{held: h})
	for to, part := range h.out {
		switch {
		case len(part) == 0:
		case done:
			c.count(part)
		default:
			Send(c, to, directTag, part)
		}
	}
	for from, part := range h.in {
		if !done && len(part) > 0 {
			copy(part, expect[byte](c, from, directTag, len(part)))
		}
	}
	for _, words := range h.copies {
		c.recycle(words)
	}
	clear(h.in)
	clear(h.out)
	h.in, h.out, h.copies = h.in[:0], h.out[:0], h.copies[:0]
}
