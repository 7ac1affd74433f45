package h5md

import (
	"cmp"
	"math"
)

// Where things lie in the file.
const (
	particles       = "/particles/trajectory"
	thermoGroup     = "/thermo"
	analysisGroup   = "/analysis"
	parametersGroup = "/parameters/weft"
	typesGroup      = "/parameters/types"
)

// thermoRow is a step, a time and the values of all columns.
type thermoRow struct {
	step   int64
	time   float64
	values []float64
}

// planFrames lists the series that grow with each frame, and ties them to
// t.frame. Step and time come first.
func (t *trajectory) planFrames(h *Header) []column {
	f, u, each := &t.frame, &unitSystems[h.Units], whole()
	const box = particles + "/box"
	edges := newSeries(box+"/edges/value", lengthUnit, each, single(&f.Edges))
	if h.Tilted {
		edges = newSeries(box+"/edges/value", lengthUnit, whole(3), func(rows [][3]float64, _ int) [][3]float64 {
			rows[0] = [3]float64{f.Edges[0], 0, 0}
			rows[1] = [3]float64{f.Tilt[0], f.Edges[1], 0}
			rows[2] = [3]float64{f.Tilt[1], f.Tilt[2], f.Edges[2]}
			return rows
		})
	}
	columns := []column{
		newSeries(box+"/edges/step", "", each, single(&f.Step)),
		newSeries(box+"/edges/time", u.time, each, single(&f.Time)),
		edges,
		newSeries(box+"/offset/value", lengthUnit, each, single(&f.Lo)),
	}
	atoms := perAtom(h.atoms(), cmp.Or(h.Piece, math.MaxInt))
	vectors := func(name, unit string, row [][3]float64, scale float64) {
		switch path := particles + "/" + name + "/value"; {
		case h.Single:
			columns = append(columns, newSeries(path, unit, atoms, narrowed(row, scale)))
		case scale != 1:
			columns = append(columns, newSeries(path, unit, atoms, scaled(row, scale)))
		default:
			columns = append(columns, newSeries(path, unit, atoms, verbatim(row)))
		}
	}
	if h.Force {
		vectors("force", u.force, f.Force, u.forceScale)
	}
	if h.Velocity {
		vectors("velocity", u.velocity, f.Velocity, 1)
	}
	if h.Position {
		columns = append(columns, newSeries(particles+"/image/value", "", atoms, verbatim(f.Image)))
		vectors("position", lengthUnit, f.Position, 1)
	}
	return columns
}

// planThermo is like planFrames for t.row, whose values it allocates.
func (t *trajectory) planThermo(h *Header) []column {
	r := &t.row
	r.values = make([]float64, h.rowWidth())
	columns := []column{
		newSeries(thermoGroup+"/step", "", whole(), single(&r.step)),
		newSeries(thermoGroup+"/time", unitSystems[h.Units].time, whole(), single(&r.time)),
	}
	rest := r.values
	for _, c := range h.Columns {
		columns = append(columns, newSeries(thermoGroup+"/"+c.Name, h.unit(c.Quantity), whole(c.Shape...), verbatim(rest)))
		rest = rest[c.size():]
	}
	return columns
}
