package md

import (
	"math"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// integrator is a splitting of the equations of motion. A step is open, the pairs'
// forces, and close. Whether a step is the last of a run changes no bit of the motion.
type integrator interface {
	// open moves the atoms, for the step of that number.
	open(step int64, first bool)
	// close finds the forces at the new positions. If last, it leaves whole
	// velocities and all that Thermo needs.
	close(last bool) error
}

// verlet is the velocity Verlet method. With friction and noise between the halves
// of its drift it is Leimkuhler and Matthews' BAOAB.
type verlet struct {
	*Simulation
	// A run is begin, then turn for each further step, and finish. So only the last
	// step passes twice over the atoms.
	begin, turn, finish *lattice.Statement
	random              *lattice.ParticleRandom
	heat                *expr.Param // kT
}

// kick returns the line that adds to the velocities what the force gives in a time.
func (s *system) kick(time float64) []lattice.Line {
	perForce := expr.Div(expr.NewParam(time/unitSystems[s.config.Units].energy), s.symbols.Mass)
	return []lattice.Line{lattice.Assign(s.velocity, expr.Add(s.velocity, expr.Mul(perForce, s.force)))}
}

func newVerlet(s *Simulation) (*verlet, error) {
	m := &verlet{Simulation: s}
	p, v, dt := s.particles, s.velocity, s.config.TimeStep
	kick, drift := s.kick(dt/2), []lattice.Line{p.Move(expr.Mul(expr.NewParam(dt), v))}
	if t := s.config.Thermostat; t != nil {
		random, gaussian, err := s.random(t.Seed)
		if err != nil {
			return nil, err
		}
		m.random, m.heat = random, expr.NewParam(0)
		half, rate := p.Move(expr.Scale(dt/2, v)), dt/t.Damping
		spread := expr.Sqrt(expr.Div(expr.Scale(-math.Expm1(-2*rate)/unitSystems[s.config.Units].energy, m.heat), s.symbols.Mass))
		drift = []lattice.Line{half, lattice.Assign(v, expr.Add(expr.Scale(math.Exp(-rate), v), expr.Mul(spread, gaussian))), half}
	}
	drift = append(drift, reflect(p, v)...)
	m.begin, m.turn, m.finish = s.prepare(kick, drift), s.prepare(s.complete, kick, kick, drift), s.prepare(s.complete, kick, s.measure)
	return m, nil
}

func (m *verlet) open(step int64, first bool) {
	if m.random != nil {
		m.random.SetDraw(uint64(step))
		m.heat.Value = m.target(step)
	}
	if first {
		m.begin.Run()
	} else {
		m.turn.Run()
	}
}

func (m *verlet) close(last bool) (err error) {
	if !last {
		return m.stencil.Forces(m.force)
	}
	if m.sums, err = m.stencil.Measure(m.force); err == nil {
		m.finish.Run()
	}
	return err
}
