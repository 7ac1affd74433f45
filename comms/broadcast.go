package comms

import (
	"math/bits"

	"github.com/weft-hpc/weft/simd"
)

// Broadcast copies root's data to every rank. All must pass the same length.
func Broadcast[T simd.Element](c *Comm, root int, data []T) {
	c.world.local(root) // refuses a root that does not exist
	bytes, strategy := simd.Bytes(data), c.forced.Broadcast
	if c.prefersMPI(strategy == BroadcastMPI, strategy == BroadcastAuto, len(bytes), mpiBroadcastBytes) {
		// MPI does not check that the lengths are equal. The offers do.
		c.broadcastTree(root, bytes, true)
		if c.throughMPI(collective{data: bytes, root: root}) {
			if c.rank == root {
				c.count(bytes)
			}
			return
		}
	}
	if strategy == BroadcastPipeline || strategy == BroadcastAuto && len(bytes) >= pipelineBytes {
		c.broadcastPipeline(root, bytes)
	} else {
		c.broadcastTree(root, bytes, false)
	}
}

func (c *Comm) broadcastTree(root int, bytes []byte, offer bool) {
	size, place := c.Size(), c.around(-root)
	span := place & -place
	if place == 0 {
		span = 1 << bits.Len(uint(size))
	} else {
		copy(bytes, expect[byte](c, c.around(-span), broadcastTag, len(bytes)))
	}
	for span /= 2; span > 0; span /= 2 {
		if place+span < size {
			c.sendPart(c.around(span), broadcastTag, bytes, offer)
		}
	}
}

func (c *Comm) broadcastPipeline(root int, bytes []byte) {
	size, place := c.Size(), c.around(-root)
	// The last chunk is short, even empty, so that unequal lengths are noticed.
	for at := 0; at <= len(bytes); at += chunkBytes {
		chunk := bytes[at:min(at+chunkBytes, len(bytes))]
		if place > 0 {
			copy(chunk, expect[byte](c, (root+(place-1)/2)%size, broadcastTag, len(chunk)))
		}
		for child := 2*place + 1; child < min(2*place+3, size); child++ {
			Send(c, (root+child)%size, broadcastTag, chunk)
		}
	}
}
