package solver

import (
	"fmt"

	"github.com/weft-hpc/weft/lattice"
)

// workspace owns a solver's fields. After its first error it makes no more, so a
// constructor can ask for several and check once.
type workspace struct {
	fields []*lattice.Field
	err    error
}

func (w *workspace) like(f *lattice.Field, options ...lattice.FieldOption) *lattice.Field {
	if w.err != nil {
		return nil
	}
	made, err := f.Like(options...)
	if err != nil {
		w.free()
		w.err = fmt.Errorf("solver: %w", err)
		return nil
	}
	w.fields = append(w.fields, made)
	return made
}

func (w *workspace) free() {
	for _, f := range w.fields {
		f.Free()
	}
	w.fields = nil
}

// checkSpace returns an error unless the fields are distinct vectors of one space.
func checkSpace(fields ...*lattice.Field) error {
	first, seen := fields[0], map[*lattice.Field]bool{}
	for _, f := range fields {
		switch {
		case seen[f]:
			return fmt.Errorf("solver: one field of %v is given twice", f.Shape())
		case f.Grid() != first.Grid():
			return fmt.Errorf("solver: the fields are on two grids, of %v and %v", first.Grid().Extents(), f.Grid().Extents())
		case f.Shape() != first.Shape() || f.Parity() != first.Parity():
			return fmt.Errorf("solver: one field is %v on %v sites, and another %v on %v sites", first.Shape(), first.Parity(), f.Shape(), f.Parity())
		}
		seen[f] = true
	}
	return nil
}
