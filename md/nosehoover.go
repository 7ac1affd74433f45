package md

import (
	"math"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// chain is a Nosé-Hoover chain: each link thermostats the one before.
type chain struct{ Position, Velocity [3]float64 }

// bath is what a chain holds at a temperature, and how quickly.
type bath struct{ freedom, kT, damping float64 }

// mass returns that of a link.
func (b bath) mass(link int) float64 { return b.load(link) * b.damping * b.damping }

// load returns twice the mean kinetic energy of what a link thermostats.
func (b bath) load(link int) float64 {
	if link == 0 {
		return b.freedom * b.kT
	}
	return b.kT
}

// advance moves the chain on by a time, given twice the kinetic energy of what it
// thermostats. It returns the factor for those velocities.
func (c *chain) advance(b bath, twiceKinetic, time float64) float64 {
	v := &c.Velocity
	push := func(link int) {
		drive, drag := twiceKinetic, 1.0
		if link > 0 {
			drive = b.mass(link-1) * v[link-1] * v[link-1]
		}
		if link+1 < len(v) {
			drag = math.Exp(-time / 4 * v[link+1])
		}
		v[link] = (v[link]*drag + time/2*(drive-b.load(link))/b.mass(link)) * drag
	}
	for link := len(v) - 1; link >= 0; link-- {
		push(link)
	}
	factor := math.Exp(-time * v[0])
	twiceKinetic *= factor * factor
	for link := range v {
		c.Position[link] += time * v[link]
		push(link)
	}
	return factor
}

func (c *chain) energy(b bath) (energy float64) {
	for link, v := range c.Velocity {
		energy += b.mass(link)*v*v/2 + b.load(link)*c.Position[link]
	}
	return energy
}

// extended is the variables that Nosé-Hoover dynamics has besides the atoms.
type extended struct {
	Atoms, Piston chain
	// Strain is the rate at which the logarithm of the box's length grows.
	Strain float64
	// TwiceKinetic is carried through the scalings, since a new sum would round otherwise.
	TwiceKinetic float64
}

// noseHoover is the measure-preserving splitting of Tuckerman, Alejandre,
// López-Rendón, Jochim and Martyna (2006). Without a barostat the strain stays zero.
type noseHoover struct {
	*Simulation
	// move opens a step, push gives its second kick, and finish ends a run.
	move, push, finish *lattice.Statement
	// The thermostat's factors at the end of one step and the start of the next are
	// applied together. drag and stride are the barostat's.
	before, after, drag, stride expr.Param
	squares                     float64
}

func newNoseHoover(s *Simulation) *noseHoover {
	m := &noseHoover{Simulation: s, before: expr.Param{Value: 1}}
	times := func(factor *expr.Param) []lattice.Line {
		return []lattice.Line{lattice.Assign(s.velocity, expr.Mul(factor, s.velocity))}
	}
	kick := s.kick(s.config.TimeStep / 2)
	if s.config.Barostat != nil {
		kick = append(append(times(&m.drag), kick...), times(&m.drag)...)
	}
	drift := append([]lattice.Line{s.particles.Move(expr.Mul(&m.stride, s.velocity))}, reflect(s.particles, s.velocity)...)
	m.move = s.prepare(times(&m.before), times(&m.after), kick, drift)
	m.push = s.prepare(s.complete, kick, []lattice.Line{lattice.SumInto(&m.squares, expr.Mul(s.symbols.Mass, expr.Dot(s.velocity, s.velocity)))})
	m.finish = s.prepare(times(&m.before), s.measure)
	return m
}

func (s *Simulation) atomBath() bath {
	return bath{s.freedom(), s.target(s.step), s.config.Thermostat.Damping}
}

func (s *Simulation) pistonBath() bath { return bath{1, s.target(s.step), s.config.Barostat.Damping} }

func (s *Simulation) pistonMass() float64 {
	return (s.freedom() + float64(s.atoms.Box.Dimensions())) * s.pistonBath().mass(0)
}

// work returns PV at the barostat's pressure.
func (s *Simulation) work() float64 {
	return s.config.Barostat.Pressure / unitSystems[s.config.Units].pressure * s.box().Volume()
}

// reservoir returns what the total energy lacks of the conserved quantity.
func (s *Simulation) reservoir() (energy float64) {
	if t := s.config.Thermostat; t != nil && t.Kind == NoseHoover {
		energy = s.extended.Atoms.energy(s.atomBath())
	}
	if x := &s.extended; s.config.Barostat != nil {
		energy += x.Piston.energy(s.pistonBath()) + s.pistonMass()*x.Strain*x.Strain/2 + s.work()
	}
	return energy
}

// thermostat advances the chains by half a step, and returns the factor for the
// atoms' velocities.
func (m *noseHoover) thermostat() float64 {
	x, half := &m.extended, m.config.TimeStep/2
	if m.config.Barostat != nil {
		x.Strain *= x.Piston.advance(m.pistonBath(), m.pistonMass()*x.Strain*x.Strain, half)
	}
	factor := x.Atoms.advance(m.atomBath(), x.TwiceKinetic, half)
	x.TwiceKinetic *= factor * factor
	return factor
}

// press advances the strain by half a step.
func (m *noseHoover) press() {
	if m.config.Barostat == nil {
		return
	}
	x, d, half := &m.extended, float64(m.atoms.Box.Dimensions()), m.config.TimeStep/2
	gain := 1 + d/m.freedom()
	x.Strain += half * (gain*x.TwiceKinetic + m.sums.Virial + m.tail.virial/m.box().Volume() - d*m.work()) / m.pistonMass()
	m.drag.Value = math.Exp(-half / 2 * gain * x.Strain)
}

func (m *noseHoover) open(int64, bool) {
	m.after.Value = m.thermostat()
	m.press()
	// Positions are in units of the scale, so the barostat moves none.
	growth := math.Exp(m.config.TimeStep / 2 * m.extended.Strain)
	m.stride.Value = m.config.TimeStep / (m.scale.Value * growth)
	m.move.Run()
	m.scale.Value *= growth * growth
}

func (m *noseHoover) close(last bool) (err error) {
	switch {
	case last:
		m.sums, err = m.stencil.Measure(m.force)
	case m.config.Barostat != nil:
		m.sums.Virial, err = m.stencil.Virial(m.force)
	default:
		err = m.stencil.Forces(m.force)
	}
	if err != nil {
		return err
	}
	m.push.Run()
	m.extended.TwiceKinetic = unitSystems[m.config.Units].energy * m.squares
	if !finite(m.squares) {
		return m.worstAtom()
	}
	m.press()
	if m.before.Value = m.thermostat(); last {
		m.finish.Run()
		m.before.Value = 1
	}
	return nil
}
