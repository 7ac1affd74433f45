// Package cell is one rank's share of a set of particles: their fields, their
// order in cells, the halo, the list of neighbouring clusters, and the kernels
// that work on these. Methods that take no rank's part alone are marked
// collective: every rank must call them.
package cell

import (
	"fmt"
	"iter"
	"math"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/internal/clock"
	"github.com/weft-hpc/weft/simd"
)

const (
	// Block is how many slots are interleaved: a field holds their first
	// components, then their second ones, and so on.
	Block = 8
	// cluster is how many neighbouring particles are listed as one.
	cluster = 4
	// far is the x coordinate of an empty slot. Its square fits a float32.
	far = 1e18
	// Limit bounds the size of a coordinate, well short of far.
	Limit = 1e15
	// stretch is how many slots one call of a streaming kernel takes. They fit the
	// cache, for a kernel that follows.
	stretch = 1 << 12
)

const (
	migrateUp comms.Tag = iota
	migrateDown
	haloPlan
	haloForward
	haloReverse
)

// offset returns where a slot's first component lies in a field of n.
func offset(slot, n int) int { return slot&^(Block-1)*n + slot&(Block-1) }

// Field is one rank's values of a particle field.
type Field struct {
	simd.Array[float64]
	Components int
}

// Get copies a slot's components into value.
func (f *Field) Get(slot int, value []float64) {
	data := f.Data[offset(slot, f.Components):]
	for c := range value[:f.Components] {
		value[c] = data[c*Block]
	}
}

// Set is the reverse of Get.
func (f *Field) Set(slot int, value []float64) {
	data := f.Data[offset(slot, f.Components):]
	for c, x := range value[:f.Components] {
		data[c*Block] = x
	}
}

// The fields that every store has.
const (
	Position = iota
	Image    // the edges taken off Position so far
	Index    // the particle's number
)

// Store is the particles of one rank.
type Store struct {
	Domain
	Fields []*Field
	// Slots is a multiple of Block. Some slots are empty.
	Slots int
	// Clock, if set, times the rank's work.
	Clock *clock.Clock

	kernels *Kernels
	comm    *comms.Comm
	count   int
	next    int  // where add puts a particle; all slots from here on are empty
	vacant  int  // a slot that stays empty until the next sort
	sorted  bool // at least once
	// follower is the stencil whose list is in force, and followed says that it has
	// seen the present positions.
	follower *Pair
	followed bool

	balancer
	migration
	sorter
}

// NewStore returns a store with room for count particles, which Add fills.
func NewStore(c *comms.Comm, layout *Layout, kernels *Kernels, count int) (*Store, error) {
	s := &Store{Domain: layout.clone().Domain(c.Rank()), kernels: kernels, comm: c, next: 1}
	s.outside, s.keys = kernels.outside.NewCall(), kernels.keys.NewCall()
	s.spare, s.gather = map[int]*Field{}, map[int]*asm.Call{}
	for _, components := range []int{Position: 3, Image: 3, Index: 1} {
		if err := s.AddField(components); err != nil {
			return nil, err
		}
	}
	return s, s.grow(count + 1)
}

// AddField appends a field of zeros. Its gather kernel must be compiled.
func (s *Store) AddField(components int) error {
	if s.spare[components] == nil {
		s.spare[components] = &Field{Components: components}
		s.gather[components] = s.kernels.gather[components].NewCall()
	}
	f := &Field{Components: components}
	if err := f.Resize(s.Slots * components); err != nil {
		return err
	}
	s.Fields = append(s.Fields, f)
	return nil
}

// grow appends empty slots until there are at least so many.
func (s *Store) grow(slots int) error {
	slots = max(s.Slots, (slots+Block-1)&^(Block-1))
	for _, f := range s.Fields {
		if err := f.Resize(slots * f.Components); err != nil {
			return err
		}
	}
	for ; s.Slots < slots; s.Slots++ {
		s.Fields[Position].Set(s.Slots, []float64{far, 0, 0})
	}
	return nil
}

// Add puts a particle into the room that the store has. The record is the
// components of all fields in turn.
func (s *Store) Add(record []float64) {
	for _, f := range s.Fields {
		f.Set(s.next, record)
		record = record[f.Components:]
	}
	s.next++
	s.count++
}

// Particle returns the number of the particle in a slot, or false if it is empty.
func (s *Store) Particle(slot int) (int, bool) {
	return int(s.Fields[Index].Data[slot]), s.Fields[Position].Data[offset(slot, 3)] != far
}

// Touch records that fields have been written other than by a statement.
func (s *Store) Touch() { s.followed = false }

// All yields the slot and the number of each particle.
func (s *Store) All() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for slot := range s.Slots {
			if particle, ok := s.Particle(slot); ok && !yield(slot, particle) {
				return
			}
		}
	}
}

// Free gives back the store's memory.
func (s *Store) Free() {
	for _, f := range s.Fields {
		f.Free()
	}
	for _, f := range s.spare {
		f.Free()
	}
	s.items[0].Free()
	s.items[1].Free()
	s.order.Free()
	s.Slots = 0
}

// occupied returns the lanes of an x component that hold particles.
func occupied(b *simd.Builder, x simd.Vec) simd.Mask { return x.NotEqual(b.Const(simd.F64, far)) }

// eachVector writes a loop over the blocks from slot start to slot end, and in
// it calls body for each vector of float64 in a block, with its first lane.
func eachVector(b *simd.Builder, start, end simd.Int, body func(block simd.Int, lane int)) {
	b.For(start, end, Block, func(block simd.Int) {
		for lane := 0; lane < Block; lane += b.Target().Lanes(simd.F64) {
			body(block, lane)
		}
	})
}

// component returns the address of a lane of a block, in a field of n
// components of type t.
func component(field simd.Buffer, t simd.Type, n int, block simd.Int, c, lane int) simd.Address {
	return field.At(block.Times(n), t.Size()).Plus((c*Block + lane) * t.Size())
}

// LostError reports a particle whose position can no longer be trusted.
type LostError struct {
	// Particle is its number.
	Particle int
	// Distance is how far it has moved since the cells were sorted. It may be NaN.
	Distance float64
	// Escaped says that it lies beyond an open face of the box.
	Escaped bool
}

func (e *LostError) Error() string {
	if e.Escaped {
		return fmt.Sprintf("particle %d lies outside the box, on an axis that is not periodic", e.Particle)
	}
	if math.IsNaN(e.Distance) || math.IsInf(e.Distance, 0) {
		return fmt.Sprintf("the position of particle %d is not a finite number", e.Particle)
	}
	return fmt.Sprintf("particle %d has moved by %.3g, which is too far", e.Particle, e.Distance)
}
