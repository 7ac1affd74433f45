package comms

import (
	"math"

	"github.com/weft-hpc/weft/simd"
)

// AllToAll sends out[r] to rank r, and sets in[r] to what rank r sent here.
// Lengths may differ, and be zero. Both have one slice for each rank. The memory
// of in is reused, and in may be out itself.
func AllToAll[T simd.Element](c *Comm, in, out [][]T) { AllToAllIn(c, Group{0, 1, c.Size()}, in, out) }

// AllToAllIn is [AllToAll] among the members of a group, with one slice for each.
// Other ranks take no part.
func AllToAllIn[T simd.Element](c *Comm, g Group, in, out [][]T) {
	m := c.in(g)
	checkParts(len(in), g.Size)
	checkParts(len(out), g.Size)
	in[m.place] = append(in[m.place][:0], out[m.place]...)
	switch strategy := c.forced.AllToAll; {
	case strategy == AllToAllMesh:
		throughMesh(m, in, out, math.MaxInt)
	case strategy == AllToAllAuto && g.Size >= meshRanks:
		throughMesh(m, in, out, meshBytes)
	default:
		largest := 0
		for step := 1; step < g.Size; step++ {
			largest = max(largest, len(simd.Bytes(out[m.ahead(step)])))
		}
		// MPI's own collective needs every process.
		direct(m, in, out, g.Size == c.Size() && c.prefersMPI(strategy == AllToAllMPI, strategy == AllToAllAuto, largest, mpiPartBytes))
	}
}

// direct sends each part to its rank, or else offers them all. So every rank
// learns whether any holds parts back.
func direct[T simd.Element](c member, in, out [][]T, offer bool) {
	// Each rank starts with its neighbour, so that none is everyone's first.
	for step := 1; step < c.group.Size; step++ {
		to := c.ahead(step)
		part := simd.Bytes(out[to])
		c.sendPart(c.rankOf(to), directTag, part, offer)
		if offer {
			if overlaps(in, part) {
				part = c.setAside(part)
			}
			c.holdBack(to, part)
		}
	}
	for step := 1; step < c.group.Size; step++ {
		from := c.ahead(-step)
		accept(c.Comm, in, from, c.rankOf(from), directTag)
	}
	c.exchangeHeld()
}

// mesh lays ranks out in rows. The last may be short.
type mesh struct{ size, width int }

// via returns the rank in a column that takes a sender's parts for that column:
// the one in its row, or a stand-in where the last row has none.
func (m mesh) via(sender, column int) int {
	if rank := sender - sender%m.width + column; rank < m.size {
		return rank
	}
	return sender%m.width%(m.size/m.width)*m.width + column
}

// A bundle is a run of records: sender and receiver in one word, the size in
// bytes in the next, and then the part, padded to whole words. A record of size
// sentDirect has no part, and tells the receiver to expect a message.
const sentDirect = math.MaxUint64

func appendRecord(bundle []uint64, from, to int, part []byte) []uint64 {
	bundle = append(bundle, uint64(from)<<32|uint64(to), uint64(len(part)))
	start := len(bundle)
	bundle = append(bundle, make([]uint64, wordsFor(len(part)))...)
	copy(simd.Bytes(bundle[start:]), part)
	return bundle
}

func cutRecord(bundle []uint64) (from, to int, record, rest []uint64) {
	end := 2
	if bundle[1] != sentDirect {
		end += wordsFor(int(bundle[1]))
	}
	return int(bundle[0] >> 32), int(uint32(bundle[0])), bundle[:end], bundle[end:]
}

// throughMesh bundles the parts of at most limit bytes. The records say which
// went direct, so the ranks need no round of messages to agree on that.
func throughMesh[T simd.Element](c member, in, out [][]T, limit int) {
	m := mesh{c.group.Size, int(math.Ceil(math.Sqrt(float64(c.group.Size))))}
	if len(c.rows) < m.width {
		c.rows, c.columns = make([][]uint64, m.width), make([][]uint64, m.width)
	}
	for i := range m.width {
		c.rows[i], c.columns[i] = c.rows[i][:0], c.columns[i][:0]
	}
	for step := 1; step < m.size; step++ {
		to := c.ahead(step)
		if part, bundle := simd.Bytes(out[to]), &c.rows[to%m.width]; len(part) > limit {
			Send(c.Comm, c.rankOf(to), directTag, part)
			*bundle = append(*bundle, uint64(c.place)<<32|uint64(to), sentDirect)
		} else if len(part) > 0 {
			*bundle = appendRecord(*bundle, c.place, to, part)
		}
		in[to] = in[to][:0]
	}
	c.crossRows(m)

	column := c.place % m.width
	for to := column; to < m.size; to += m.width {
		if to != c.place {
			Send(c.Comm, c.rankOf(to), columnTag, c.columns[to/m.width])
		}
	}
	// The bundles are copied, since a direct part is received while one is read.
	mine := &c.columns[c.place/m.width]
	for from := column; from < m.size; from += m.width {
		if from != c.place {
			*mine = append(*mine, Receive[uint64](c.Comm, c.rankOf(from), columnTag)...)
		}
	}
	for bundle := *mine; len(bundle) > 0; {
		from, _, record, rest := cutRecord(bundle)
		if bundle = rest; record[1] == sentDirect {
			in[from] = append(in[from], Receive[T](c.Comm, c.rankOf(from), directTag)...)
		} else {
			in[from] = append(in[from], simd.View[T](simd.Bytes(record[2:])[:record[1]])...)
		}
	}
}

// crossRows takes each record to its receiver's column, and sorts it by row.
func (c member) crossRows(m mesh) {
	column := c.place % m.width
	for i, bundle := range c.rows[:m.width] {
		if i != column {
			Send(c.Comm, c.rankOf(m.via(c.place, i)), rowTag, bundle)
		}
	}
	for from := range m.size {
		if m.via(from, column) != c.place {
			continue
		}
		bundle := c.rows[column]
		if from != c.place {
			bundle = Receive[uint64](c.Comm, c.rankOf(from), rowTag)
		}
		for len(bundle) > 0 {
			_, to, record, rest := cutRecord(bundle)
			c.columns[to/m.width], bundle = append(c.columns[to/m.width], record...), rest
		}
	}
}
