package cell

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/simd"
)

// migration is the scratch space of migrate.
type migration struct {
	outside  *asm.Call
	found    []uint32
	transit  []float64 // records of particles that belong elsewhere
	up, down []float64
	moving   [1]float64
}

// findOutside lists the blocks that have particles outside a domain. It writes
// the count of words, and then two words for each block: its first slot, and
// the bits of those particles.
func findOutside(b *simd.Builder) {
	position, found := b.Buffer(), b.Buffer()
	start, end := b.IntParam(), b.IntParam()
	lo, hi := params(b, simd.F64), params(b, simd.F64)
	n := simd.NewVar(b.Int(1))
	var set simd.Int
	eachVector(b, start, end, func(block simd.Int, lane int) {
		var outside, live simd.Mask
		for c := range 3 {
			x := component(position, simd.F64, 3, block, c, lane).Load(simd.F64)
			if beyond := x.Less(lo[c]).Or(hi[c].LessEqual(x)); c == 0 {
				outside, live = beyond, occupied(b, x)
			} else {
				outside = outside.Or(beyond)
			}
		}
		if lanes := outside.And(live).Bits(); lane == 0 {
			set = lanes
		} else {
			set = set.Or(lanes.ShiftLeft(lane))
		}
		if lane+b.Target().Lanes(simd.F64) == Block {
			found.At(n.Get(), 4).StoreUint32(block)
			found.At(n.Get(), 4).Plus(4).StoreUint32(set)
			n.Set(n.Get().Add(set.Min(b.Int(1)).ShiftLeft(1)))
		}
	})
	found.Start().StoreUint32(n.Get())
}

// migrate wraps particles into the box and hands them to their owners, however
// far away. It is collective.
func (s *Store) migrate() error {
	if err := s.expel(); err != nil {
		return err
	}
	width := 0
	for _, f := range s.Fields {
		width += f.Components
	}
	for more := s.comm.Size() > 1; more; more = s.moving[0] > 0 {
		if !s.sorted { // at the start any particle may be anywhere
			s.scatter(width)
		}
		for axis, n := range s.layout.Grid {
			if n > 1 {
				s.pass(axis, width)
			}
		}
		if err := s.grow(s.next + len(s.transit)/width); err != nil {
			return err
		}
		rest := s.transit[:0]
		for at := 0; at < len(s.transit); at += width {
			if record := s.transit[at : at+width]; s.layout.Owner(record) == s.comm.Rank() {
				s.Add(record)
			} else {
				rest = append(rest, record...)
			}
		}
		s.transit, s.moving[0] = rest, float64(len(rest))
		s.comm.AllReduce(s.moving[:], comms.Sum)
	}
	return nil
}

// expel wraps the particles that have left the domain, and moves to transit
// those that another rank owns.
func (s *Store) expel() error {
	if need := 2*min(stretch, s.Slots)/Block + 1; len(s.found) < need {
		s.found = make([]uint32, 2*need)
	}
	s.transit = s.transit[:0]
	position, images := s.Fields[Position], s.Fields[Image]
	s.outside.Buffers(position.Bytes(), simd.Bytes(s.found)).Floats(s.lo[0], s.lo[1], s.lo[2], s.hi[0], s.hi[1], s.hi[2])
	for start := 0; start < s.Slots; start += stretch {
		s.outside.Ints(start, min(start+stretch, s.Slots)).Run()
		for found := s.found[1:s.found[0]]; len(found) > 0; found = found[2:] {
			for set := found[1]; set != 0; set &= set - 1 {
				slot := int(found[0]) + bits.TrailingZeros32(set)
				var x, image [3]float64
				position.Get(slot, x[:])
				images.Get(slot, image[:])
				if !s.layout.Wrap(x[:], image[:]) {
					particle, _ := s.Particle(slot)
					return &LostError{Particle: particle, Distance: math.MaxInt32 * s.edge(0), Escaped: s.layout.Escaped(x[:]) >= 0}
				}
				position.Set(slot, x[:])
				images.Set(slot, image[:])
				if s.comm.Size() > 1 && s.layout.Owner(x[:]) != s.comm.Rank() {
					s.remove(slot)
				}
			}
		}
	}
	return nil
}

func (s *Store) remove(slot int) {
	for _, f := range s.Fields {
		s.transit = append(s.transit, make([]float64, f.Components)...)
		f.Get(slot, s.transit[len(s.transit)-f.Components:])
	}
	s.Fields[Position].Data[offset(slot, 3)] = far
	s.count--
}

// scatter sends each record in transit straight to its owner.
func (s *Store) scatter(width int) {
	parts := make([][]float64, s.comm.Size())
	for record := range slices.Chunk(s.transit, width) {
		owner := s.layout.Owner(record)
		parts[owner] = append(parts[owner], record...)
	}
	comms.AllToAll(s.comm, parts, parts)
	s.transit = slices.Concat(parts...)
}

// pass moves each record in transit one rank along an axis, the shorter way
// round, unless it is in the right slab.
func (s *Store) pass(axis, width int) {
	n := s.layout.Grid[axis]
	stay, up, down := s.transit[:0], s.up[:0], s.down[:0]
	for at := 0; at < len(s.transit); at += width {
		record := s.transit[at : at+width]
		switch ahead := (s.layout.slab(axis, record[axis]) - s.coords[axis] + n) % n; {
		case ahead == 0:
			stay = append(stay, record...)
		case 2*ahead <= n:
			up = append(up, record...)
		default:
			down = append(down, record...)
		}
	}
	var step [3]int
	step[axis] = 1
	above, below := s.beside(step, 1), s.beside(step, -1)
	comms.Send(s.comm, above.rank(), migrateUp, up)
	comms.Send(s.comm, below.rank(), migrateDown, down)
	stay = append(stay, comms.Receive[float64](s.comm, below.rank(), migrateUp)...)
	stay = append(stay, comms.Receive[float64](s.comm, above.rank(), migrateDown)...)
	s.transit, s.up, s.down = stay, up, down
}
