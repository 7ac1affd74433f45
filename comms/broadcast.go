package comms

import (
	"math/bits"

	"github.com/weft-hpc/weft/simd"
)

// Broadcast copies root's data to every rank. All must pass the same length.
func Broadcast[T simd.Element](c *Comm, root int, data []T) {
	c.world.local(root) // refuses a root that does not exist
	bytes, size, strategy := simd.Bytes(data), c.Size(), c.forced.Broadcast
	place := (c.rank - root + size) % size
	relay := func(piece []byte, parent int) {
		if place > 0 {
			copy(piece, expect[byte](c, (root+parent)%size, broadcastTag, len(piece)))
		}
	}
	if strategy == BroadcastPipeline || strategy == BroadcastAuto && len(bytes) >= pipelineBytes {
		// The last chunk is short, even empty, so that unequal lengths are noticed.
		for at := 0; at <= len(bytes); at += chunkBytes {
			chunk := bytes[at:min(at+chunkBytes, len(bytes))]
			relay(chunk, (place-1)/2)
			for child := 2*place + 1; child < min(2*place+3, size); child++ {
				Send(c, (root+child)%size, broadcastTag, chunk)
			}
		}
		return
	}
	span := place & -place
	if place == 0 {
		span = 1 << bits.Len(uint(size))
	}
	relay(bytes, place-span)
	for span /= 2; span > 0; span /= 2 {
		if child := place + span; child < size {
			Send(c, (root+child)%size, broadcastTag, bytes)
		}
	}
}
