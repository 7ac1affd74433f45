package comms

import (
	"fmt"

	"github.com/weft-hpc/weft/simd"
)

// AllGather sets parts[r], on every rank, to a copy of rank r's data. Lengths
// may differ. parts has one slice for each rank, whose memory is reused. The
// parts travel round a ring, so each link carries each of them once.
func AllGather[T simd.Element](c *Comm, parts [][]T, data []T) {
	c.checkParts(len(parts))
	parts[c.rank] = append(parts[c.rank][:0], data...)
	for step := range c.Size() - 1 {
		Send(c, c.around(1), gatherTag, parts[c.around(-step)])
		next := c.around(-step - 1)
		parts[next] = append(parts[next][:0], Receive[T](c, c.around(-1), gatherTag)...)
	}
}

// around returns the rank so many steps round the ring, at most once round.
func (c *Comm) around(steps int) int { return (c.rank + steps + c.Size()) % c.Size() }

func (c *Comm) checkParts(parts int) {
	if parts != c.Size() {
		panic(fmt.Sprintf("comms: %d parts for %d ranks", parts, c.Size()))
	}
}
