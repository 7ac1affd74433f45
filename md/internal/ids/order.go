package ids

import (
	"cmp"
	"slices"
	"sort"

	"github.com/weft-hpc/weft/md/internal/scan"
	"github.com/weft-hpc/weft/md/snapshot"
)

// Rows holds the ids of a per-atom section, and the lines they came from.
type Rows struct {
	IDs []int64
	// While Expected is not nil, IDs is a prefix of it and shares its memory.
	Expected []int64
	// runs has an entry for each stretch of rows on consecutive lines.
	runs     []run
	lastLine int
}

type run struct{ row, line int }

// Add appends a row, of about total.
func (r *Rows) Add(id int64, line, total int) {
	row := len(r.IDs)
	if line != r.lastLine+1 {
		r.runs = append(r.runs, run{row, line})
	}
	r.lastLine = line
	if row < len(r.Expected) && r.Expected[row] == id {
		r.IDs = r.Expected[: row+1 : row+1]
		return
	}
	r.Expected = nil
	r.IDs = Push(r.IDs, id, total)
}

// Line returns the line that a row came from.
func (r *Rows) Line(row int32) int {
	i := sort.Search(len(r.runs), func(i int) bool { return r.runs[i].row > int(row) }) - 1
	return r.runs[i].line + int(row) - r.runs[i].row
}

// Order returns the rows by increasing id. It fails if an id is there twice.
func (r *Rows) Order(s *scan.Scanner) []int32 {
	ids := r.IDs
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
			s.FailAt(r.Line(b), "atom id %d is already on line %d; give each atom its own id", ids[a], r.Line(a))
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

// Permute brings element order[i] to place i by swaps, so that no second copy
// of the elements is needed. It overwrites order.
func Permute(order []int32, swap func(i, j int32)) {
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

// Swap exchanges two elements of a slice, unless it is absent.
func Swap[T any](s []T, i, j int32) {
	if s != nil {
		s[i], s[j] = s[j], s[i]
	}
}

// SwapAtoms exchanges two atoms.
func SwapAtoms(s *snapshot.Snapshot, i, j int32) {
	Swap(s.ID, i, j)
	Swap(s.Type, i, j)
	Swap(s.Position, i, j)
	Swap(s.Image, i, j)
	Swap(s.Velocity, i, j)
	Swap(s.Force, i, j)
}
