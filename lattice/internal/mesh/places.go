package mesh

import (
	"slices"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/simd"
)

// place is memory that a kernel moves through: a buffer, and a column of the
// segments, or -1 to stay at its start.
type place struct {
	buffer, column int
	t              simd.Type
	components     int
}

// declare finds the kernel's precision and every place that it touches.
func (k *kernel) declare() error {
	k.fields, k.tables, k.stores, k.sums = map[read]place{}, map[table]place{}, map[*Field]place{}, map[*Reduction]place{}
	k.t = k.mesh.precision(k.lines)
	for _, l := range k.lines {
		for _, r := range l.reads {
			if err := k.declareRead(r); err != nil {
				return err
			}
		}
		if err := k.declareResult(&l); err != nil {
			return err
		}
	}
	if k.worthListing() {
		k.request.listed = k.t.Size() / 4
		for _, c := range k.request.columns {
			if c.offset != (expr.Offset{}) && !slices.Contains(k.request.frames, c.offset) {
				k.request.frames = append(k.request.frames, c.offset)
			}
		}
	}
	return nil
}

// listedVectors is the fewest shifted vectors at a site that repay an entry of a list.
const listedVectors = 36

// worthListing depends on no layout, since the two kinds of kernel round differently.
func (k *kernel) worthListing() bool {
	vectors := 0
	for r, p := range k.fields {
		if r.offset != (expr.Offset{}) && p.components >= 6 {
			vectors += p.components
		}
	}
	return vectors >= listedVectors && !slices.ContainsFunc(k.bindings, func(b binding) bool { return b.field != nil && b.field.Type != k.t })
}

// precision is float32 only if all fields are, and nothing needs more.
func (m *Mesh) precision(lines []Line) simd.Type {
	single, double := false, false
	see := func(o Operand) {
		switch o := o.(type) {
		case *Field:
			single, double = single || o != nil && o.Type == simd.F32, double || o != nil && o.Type == simd.F64
		case *Noise:
			double = true
		case Coordinate:
			double = double || m.Extents[o] > 1<<24
		}
	}
	for _, l := range lines {
		double = double || l.Wide
		see(l.Into)
		for _, r := range l.reads {
			see(r.operand)
		}
	}
	if single && !double {
		return simd.F32
	}
	return simd.F64
}

func (k *kernel) declareRead(r read) error {
	switch o := r.operand.(type) {
	case *Field:
		k.fields[r] = k.fieldPlace(o, r.offset)
	case Coordinate:
		return k.declareTable(table{coordinates, int(o), r.offset[o], k.t})
	case *Noise:
		for axis := range k.mesh.Extents {
			if err := k.declareTable(table{siteNumbers, axis, r.offset[axis], k.t}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k *kernel) declareResult(l *Line) error {
	if l.Into != nil {
		f, err := k.destination(l.Into, k.lines)
		if err == nil {
			k.stores[l.Into] = k.fieldPlace(f, expr.Offset{})
		}
		return err
	}
	t := k.mesh.newTotals(l.Reduction, l.Value.Shape().Size())
	k.totals, k.bindings = append(k.totals, t), append(k.bindings, binding{totals: t})
	at := place{len(k.bindings) - 1, -1, simd.F64, t.shape.Components}
	if t.Axis >= 0 {
		at.column = k.column(column{axis: t.Axis})
	}
	k.sums[l.Reduction] = at
	for axis := range k.mesh.Extents {
		if k.mesh.padded(axis) {
			if err := k.declareTable(table{presence, axis, 0, k.t}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k *kernel) fieldPlace(f *Field, offset expr.Offset) place {
	buffer := slices.IndexFunc(k.bindings, func(b binding) bool { return b.field == f })
	if buffer < 0 {
		buffer, k.bindings = len(k.bindings), append(k.bindings, binding{field: f})
	}
	c := column{axis: -1, half: f.half(), offset: offset}
	if offset != (expr.Offset{}) {
		if c.halo = slices.IndexFunc(k.fillers, func(h filler) bool { return h.field == f }); c.halo < 0 {
			c.halo, k.fillers = len(k.fillers), append(k.fillers, k.mesh.newFiller(f))
			k.request.halos = append(k.request.halos, haloRequest{f.Format, f.Boundaries})
		}
	}
	return place{buffer, k.column(c), f.Type, f.Components}
}

func (k *kernel) declareTable(key table) error {
	if _, ok := k.tables[key]; ok {
		return nil
	}
	parts, err := k.mesh.table(key)
	k.bindings = append(k.bindings, binding{table: parts})
	k.tables[key] = place{len(k.bindings) - 1, k.column(column{axis: key.axis}), key.t, 1}
	return err
}

func (k *kernel) column(c column) int {
	i := slices.Index(k.request.columns, c)
	if i < 0 {
		i, k.request.columns = len(k.request.columns), append(k.request.columns, c)
	}
	return i
}

// footprint returns the bytes in the fields that the pass touches.
func (k *kernel) footprint() int {
	total := 0
	for _, b := range k.bindings {
		if b.field != nil {
			total += k.mesh.Volume() / b.field.Sites.step() * b.field.Components * b.field.Type.Size()
		}
	}
	return total
}

// mostCopies bounds the turns of the kernel's rolled lines.
func (k *kernel) mostCopies() int {
	copies := 1
	for f := range k.stores {
		copies = max(copies, f.Copies)
	}
	return copies
}
