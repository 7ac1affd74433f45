package mesh

import (
	"math"

	"github.com/weft-hpc/weft/simd"
)

// table is a number for each lane and each outer coordinate of one axis, stored
// like a real field on that axis alone.
type table struct {
	content     content
	axis, shift int
	t           simd.Type
}

type content uint8

const (
	coordinates content = iota // wrapped around
	siteNumbers                // the axis' share of the row-major number, as an integer
	presence                   // 1 for a site and 0 for padding
)

// table returns a table's values on each rank.
func (m *Mesh) table(key table) ([]simd.Array[byte], error) {
	if parts := m.tables[key]; parts != nil {
		return parts, nil
	}
	parts, n, size := make([]simd.Array[byte], len(m.parts)), m.Extents[key.axis], key.t.Size()
	for rank := range m.local {
		s := m.parts[rank].slabs[key.axis]
		if err := parts[rank].Resize(s.sub * len(m.lanes) * size); err != nil {
			return nil, err
		}
		for i := range s.sub * len(m.lanes) {
			local := m.lanes[i%len(m.lanes)][key.axis]*s.sub + i/len(m.lanes)
			x := ((s.origin+local+key.shift)%n + n) % n
			value := [...]float64{
				coordinates: float64(x),
				siteNumbers: math.Float64frombits(uint64(x * m.stride(key.axis))),
				presence:    float64(min(1, max(0, s.size-local))),
			}[key.content]
			simd.Fill(parts[rank].Data[i*size:][:size], key.t, value)
		}
	}
	if len(m.tables) >= mostPlans {
		clear(m.tables)
	}
	m.tables[key] = parts
	return parts, nil
}
