package hadrons

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
)

// Action is the object that has a Dirac operator. That keeps its own links, so the
// gauge field need not outlive it.
type Action struct {
	Dirac     *qcd.Dirac
	Precision lattice.Precision
	// parameters are those known when it was planned.
	parameters qcd.Action
}

// Free gives the operator's memory back.
func (a *Action) Free() {
	if a.Dirac != nil {
		a.Dirac.Free()
		a.Dirac = nil
	}
}

func planAction(p *flow.Plan, precision lattice.Precision, gauge string, phases Phases, twist Twist, action func(qcd.Boundary) qcd.Action) (flow.Task, error) {
	g, errGrid := spacetime(p)
	boundary, errBoundary := planBoundary(p, phases, twist)
	u, errGauge := needGauge(p, "gauge", gauge, precision)
	if err := cmp.Or(errBoundary, errGauge, errGrid); err != nil {
		return nil, err
	}
	out := &Action{Precision: precision, parameters: action(boundary())}
	bytes, err := qcd.DiracBytes(g, out.parameters, precision)
	if err != nil {
		return nil, err
	}
	flow.Make(p, "", out, bytes)
	return func(context.Context, *flow.Run) (err error) {
		out.Dirac, err = qcd.NewDirac(u.Field, action(boundary()), precision)
		return err
	}, nil
}

// Wilson is MAction::Wilson.
type Wilson struct {
	Gauge    string  `xml:"gauge"`
	Mass     float64 `xml:"mass"`
	Boundary Phases  `xml:"boundary"`
	Twist    Twist   `xml:"twist"`
}

func (m *Wilson) plan(p *flow.Plan, precision lattice.Precision) (flow.Task, error) {
	return planAction(p, precision, m.Gauge, m.Boundary, m.Twist, func(b qcd.Boundary) qcd.Action {
		return qcd.Wilson{Mass: m.Mass, Boundary: b}
	})
}

// WilsonClover is MAction::WilsonClover.
type WilsonClover struct {
	Gauge string  `xml:"gauge"`
	Mass  float64 `xml:"mass"`
	CswR  float64 `xml:"csw_r"`
	CswT  float64 `xml:"csw_t"`
	// CF acts only at an open boundary, so it changes nothing, as in Grid without one.
	CF         float64    `xml:"cF,omitempty"`
	Anisotropy Anisotropy `xml:"clover_anisotropy"`
	Boundary   Phases     `xml:"boundary"`
	Twist      Twist      `xml:"twist"`
}

// Anisotropy, if it is switched on, multiplies the hops in space by Nu/Xi0 and divides
// their csw by Xi0. TDirection must then be 3.
type Anisotropy struct {
	IsAnisotropic bool    `xml:"isAnisotropic,omitempty"`
	TDirection    int     `xml:"t_direction,omitempty"`
	Xi0           float64 `xml:"xi_0,omitempty"`
	Nu            float64 `xml:"nu,omitempty"`
}

func (m *WilsonClover) plan(p *flow.Plan, precision lattice.Precision) (flow.Task, error) {
	a := m.Anisotropy
	switch {
	case !a.IsAnisotropic:
		a.Xi0, a.Nu = 1, 1
	case a.TDirection != 3:
		return nil, fmt.Errorf("option t_direction is %d: in Weft time is direction 3", a.TDirection)
	case a.Xi0 == 0 || a.Nu/a.Xi0 == 0:
		return nil, fmt.Errorf("options xi_0 and nu are %g and %g: an anisotropic action needs both, and neither may be zero", a.Xi0, a.Nu)
	}
	return planAction(p, precision, m.Gauge, m.Boundary, m.Twist, func(b qcd.Boundary) qcd.Action {
		return qcd.Clover{Wilson: qcd.Wilson{Mass: m.Mass, Boundary: b, Anisotropy: a.Nu / a.Xi0}, Spatial: m.CswR / a.Xi0, Temporal: m.CswT}
	})
}

// DWF is MAction::DWF, Shamir's domain wall.
type DWF struct {
	Gauge    string  `xml:"gauge"`
	Ls       int     `xml:"Ls"`
	Mass     float64 `xml:"mass"`
	M5       float64 `xml:"M5"`
	Boundary Phases  `xml:"boundary"`
	Twist    Twist   `xml:"twist"`
}

func (m *DWF) plan(p *flow.Plan, precision lattice.Precision, b, c float64) (flow.Task, error) {
	if b == 0 && c == 0 { // which package qcd would take for Shamir's
		return nil, errors.New("options b and c are both zero, which leaves no hopping term")
	}
	return planAction(p, precision, m.Gauge, m.Boundary, m.Twist, func(boundary qcd.Boundary) qcd.Action {
		return qcd.DomainWall{Mass: m.Mass, M5: m.M5, Ls: m.Ls, B: b, C: c, Boundary: boundary}
	})
}

// MobiusDWF is MAction::MobiusDWF.
type MobiusDWF struct {
	DWF
	B float64 `xml:"b"`
	C float64 `xml:"c"`
}

// ScaledDWF is MAction::ScaledDWF: Möbius' with b + c = Scale and b - c = 1.
type ScaledDWF struct {
	DWF
	Scale float64 `xml:"scale"`
}

func (m *ScaledDWF) plan(p *flow.Plan, precision lattice.Precision) (flow.Task, error) {
	return m.DWF.plan(p, precision, (m.Scale+1)/2, (m.Scale-1)/2)
}

// The twins in single precision, which are the inner actions of a
// [MixedPrecisionRBPrecCG]. They take a gauge field of either precision.
type (
	WilsonF       Wilson
	WilsonCloverF WilsonClover
	DWFF          DWF
	MobiusDWFF    MobiusDWF
	ScaledDWFF    ScaledDWF
)

// Plan implements [flow.Module].
func (m *Wilson) Plan(p *flow.Plan) (flow.Task, error) { return m.plan(p, lattice.Double) }

// Plan implements [flow.Module].
func (m *WilsonF) Plan(p *flow.Plan) (flow.Task, error) { return (*Wilson)(m).plan(p, lattice.Single) }

// Plan implements [flow.Module].
func (m *WilsonClover) Plan(p *flow.Plan) (flow.Task, error) { return m.plan(p, lattice.Double) }

// Plan implements [flow.Module].
func (m *WilsonCloverF) Plan(p *flow.Plan) (flow.Task, error) {
	return (*WilsonClover)(m).plan(p, lattice.Single)
}

// Plan implements [flow.Module].
func (m *DWF) Plan(p *flow.Plan) (flow.Task, error) { return m.plan(p, lattice.Double, 1, 0) }

// Plan implements [flow.Module].
func (m *DWFF) Plan(p *flow.Plan) (flow.Task, error) { return (*DWF)(m).plan(p, lattice.Single, 1, 0) }

// Plan implements [flow.Module].
func (m *MobiusDWF) Plan(p *flow.Plan) (flow.Task, error) { return m.plan(p, lattice.Double, m.B, m.C) }

// Plan implements [flow.Module].
func (m *MobiusDWFF) Plan(p *flow.Plan) (flow.Task, error) {
	return m.plan(p, lattice.Single, m.B, m.C)
}

// Plan implements [flow.Module].
func (m *ScaledDWF) Plan(p *flow.Plan) (flow.Task, error) { return m.plan(p, lattice.Double) }

// Plan implements [flow.Module].
func (m *ScaledDWFF) Plan(p *flow.Plan) (flow.Task, error) {
	return (*ScaledDWF)(m).plan(p, lattice.Single)
}
