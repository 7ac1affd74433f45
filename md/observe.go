package md

import (
	"slices"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md/snapshot"
)

// Thermo is the thermodynamic state at one step. Energies are per atom.
type Thermo struct {
	Step int64   `json:"step"`
	Time float64 `json:"time"`
	// Temperature counts 3N-3 degrees of freedom, or 2N-2 in a flat box, and is 0
	// for one atom.
	Temperature float64 `json:"temperature"`
	Potential   float64 `json:"potential"`
	Kinetic     float64 `json:"kinetic"`
	Total       float64 `json:"total"`
	// Pressure includes the kinetic term. So does its tensor, which is in the order
	// xx, yy, zz, xy, xz, yz.
	Pressure       float64    `json:"pressure"`
	PressureTensor [6]float64 `json:"pressure_tensor"`
	// In a flat box Volume is an area.
	Volume  float64 `json:"volume"`
	Density float64 `json:"density"`
	// Conserved is Total plus the energy of Nosé-Hoover chains and of a barostat.
	Conserved float64 `json:"conserved"`
}

func (s *Simulation) twiceKinetic() float64 {
	return unitSystems[s.config.Units].energy * (s.motion.Data[0] + s.motion.Data[1] + s.motion.Data[2])
}

// Thermo returns the present thermodynamic state. It costs nothing.
func (s *Simulation) Thermo() Thermo {
	u, n, d, volume := unitSystems[s.config.Units], s.count(), s.atoms.Box.Dimensions(), s.box().Volume()
	t := Thermo{Step: s.step, Time: s.time.Value, Potential: s.energy() / n, Kinetic: s.twiceKinetic() / (2 * n), Volume: volume, Density: n / volume}
	t.Total = t.Potential + t.Kinetic
	t.Conserved = t.Total + s.reservoir()/n
	freedom, tail := float64(d)*(n-1), s.tail.virial/volume
	if n > 1 {
		t.Temperature = s.twiceKinetic() / (freedom * u.boltzmann)
	}
	t.Pressure = u.pressure * (freedom*u.boltzmann*t.Temperature + s.sums.Virial + tail) / (float64(d) * volume)
	for i, virial := range s.sums.Tensor {
		if i < d {
			virial += tail / float64(d)
		}
		t.PressureTensor[i] = u.pressure * (u.energy*s.motion.Data[i] + virial) / volume
	}
	return t
}

// Box returns the present box.
func (s *Simulation) Box() lattice.Box { return s.box() }

// Census returns the types that some atom has, in order, and how many have each.
// Results by type are in this order.
func (s *Simulation) Census() (types []int, counts []float64) {
	return slices.Clone(s.types), slices.Clone(s.counts)
}

// Coefficients returns those in force between each two types that atoms have.
func (s *Simulation) Coefficients() []Pair { return slices.Clone(s.pairs) }

// Positions fills a slice with the atoms' positions in the box, and another
// with their images, in order of id. Like Velocities, Forces and State, under MPI
// it gives this process's share of the atoms, as in the starting state.
func (s *Simulation) Positions(position [][3]float64, image [][3]int32) {
	s.locate(position, image)
	scalePositions(position[:len(s.atoms.ID)], s.atoms.Box, s.scale.Value)
}

func (s *system) locate(position [][3]float64, image [][3]int32) {
	s.particles.Locate(func(atom int, x [3]float64, turns [3]int32) { position[atom-s.first], image[atom-s.first] = x, turns })
}

// Velocities fills a slice with the atoms' velocities, in order of id.
func (s *Simulation) Velocities(velocity [][3]float64) { s.read(velocity, s.velocity) }

// Forces fills a slice with the forces on the atoms, in order of id. They leave out
// a thermostat's.
func (s *Simulation) Forces(force [][3]float64) { s.read(force, s.force) }

func (s *system) read(into [][3]float64, field *lattice.ParticleField) [][3]float64 {
	field.Read(func(atom int, value []float64) { into[atom-s.first] = [3]float64(value) })
	return into
}

// State returns a copy of the present state.
func (s *Simulation) State() *State {
	a, n := &s.atoms, len(s.atoms.ID)
	state := &State{Box: s.box(), ID: slices.Clone(a.ID), Type: slices.Clone(a.Type), Mass: slices.Clone(a.Mass), Names: slices.Clone(a.Names),
		Position: make([][3]float64, n), Image: make([][3]int32, n), Velocity: s.read(make([][3]float64, n), s.velocity)}
	s.Positions(state.Position, state.Image)
	return state
}

// Snapshot returns a copy of the present state as files hold it, with the
// coefficients of a Lennard-Jones potential.
func (s *Simulation) Snapshot() *snapshot.Snapshot {
	f := s.State().Snapshot(s.config.Units)
	f.Step, f.Time = s.step, s.time.Value
	f.PairStyle, f.Pairs = s.pairStyle()
	return f
}

// pairStyle returns the potential as a snapshot has it. A type that no atom has
// does not interact.
func (s *system) pairStyle() (style string, pairs []Pair) {
	if !s.lennardJones() || len(s.atoms.Mass) > lattice.MaxTypes {
		return "formula", nil
	}
	for i := range s.atoms.Mass {
		for j := i; j < len(s.atoms.Mass); j++ {
			pair, err := s.Between(i+1, j+1)
			if err != nil {
				pair = Pair{I: i + 1, J: j + 1, Sigma: s.small, Cutoff: s.longest}
			}
			pairs = append(pairs, pair)
		}
	}
	return "lj/cut", pairs
}

// PairCounts counts the pairs of atoms in equal bins of distance up to a length, by
// their two types in the order of [Simulation.Census]. Up to the cutoff that takes
// about two steps' time; beyond it, a list of its own.
func (s *Simulation) PairCounts(bins int, length float64) (counts [][][]float64, err error) {
	stencil := s.stencil
	if length > s.longest {
		if length > s.reach {
			o := s.options
			o.Cutoff, o.Skin, o.MaxMove, o.Types = length, 0.01*length, 0, s.pairTypes()
			if s.counter, err = s.particles.NewPairStencil(expr.Const(0), s.r, o); err != nil {
				s.reach = 0
				return nil, err
			}
			s.reach = length
		}
		stencil = s.counter
	}
	return stencil.Histogram(bins, length)
}
