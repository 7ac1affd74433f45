package checkpoint

import (
	"fmt"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/simd"
)

// Content is what a checkpoint holds. The per-atom slices are this process's
// share, in the order of increasing id, and the ids go on increasing from one
// process to the next.
type Content struct {
	// Header is the caller's own: at most 256 MiB, the same in all processes.
	Header []byte

	ID                 []int64
	Type               []int32
	Position, Velocity [][3]float64
	Origin             [][3]float64 // may be nil
	Image              [][3]int32
}

// array is this process's share of one of the file's per-atom arrays.
type array struct {
	name  string
	width int // bytes for each atom
	own   []byte
}

// arrays lists c's memory in the order of the file.
func (c *Content) arrays(origin bool) []array {
	list := []array{
		{"ids", 8, simd.Bytes(c.ID)},
		{"types", 4, simd.Bytes(c.Type)},
		{"positions", 24, simd.Bytes(c.Position)},
		{"velocities", 24, simd.Bytes(c.Velocity)},
		{"images", 12, simd.Bytes(c.Image)},
	}
	if origin {
		list = append(list, array{"origins", 24, simd.Bytes(c.Origin)})
	}
	return list
}

// survey describes the whole system, and finds the index of this process's first
// atom. It is collective, but its error is this process's own.
func (c *Content) survey() (p preamble, first int, err error) {
	p = newPreamble(len(c.Header), process.Any(c.Origin != nil))
	own := []int64{int64(len(c.ID)), 0}
	if len(c.ID) > 0 {
		own[1] = c.ID[len(c.ID)-1]
	}
	var last int64
	for i, other := range process.Gather(own) {
		if p.Atoms += uint64(other[0]); i < process.Index() && other[0] > 0 {
			first, last = int(p.Atoms), other[1]
		}
	}
	if len(c.Header) > maxHeader {
		return p, first, fmt.Errorf("its header has %d bytes, and the limit is %d", len(c.Header), maxHeader)
	}
	for _, a := range c.arrays(p.hasOrigin()) {
		if n := len(a.own) / a.width; n != len(c.ID) {
			return p, first, fmt.Errorf("there are %d ids but %d %s", len(c.ID), n, a.name)
		}
	}
	for i, id := range c.ID {
		if first+i > 0 && id <= last {
			return p, first, fmt.Errorf("ids must increase, but %d follows %d", id, last)
		}
		last = id
	}
	return p, first, nil
}
