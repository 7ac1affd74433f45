package md

import (
	"slices"

	"github.com/weft-hpc/weft/lattice"
)

// Thermo is the thermodynamic state at one step. Energies are per atom.
type Thermo struct {
	Step int64   `json:"step"`
	Time float64 `json:"time"`
	// Temperature counts 3N-3 degrees of freedom, and is 0 for one atom.
	Temperature float64 `json:"temperature"`
	Potential   float64 `json:"potential"`
	Kinetic     float64 `json:"kinetic"`
	Total       float64 `json:"total"`
	// Pressure includes the kinetic term.
	Pressure float64 `json:"pressure"`
}

// Thermo returns the present thermodynamic state. It costs nothing.
func (s *Simulation) Thermo() Thermo {
	u, n, volume := unitSystems[s.config.Units], float64(s.particles.Len()), s.particles.Box().Volume()
	tailEnergy, tailVirial := s.config.Potential.tail(n / volume)
	twiceKinetic := u.energy * s.mass * s.squares
	t := Thermo{Step: s.step, Time: float64(s.step) * s.config.TimeStep,
		Potential: s.sums.Energy/n + tailEnergy, Kinetic: twiceKinetic / (2 * n)}
	t.Total = t.Potential + t.Kinetic
	if n > 1 {
		t.Temperature = twiceKinetic / (freedom(s.particles.Len()) * u.boltzmann)
	}
	t.Pressure = u.pressure * (freedom(s.particles.Len())*u.boltzmann*t.Temperature + s.sums.Virial + n*tailVirial) / (3 * volume)
	return t
}

// Positions fills a slice with the atoms' positions in the box, and another
// with their images, in order of id. Like Velocities, Forces and State, under MPI
// it gives this process's share of the atoms, as in the starting state.
func (s *Simulation) Positions(position [][3]float64, image [][3]int32) {
	s.particles.Locate(func(atom int, x [3]float64, turns [3]int32) { position[atom-s.first], image[atom-s.first] = x, turns })
}

// Velocities fills a slice with the atoms' velocities, in order of id.
func (s *Simulation) Velocities(velocity [][3]float64) { s.read(velocity, s.velocity) }

// Forces fills a slice with the forces on the atoms, in order of id.
func (s *Simulation) Forces(force [][3]float64) { s.read(force, s.force) }

func (s *Simulation) read(into [][3]float64, field *lattice.ParticleField) {
	field.Read(func(atom int, value []float64) { into[atom-s.first] = [3]float64(value) })
}

// State returns a copy of the present state.
func (s *Simulation) State() *State {
	n := len(s.id)
	state := &State{Box: s.particles.Box(), ID: slices.Clone(s.id), Mass: s.mass,
		Position: make([][3]float64, n), Image: make([][3]int32, n), Velocity: make([][3]float64, n)}
	s.Positions(state.Position, state.Image)
	s.Velocities(state.Velocity)
	return state
}
