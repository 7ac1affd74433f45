package datafile

import (
	"cmp"
	"slices"
	"sort"
)

// idRows holds the ids of a per-atom section, and the lines they came from.
type idRows struct {
	ids []int64
	// While expected is not nil, ids is a prefix of it and shares its memory.
	expected []int64
	// runs has an entry for each stretch of rows on consecutive lines.
	runs     []run
	lastLine int
}

type run struct{ row, line int }

func (r *idRows) add(id int64, line, total int) {
	row := len(r.ids)
	if line != r.lastLine+1 {
		r.runs = append(r.runs, run{row, line})
	}
	r.lastLine = line
	if row < len(r.expected) && r.expected[row] == id {
		r.ids = r.expected[: row+1 : row+1]
		return
	}
	r.expected = nil
	r.ids = push(r.ids, id, total)
}

func (r *idRows) line(row int32) int {
	i := sort.Search(len(r.runs), func(i int) bool { return r.runs[i].row > int(row) }) - 1
	return r.runs[i].line + int(row) - r.runs[i].row
}

// sortByID puts the per-atom slices in the order of increasing id, and checks
// that atoms and velocities match one to one.
func (p *parser) sortByID() {
	f := &p.file
	f.ID = p.atomRows.ids
	order := p.order(&p.atomRows)
	ownOrder := f.Velocity != nil && (p.velocityRows.expected == nil || len(f.Velocity) != len(f.ID))
	permute(order, func(i, j int32) {
		swap(f.ID, i, j)
		swap(f.Type, i, j)
		swap(f.Position, i, j)
		swap(f.Image, i, j)
		if !ownOrder {
			swap(f.Velocity, i, j)
		}
	})
	if !ownOrder {
		return
	}

	// With no id twice and none unknown, the two sets are equal if their counts are.
	rows := &p.velocityRows
	order = p.order(rows)
	for i, row := range order {
		if id := rows.ids[row]; i >= len(f.ID) || id != f.ID[i] {
			if _, known := slices.BinarySearch(f.ID, id); !known {
				p.failAt(rows.line(row), "there is a velocity for atom id %d, but no such atom in Atoms", id)
				return
			}
		}
	}
	if len(order) < len(f.ID) {
		// The row that stands in its place is in another share, which names it.
		p.failAt(p.sections[velocitiesSection], "an atom has no row in Velocities; give each atom one")
		return
	}
	permute(order, func(i, j int32) { swap(f.Velocity, i, j) })
}

// order returns the rows by increasing id. It fails if an id is there twice.
func (p *parser) order(rows *idRows) []int32 {
	ids := rows.ids
	order := make([]int32, len(ids))
	if len(ids) == 0 || placeConsecutive(order, ids) {
		return order
	}
	for i := range order {
		order[i] = int32(i)
	}
	// Ties go by row, so that an error names the same lines in any share.
	slices.SortFunc(order, func(a, b int32) int {
		if ids[a] == ids[b] {
			return cmp.Compare(a, b)
		}
		return cmp.Compare(ids[a], ids[b])
	})
	for i := 1; i < len(order); i++ {
		if a, b := order[i-1], order[i]; ids[a] == ids[b] {
			p.failAt(rows.line(b), "atom id %d is already on line %d; give each atom its own id", ids[a], rows.line(a))
			return nil
		}
	}
	return order
}

// placeConsecutive fills order in linear time if the ids are consecutive
// numbers in any order, as in most files, and reports whether they are.
func placeConsecutive(order []int32, ids []int64) bool {
	for i := range order {
		order[i] = -1
	}
	first := slices.Min(ids)
	for row, id := range ids {
		i := id - first
		if i >= int64(len(order)) || order[i] >= 0 {
			return false
		}
		order[i] = int32(row)
	}
	return true
}

// permute brings element order[i] to place i by swaps, so that no second copy
// of the elements is needed. It overwrites order.
func permute(order []int32, swap func(i, j int32)) {
	for start := range int32(len(order)) {
		i := start
		for order[i] != start && order[i] != i {
			next := order[i]
			swap(i, next)
			order[i], i = i, next
		}
		order[i] = i
	}
}

// swap exchanges two elements of a slice, unless it is absent.
func swap[T any](s []T, i, j int32) {
	if s != nil {
		s[i], s[j] = s[j], s[i]
	}
}
