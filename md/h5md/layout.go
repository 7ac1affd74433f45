package h5md

import (
	"cmp"
	"math"
	"os"
	"path"
	"slices"

	"github.com/weft-hpc/weft/internal/hdf5"
)

const (
	// A kill cannot split a write that lies within one page.
	pageSize = 4096
	// headerSize bounds the bytes that libhdf5 gives a dataset's header.
	headerSize = 272
)

// builder lays out a new file. After a failure its methods do nothing.
type builder struct {
	file *hdf5.File
	made []string // groups
	err  error
}

// layOut builds everything in t's file that is not a row.
func (t *trajectory) layOut(h *Header) error {
	b := &builder{file: t.file}
	b.table(&t.frames)
	b.try(func() error { return t.file.Align(pageSize) })
	b.table(&t.thermo)

	b.label(h)
	b.provenance(h)
	b.parameters(h.Parameters)
	b.types(h)
	columns := slices.Concat(t.thermo.columns, t.frames.columns)
	for _, c := range columns {
		d := c.describe()
		b.link(d.set, d.path, d.unit)
	}
	// All elements share the box's step and time, which the first three columns are.
	for _, c := range t.frames.columns[3:] {
		group := path.Dir(c.describe().path)
		b.link(t.frames.columns[0].describe().set, group+"/step", "")
		b.link(t.frames.columns[1].describe().set, group+"/time", "")
	}
	b.ints(particles+"/box", "dimension", 3)
	b.strings(particles+"/box", "boundary", h.boundary()...)
	b.atoms(h)
	for _, r := range h.Results {
		t.results[r.Name] = b.result(r, h.unit(r.Quantity))
	}
	for _, c := range columns {
		b.try(c.start)
	}
	b.try(t.file.Flush)
	return b.err
}

// table makes the headers of a table's datasets back to back, and none across
// two pages. libhdf5 merges the updates of those in a page into one write, so
// their datasets never differ in length.
func (b *builder) table(t *table) {
	t.file = b.file
	for _, c := range t.columns {
		b.try(func() error { return b.file.Fit(headerSize, pageSize) })
		b.try(func() error { return c.create(b.file) })
	}
	t.setBlock()
}

// result makes a dataset of NaN. It lies within one page, or else starts at one,
// so that a kill splits no number.
func (b *builder) result(r Series, unit string) *hdf5.Dataset {
	set := b.fixed(analysisGroup+"/"+r.Name, unit, hdf5.Float64, r.Shape)
	b.try(func() error { return b.file.Fit(8*r.size(), pageSize) })
	b.try(func() error { return hdf5.WriteAll(set, slices.Repeat([]float64{math.NaN()}, r.size())) })
	return set
}

// types records what holds for each type, even one that no atom has.
func (b *builder) types(h *Header) {
	if len(h.Names) > 0 {
		b.groups(typesGroup)
		b.strings(typesGroup, "names", h.Names...)
	}
	if len(h.Mass) > 0 {
		set := b.fixed(typesGroup+"/mass", unitSystems[h.Units].mass, hdf5.Float64, []int{len(h.Mass)})
		b.try(func() error { return hdf5.WriteAll(set, h.Mass) })
	}
}

func (b *builder) provenance(h *Header) {
	b.groups("/h5md/author", "/h5md/creator", "/h5md/modules/units")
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
	b.groups(parametersGroup)
	for _, name := range names {
		b.strings(parametersGroup, name, values[name]...)
	}
}

func (b *builder) atoms(h *Header) {
	shape, massType := []int{h.atoms()}, hdf5.Float64
	if h.Single {
		massType = hdf5.Float32
	}
	ids := b.fixed(particles+"/id", "", hdf5.Int64, shape)
	kinds := b.fixed(particles+"/species", "", hdf5.Int32, shape)
	masses := b.fixed(particles+"/mass", unitSystems[h.Units].mass, massType, shape)
	mass := make([]float64, h.piece(maxPieceAtoms))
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

// fixed makes a dataset that does not grow.
func (b *builder) fixed(name, unit string, typ hdf5.Type, shape []int) (set *hdf5.Dataset) {
	b.try(func() (err error) {
		set, err = b.file.NewDataset(typ, shape)
		return err
	})
	b.link(set, name, unit)
	return set
}

func (b *builder) try(step func() error) {
	if b.err == nil {
		b.err = step()
	}
}

// groups makes those of the groups, and of their parents, that are missing.
func (b *builder) groups(names ...string) {
	for _, name := range names {
		if name == "/" || slices.Contains(b.made, name) {
			continue
		}
		b.groups(path.Dir(name))
		b.try(func() error { return b.file.NewGroup(name) })
		b.made = append(b.made, name)
	}
}

func (b *builder) link(set *hdf5.Dataset, name, unit string) {
	b.groups(path.Dir(name))
	b.try(func() error { return b.file.Link(set, name) })
	if unit != "" {
		b.strings(name, "unit", unit)
	}
}

func (b *builder) ints(path, name string, values ...int32) {
	b.try(func() error { return b.file.SetInts(path, name, values...) })
}

func (b *builder) strings(path, name string, values ...string) {
	b.try(func() error { return b.file.SetStrings(path, name, values...) })
}
