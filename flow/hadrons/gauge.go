package hadrons

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
	"github.com/weft-hpc/weft/qcd/nersc"
)

// Gauge is the object that has a gauge field in Field.
type Gauge struct {
	stored
	Precision lattice.Precision
}

// planGauge makes a gauge field, which fill gets as the unit field. While it runs,
// fill may take so many more fields of that size.
func planGauge(p *flow.Plan, precision lattice.Precision, copies int, fill func(u *lattice.Field, r *flow.Run) error) (flow.Task, error) {
	g, err := spacetime(p)
	if err != nil {
		return nil, err
	}
	out, bytes := &Gauge{Precision: precision}, g.FieldBytes(expr.LorentzColourMatrix, precision, lattice.Both)
	flow.Make(p, "", out, bytes)
	p.Scratch(copies * bytes)
	return func(_ context.Context, r *flow.Run) (err error) {
		if out.Field, err = qcd.NewGauge(g, precision); err != nil {
			return err
		}
		return fill(out.Field, r)
	}, nil
}

// needGauge returns a gauge field that has at least the given precision.
func needGauge(p *flow.Plan, option, name string, precision lattice.Precision) (*Gauge, error) {
	u, err := input[*Gauge](p, option, name)
	if err == nil && precision == lattice.Double && u.Precision != lattice.Double {
		return nil, fmt.Errorf("option %s: %q is in single precision, and this module needs double", option, name)
	}
	return u, err
}

// UnitGauge is MGauge::Unit.
type UnitGauge struct{}

// Plan implements [flow.Module].
func (*UnitGauge) Plan(p *flow.Plan) (flow.Task, error) {
	return planGauge(p, lattice.Double, 0, func(*lattice.Field, *flow.Run) error { return nil })
}

// RandomGauge is MGauge::Random. Its links are drawn from the Haar measure.
type RandomGauge struct{}

// Plan implements [flow.Module].
func (*RandomGauge) Plan(p *flow.Plan) (flow.Task, error) {
	return planGauge(p, lattice.Double, 0, func(u *lattice.Field, r *flow.Run) error {
		qcd.Randomize(u, u.Grid().NewRandom(r.Seed()))
		return nil
	})
}

// LoadNersc is MIO::LoadNersc. It reads File, a dot and the trajectory's number.
type LoadNersc struct {
	File string `xml:"file"`
}

// Plan implements [flow.Module].
func (m *LoadNersc) Plan(p *flow.Plan) (flow.Task, error) {
	if m.File == "" {
		return nil, errors.New("option file is empty: give the files' name without the trajectory's number")
	}
	g, err := spacetime(p)
	if err != nil {
		return nil, err
	}
	file := p.Reads(func(trajectory int) string { return fmt.Sprint(m.File, ".", trajectory) },
		func(path string) error { return nersc.Check(path, g.Extents()) })
	return planGauge(p, lattice.Double, 1, func(u *lattice.Field, r *flow.Run) error {
		header, err := nersc.Read(r.Path(file), u)
		if err == nil {
			r.Note("plaquette %.10g", header.Plaquette)
		}
		return err
	})
}

// StoutSmearing is MGauge::StoutSmearing.
type StoutSmearing struct {
	Gauge string `xml:"gauge"`
	Steps int    `xml:"steps"`
	// OrthogDim must be empty or -1: all four directions are smeared.
	OrthogDim string  `xml:"orthogDim"`
	Rho       float64 `xml:"rho"`
}

// Plan implements [flow.Module].
func (m *StoutSmearing) Plan(p *flow.Plan) (flow.Task, error) {
	if m.OrthogDim != "" && m.OrthogDim != "-1" {
		return nil, fmt.Errorf("option orthogDim is %q: Weft smears all four directions, so it must be empty or -1", m.OrthogDim)
	}
	in, err := needGauge(p, "gauge", m.Gauge, lattice.Double)
	if err := cmp.Or(atLeast("steps", m.Steps, 0), err); err != nil {
		return nil, err
	}
	return planGauge(p, lattice.Double, 1, func(u *lattice.Field, _ *flow.Run) error {
		u.Set(in.Field)
		return qcd.Stout(u, m.Rho, m.Steps)
	})
}

// GaugeSinglePrecisionCast is the module of that name in MUtilities.
type GaugeSinglePrecisionCast struct {
	Field string `xml:"field"`
}

// Plan implements [flow.Module].
func (m *GaugeSinglePrecisionCast) Plan(p *flow.Plan) (flow.Task, error) {
	in, err := needGauge(p, "field", m.Field, lattice.Single)
	if err != nil {
		return nil, err
	}
	return planGauge(p, lattice.Single, 0, func(u *lattice.Field, _ *flow.Run) error {
		u.Set(in.Field)
		return nil
	})
}
