package datafile

import (
	"slices"

	"github.com/weft-hpc/weft/md/internal/ids"
)

// sortByID puts the per-atom slices in the order of increasing id, and checks
// that atoms and velocities match one to one.
func (p *parser) sortByID() {
	f := &p.file
	f.ID = p.atomRows.IDs
	order := p.atomRows.Order(p.Scanner)
	ownOrder := f.Velocity != nil && (p.velocityRows.Expected == nil || len(f.Velocity) != len(f.ID))
	atoms := *f
	if ownOrder {
		atoms.Velocity = nil
	}
	ids.Permute(order, func(i, j int32) { ids.SwapAtoms(&atoms, i, j) })
	if !ownOrder {
		return
	}

	// With no id twice and none unknown, the two sets are equal if their counts are.
	rows := &p.velocityRows
	order = rows.Order(p.Scanner)
	for i, row := range order {
		if id := rows.IDs[row]; i >= len(f.ID) || id != f.ID[i] {
			if _, known := slices.BinarySearch(f.ID, id); !known {
				p.FailAt(rows.Line(row), "there is a velocity for atom id %d, but no such atom in Atoms", id)
				return
			}
		}
	}
	if len(order) < len(f.ID) {
		// The row that stands in its place is in another share, which names it.
		p.FailAt(p.sections[velocitiesSection], "an atom has no row in Velocities; give each atom one")
		return
	}
	ids.Permute(order, func(i, j int32) { ids.Swap(f.Velocity, i, j) })
}
