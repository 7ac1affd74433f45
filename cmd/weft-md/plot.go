package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/md/figure"
)

// namedTypes is the most types that get curves of their own.
const namedTypes = 3

// plot returns the function that writes the run's picture. It is collective.
func (r *run) plot() (func(io.Writer) error, error) {
	sim, stats, f := r.sim, &r.notes.Analysis, r.flags
	atoms, rows := sim.Snapshot(), stats.History
	if last := r.row(); len(rows) == 0 || rows[len(rows)-1].Step < last.Step {
		rows = append(slices.Clip(rows), last)
	}
	types, _ := sim.Census()
	name := func(kind int) string { return typeName(atoms.Names, types[kind]) }
	curve := func(name string, y func(*row) float64) figure.Curve {
		c := figure.Curve{Name: name}
		for _, row := range rows {
			c.X, c.Y = append(c.X, row.Time), append(c.Y, y(&row))
		}
		return c
	}
	u := unitNames[r.config.Units]
	overTime := func(title, unit string, curves ...figure.Curve) figure.Panel {
		return figure.Panel{Title: title, XLabel: "time" + u.time, YLabel: unit, Curves: curves}
	}
	picture := &figure.Figure{Title: fmt.Sprintf("%s, %v, step %d", plural(sim.Particles().Len(), "atom"), r.config.Ensemble(), atoms.Step),
		Atoms: figure.Sample(atoms), Diameter: make([]float64, atoms.Types), Panels: []figure.Panel{
			overTime("Temperature", "T"+u.temperature, curve("", func(t *row) float64 { return t.Temperature })),
			overTime("Energy per atom", "E"+u.energy, curve("potential", func(t *row) float64 { return t.Potential }), curve("total", func(t *row) float64 { return t.Total })),
			overTime("Pressure", "P"+u.pressure, curve("", func(t *row) float64 { return t.Pressure }))}}
	for _, p := range sim.Coefficients() {
		if p.I == p.J {
			picture.Diameter[p.I-1] = p.Size()
		}
	}
	if f.ensemble == md.NPT {
		picture.Panels = append(picture.Panels, overTime("Density", "atoms per volume", curve("", func(t *row) float64 { return t.Density })))
	}

	g := stats.RDF
	if g == nil || g.Pairs == nil { // the last positions must do
		g = newRDF(f, sim)
		if err := g.Sample(sim); err != nil {
			return nil, err
		}
	}
	pairs := figure.Panel{Title: "Radial distribution", XLabel: "r" + u.length, YLabel: "g(r)"}
	for i := 0; i < len(types) && len(types) > 1 && len(types) <= namedTypes; i++ {
		for j := i; j < len(types); j++ {
			pairs.Curves = append(pairs.Curves, figure.Curve{Name: name(i) + "-" + name(j), X: g.Distances(), Y: g.Partial(i, j)})
		}
	}
	if pairs.Curves == nil {
		pairs.Curves = []figure.Curve{{X: g.Distances(), Y: g.Total()}}
	}
	picture.Panels = append(picture.Panels, pairs)

	byType := func(panel figure.Panel, curve func(kind int) figure.Curve) {
		for kind := range types {
			c := curve(kind)
			if len(types) > 1 && len(types) <= 2*namedTypes {
				c.Name = "type " + name(kind)
			}
			panel.Curves = append(panel.Curves, c)
		}
		picture.Panels = append(picture.Panels, panel)
	}
	if f.msd {
		byType(overTime("Mean squared displacement", "MSD"+u.area), func(kind int) figure.Curve { return curve("", func(t *row) float64 { return t.MSD[kind] }) })
	}
	if p := stats.Profile; p != nil && p.Samples > 0 {
		axis := string("xyz"[sim.Box().Dimensions()-1])
		byType(figure.Panel{Title: "Density profile", XLabel: axis + u.length, YLabel: "atoms per volume"},
			func(kind int) figure.Curve { return figure.Curve{X: p.Positions(), Y: p.Density(kind)} })
	}
	return func(w io.Writer) error {
		if w == nil {
			return nil
		}
		return figure.Write(w, picture)
	}, nil
}

func typeName(names []string, atomType int) string {
	if names == nil {
		return fmt.Sprint(atomType)
	}
	return names[atomType-1]
}

var unitNames = map[md.Units]struct{ time, length, area, energy, temperature, pressure string }{
	md.Real:  {" (fs)", " (Å)", " (Å²)", " (kcal/mol)", " (K)", " (atm)"},
	md.Metal: {" (ps)", " (Å)", " (Å²)", " (eV)", " (K)", " (bar)"},
}
