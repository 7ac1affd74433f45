package xyz

import (
	"cmp"
	"math"
	"slices"
)

const (
	// aseSpeed is ASE's unit of velocity, the root of an electronvolt per dalton, in
	// Å/ps, from the constants of CODATA 2014.
	aseSpeed = 98.22694788464063
	// quipMass is a dalton in the unit of libAtoms, eV fs²/Å².
	quipMass = 1e6 / (aseSpeed * aseSpeed)
)

// impliedMass returns the mass that ASE assumes when it writes momenta and no masses.
func (p *parser) impliedMass(k kind) float64 {
	if p.layout.momentum == nil || p.layout.mass != nil {
		return 0
	}
	e, known := findElement(k.species)
	if !known {
		p.FailAt(k.line, "the file has momenta, but the mass of %.40q is unknown; add the column masses:R:1", k.species)
	}
	return e.mass
}

// convertUnits turns what only ASE or libAtoms writes into LAMMPS' units.
func (p *parser) convertUnits() {
	s := &p.frame
	switch {
	case p.layout.momentum != nil:
		s.Units = cmp.Or(s.Units, "metal")
		// ASE's unit of time is the one that makes its other units reduced ones.
		speed, known := map[string]float64{"metal": aseSpeed, "real": aseSpeed / 1000, "lj": 1}[s.Units]
		if !known {
			p.FailAt(p.headerLine, "momenta cannot be turned into %s units; give velo in their place", s.Units)
		}
		p.scaleVelocities(func(atomType int32) float64 { return speed / s.Mass[atomType-1] })
	case s.Units == "" && p.hasQUIPMasses():
		s.Units, s.Time = "metal", s.Time/1000
		for t := range s.Mass {
			s.Mass[t] /= quipMass
		}
		p.scaleVelocities(func(int32) float64 { return 1000 })
	}
}

// hasQUIPMasses reports whether each mass is that of its element, in the unit of libAtoms.
func (p *parser) hasQUIPMasses() bool {
	return !slices.ContainsFunc(p.kinds, func(k kind) bool {
		e, known := findElement(k.species)
		return !known || math.Abs(k.mass/(quipMass*e.mass)-1) > 2e-3
	})
}

func (p *parser) scaleVelocities(factor func(atomType int32) float64) {
	s := &p.frame
	for i, v := range s.Velocity {
		f := factor(s.Type[i])
		s.Velocity[i] = [3]float64{f * v[0], f * v[1], f * v[2]}
	}
}
