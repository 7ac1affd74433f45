package comms

import (
	"fmt"

	"github.com/weft-hpc/weft/simd"
)

// AllGather sets parts[r], on every rank, to a copy of rank r's data. Lengths
// may differ. parts has one slice for each rank, whose memory is reused.
func AllGather[T simd.Element](c *Comm, parts [][]T, data []T) {
	checkParts(len(parts), c.Size())
	parts[c.rank] = append(parts[c.rank][:0], data...)
	own, strategy := simd.Bytes(data), c.forced.AllGather
	offer := c.prefersMPI(strategy == AllGatherMPI, strategy == AllGatherAuto, len(own), mpiPartBytes)
	if offer && overlaps(parts, own) {
		own = simd.Bytes(parts[c.rank])
	}
	for step := 1; offer && step < c.Size(); step++ {
		c.holdBack(c.around(step), own)
	}
	for step := range c.Size() - 1 {
		c.sendPart(c.around(1), gatherTag, simd.Bytes(parts[c.around(-step)]), offer)
		offer = accept(c, parts, c.around(-step-1), c.around(-1), gatherTag)
	}
	c.exchangeHeld()
}

// around returns the rank so many steps round the ring, at most once round.
func (c *Comm) around(steps int) int { return (c.rank + steps + c.Size()) % c.Size() }

func checkParts(parts, ranks int) {
	if parts != ranks {
		panic(fmt.Sprintf("comms: %d parts for %d ranks", parts, ranks))
	}
}
