package rows

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/md/internal/valid"
	"github.com/weft-hpc/weft/md/snapshot"
	"github.com/weft-hpc/weft/simd"
)

// Table is the atoms of all processes, in order.
type Table struct {
	Atoms int
	// MaxID is the id of the last atom.
	MaxID int64
	// These tell which of the optional columns there are. An empty share cannot.
	Image, Velocity, Force bool

	own   *snapshot.Snapshot
	first int // the row of the first atom of own
}

// New checks that the shares make up a whole snapshot. It is collective, and all
// processes get the same error.
func New(s *snapshot.Snapshot) (*Table, error) {
	t := &Table{own: s, Image: process.Any(len(s.Image) > 0), Velocity: process.Any(len(s.Velocity) > 0), Force: process.Any(len(s.Force) > 0)}
	var countAndLast []int64
	if n := len(s.ID); n > 0 {
		countAndLast = []int64{int64(n), s.ID[n-1]}
	}
	var last int64
	for index, share := range process.Gather(countAndLast) {
		if len(share) == 0 {
			continue
		}
		if t.Atoms, t.MaxID = t.Atoms+int(share[0]), share[1]; index < process.Index() {
			t.first, last = t.Atoms, t.MaxID
		}
	}
	err := cmp.Or(valid.Header(s), valid.Atoms(s, last))
	if t.Atoms < 1 || t.Atoms > valid.MaxAtoms {
		err = fmt.Errorf("there are %d atoms; there must be from 1 to %d", t.Atoms, valid.MaxAtoms)
	}
	if len(s.ID) > 0 && (t.Image != (len(s.Image) > 0) || t.Velocity != (len(s.Velocity) > 0) || t.Force != (len(s.Force) > 0)) {
		err = errors.New("only some processes have images, velocities or forces")
	}
	return t, valid.Agree(err)
}

// deal spreads a range of rows evenly over the processes, and returns those that
// fall to this one.
func (t *Table) deal(from, to int) *snapshot.Snapshot {
	cuts := make([]int, process.Count()+1)
	for i := range cuts {
		cuts[i] = from + (to-from)*i/process.Count() - t.first
	}
	s := *t.own
	s.ID, s.Type, s.Position = exchange(s.ID, cuts), exchange(s.Type, cuts), exchange(s.Position, cuts)
	if t.Image {
		s.Image = exchange(s.Image, cuts)
	}
	if t.Velocity {
		s.Velocity = exchange(s.Velocity, cuts)
	}
	if t.Force {
		s.Force = exchange(s.Force, cuts)
	}
	return &s
}

// exchange sends to process i what own has between cuts i and i+1.
func exchange[T simd.Element](own []T, cuts []int) []T {
	within := func(i int) int { return min(max(cuts[i], 0), len(own)) }
	parts := make([][]T, process.Count())
	for i := range parts {
		parts[i] = own[within(i):within(i+1)]
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return slices.Concat(process.Exchange(parts)...)
}
