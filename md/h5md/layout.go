package h5md

import (
	"cmp"
	"math"
	"os"

	"github.com/weft-hpc/weft/internal/hdf5"
)

const (
	formatVersion = 1
	particles     = "/particles/trajectory"
	pageSize      = 4096
)

// builder lays out a new file. After a failure its methods do nothing.
type builder struct {
	file *hdf5.File
	err  error
}

// named is a series and what it is called.
type named struct {
	name, unit string
	set        *hdf5.Dataset
}

// layOut builds everything in t's file that is not a row.
func (t *trajectory) layOut(h *Header) error {
	b := &builder{file: t.file}
	u := &unitSystems[h.Units]

	// The headers of a table's datasets are made back to back within one page.
	// libhdf5 then merges their updates into one write, which a kill cannot
	// split, so the datasets never differ in length.
	f, atoms := &t.frame, perAtom(h.atoms(), cmp.Or(h.Piece, math.MaxInt))
	t.frames = table{file: t.file, block: atoms.rows}
	step := addSeries(b, &t.frames, perFrame, single(&f.Step))
	time := addSeries(b, &t.frames, perFrame, single(&f.Time))
	elements := []named{
		{"box/edges", lengthUnit, addSeries(b, &t.frames, perFrame, single(&f.Edges))},
		{"box/offset", lengthUnit, addSeries(b, &t.frames, perFrame, single(&f.Lo))},
	}
	vectors := func(name, unit string, row [][3]float64, scale float64) {
		var set *hdf5.Dataset
		switch {
		case h.Single:
			set = addSeries(b, &t.frames, atoms, narrowed(row, scale))
		case scale != 1:
			set = addSeries(b, &t.frames, atoms, scaled(row, scale))
		default:
			set = addSeries(b, &t.frames, atoms, verbatim(row))
		}
		elements = append(elements, named{name, unit, set})
	}
	if h.Force {
		vectors("force", u.force, f.Force, u.forceScale)
	}
	if h.Velocity {
		vectors("velocity", u.velocity, f.Velocity, 1)
	}
	if h.Position {
		elements = append(elements, named{"image", "", addSeries(b, &t.frames, atoms, verbatim(f.Image))})
		vectors("position", lengthUnit, f.Position, 1)
	}

	b.try(func() error { return t.file.Align(pageSize) })
	r := &t.row
	t.thermo = table{file: t.file, block: perFrame.rows}
	thermo := []named{
		{"step", "", addSeries(b, &t.thermo, perFrame, single(&r.Step))},
		{"time", u.time, addSeries(b, &t.thermo, perFrame, single(&r.Time))},
		{"temperature", u.temperature, addSeries(b, &t.thermo, perFrame, single(&r.Temperature))},
		{"potential", u.energy, addSeries(b, &t.thermo, perFrame, single(&r.Potential))},
		{"kinetic", u.energy, addSeries(b, &t.thermo, perFrame, single(&r.Kinetic))},
		{"total", u.energy, addSeries(b, &t.thermo, perFrame, single(&r.Total))},
		{"pressure", u.pressure, addSeries(b, &t.thermo, perFrame, single(&r.Pressure))},
	}

	b.provenance(h)
	b.parameters(h.Parameters)
	b.groups("/particles", particles, particles+"/box", "/thermo")
	b.ints(particles+"/box", "dimension", 3)
	b.strings(particles+"/box", "boundary", "periodic", "periodic", "periodic")
	for _, e := range elements {
		group := particles + "/" + e.name
		b.groups(group)
		b.link(step, group+"/step", "")
		b.link(time, group+"/time", "")
		b.link(e.set, group+"/value", e.unit)
	}
	b.strings(particles+"/box/edges/time", "unit", u.time)
	for _, e := range thermo {
		b.link(e.set, "/thermo/"+e.name, e.unit)
	}
	b.atoms(h)
	for _, c := range append(t.thermo.columns, t.frames.columns...) {
		b.try(c.start)
	}
	b.try(t.file.Flush)
	return b.err
}

func (b *builder) provenance(h *Header) {
	b.ints("/", "weft_format", formatVersion)
	b.strings("/", "weft_units", unitSystems[h.Units].name)
	b.strings("/", "weft_units_note", unitSystems[h.Units].note)
	b.groups("/h5md", "/h5md/author", "/h5md/creator", "/h5md/modules", "/h5md/modules/units")
	b.ints("/h5md", "version", 1, 1)
	b.strings("/h5md/author", "name", cmp.Or(os.Getenv("USER"), "unknown"))
	b.strings("/h5md/creator", "name", "Weft")
	b.strings("/h5md/creator", "version", h.Version)
	b.ints("/h5md/modules/units", "version", 1, 0)
	b.strings("/h5md/modules/units", "system", "SI")
}

func (b *builder) parameters(list []Parameter) {
	var names []string
	values := make(map[string][]string)
	for _, p := range list {
		if values[p.Name] == nil {
			names = append(names, p.Name)
		}
		values[p.Name] = append(values[p.Name], p.Value)
	}
	b.groups("/parameters", "/parameters/weft")
	for _, name := range names {
		b.strings("/parameters/weft", name, values[name]...)
	}
}

func (b *builder) atoms(h *Header) {
	n, massUnit := h.atoms(), unitSystems[h.Units].mass
	ids, kinds := addConstant[int64](b, "id", "", n), addConstant[int32](b, "species", "", n)
	addMass := addConstant[float64]
	if h.Single {
		addMass = addConstant[float32]
	}
	masses, mass := addMass(b, "mass", massUnit, n), make([]float64, h.piece(maxPieceAtoms))
	b.try(func() error {
		return h.eachPiece(func(first int, id []int64, species []int32) error {
			for i, s := range species {
				mass[i] = h.mass(s)
			}
			b.try(func() error { return hdf5.Write(ids, first, id) })
			b.try(func() error { return hdf5.Write(kinds, first, species) })
			b.try(func() error { return hdf5.Write(masses, first, mass[:len(id)]) })
			return b.err
		})
	})
}

func addSeries[T hdf5.Element](b *builder, t *table, c chunking, src source[T]) *hdf5.Dataset {
	if b.err != nil {
		return nil
	}
	s, err := newSeries(b.file, c, src)
	if err != nil {
		b.err = err
		return nil
	}
	t.columns = append(t.columns, s)
	return s.set
}

// addConstant makes a dataset of one value for each atom.
func addConstant[T hdf5.Element](b *builder, name, unit string, atoms int) *hdf5.Dataset {
	if b.err != nil {
		return nil
	}
	var set *hdf5.Dataset
	typ, _ := hdf5.TypeOf[T]()
	set, b.err = b.file.NewDataset(typ, []int{atoms})
	b.link(set, particles+"/"+name, unit)
	return set
}

func (b *builder) try(step func() error) {
	if b.err == nil {
		b.err = step()
	}
}

func (b *builder) groups(paths ...string) {
	for _, path := range paths {
		b.try(func() error { return b.file.NewGroup(path) })
	}
}

func (b *builder) link(set *hdf5.Dataset, path, unit string) {
	b.try(func() error { return b.file.Link(set, path) })
	if unit != "" {
		b.strings(path, "unit", unit)
	}
}

func (b *builder) ints(path, name string, values ...int32) {
	b.try(func() error { return b.file.SetInts(path, name, values...) })
}

func (b *builder) strings(path, name string, values ...string) {
	b.try(func() error { return b.file.SetStrings(path, name, values...) })
}
