package md

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// system is atoms and the forces on them, which both dynamics and minimisation move.
type system struct {
	config Config
	// atoms has no positions or velocities. Its share's numbers start at first.
	atoms  State
	first  int
	counts []float64 // of each kind

	*interaction
	tail    tail
	options lattice.PairOptions

	particles             *lattice.Particles
	velocity, force, kind *lattice.ParticleField
	stencil               *lattice.PairStencil
	// A barostat leaves the particles' box as it is, and changes scale, the true
	// length of a unit of position. The centre of the box stays in place.
	scale, time *expr.Param
	symbols     Atoms

	// complete adds to the pairs' forces those on single atoms, whose energy weigh sums.
	complete, weigh []lattice.Line
	sums            lattice.PairSums
	external        float64
}

// maxExtent bounds the box, in sigma. Up to there float64 resolves about 1e-8
// sigma; far beyond, a step's move is rounded away and the atoms freeze.
const maxExtent = 5e7

// describe returns a system that has no particles yet.
func describe(state *State, config Config) (*system, error) {
	if err := process.Agree(state.check()); err != nil {
		return nil, err
	}
	s := &system{config: config, scale: expr.NewParam(1), time: expr.NewParam(0),
		atoms: State{Box: state.Box, ID: slices.Clone(state.ID), Type: slices.Clone(state.Type), Mass: slices.Clone(state.Mass), Names: slices.Clone(state.Names)}}
	var types []int
	types, s.counts = state.Census()
	var err error
	if s.interaction, err = newInteraction(config.Potential, types); err != nil {
		return nil, err
	}
	if s.tail, err = s.interaction.tail(state.Box, s.counts); err != nil {
		return nil, err
	}
	s.options = s.interaction.options(&config)
	return s, config.check(state.Box, s.freedom())
}

// freedom returns the degrees of freedom that a thermostat reaches: all but the
// total momentum along the periodic axes.
func (s *system) freedom() float64 {
	d := float64(s.atoms.Box.Dimensions())
	return d*s.count() - d + float64(len(walled(s.atoms.Box)))
}

func (s *system) count() float64 { return floats.Sum(s.counts) }

// place makes the particles. After it, also after an error, call close.
func (s *system) place(state *State) (err error) {
	if extent := state.Extent(); extent > maxExtent*s.small {
		return fmt.Errorf("the box reaches %g from the origin, too far for float64 to resolve the atoms' motion: move or shrink it to lie within ±%g (%g sigma)",
			extent, maxExtent*s.small, maxExtent)
	}
	if s.particles, err = lattice.NewParticles(state.Box, state.Position, state.Image, s.config.Machine); err != nil {
		var named error // by the process that has the atom
		if lost, ok := errors.AsType[*lattice.LostError](err); ok {
			named = fmt.Errorf("atom %d is at %v, %s", state.ID[lost.Particle], state.Position[lost.Particle],
				map[bool]string{false: "too far from the box", true: "beyond a face of the box that is not periodic"}[lost.Escaped])
		}
		return cmp.Or(process.Agree(named), err)
	}
	p := s.particles
	s.first, _ = p.Share()
	if err := process.Agree(s.checkCrowding(state)); err != nil {
		return err
	}
	if s.velocity, err = s.vectorField(state.Velocity); err != nil {
		return err
	}
	if s.force, err = s.vectorField(nil); err != nil {
		return err
	}
	if err := s.makeSymbols(); err != nil {
		return err
	}
	if s.options.Types = s.pairTypes(); s.options.Types != nil {
		s.options.Types.Cutoffs, s.options.Types.Values = s.values[s.cutoff], s.values
	}
	if s.config.Barostat != nil {
		s.options.Scale = s.scale
	}
	if s.stencil, err = p.NewPairStencil(s.shifted(), s.r, s.options); err != nil {
		return err
	}
	return s.addForces()
}

func (s *system) close() {
	if s.particles != nil {
		s.particles.Close()
	}
}

func (s *system) pairTypes() *lattice.PairTypes {
	if s.kind == nil {
		return nil
	}
	return &lattice.PairTypes{Field: s.kind, Count: len(s.types)}
}

// vectorField returns a field with this process's values, or zeros if they are nil.
func (s *system) vectorField(values [][3]float64) (*lattice.ParticleField, error) {
	f, err := s.particles.NewField(expr.Vector(3))
	if err == nil && process.Any(values != nil) {
		f.Fill(func(atom int, v []float64) {
			if values != nil {
				copy(v, values[atom-s.first][:])
			}
		})
	}
	return f, err
}

// typeField returns a field with a number for each type of atom.
func (s *system) typeField(value func(atomType int) float64) (*lattice.ParticleField, error) {
	f, err := s.particles.NewField(expr.Real)
	if err == nil {
		f.Fill(func(atom int, v []float64) { v[0] = value(s.atoms.typeOf(atom - s.first)) })
	}
	return f, err
}

func (s *system) makeSymbols() (err error) {
	p, mass := s.particles, s.atoms.Mass[s.types[0]-1]
	a := Atoms{Position: p.Wrapped(), Unwrapped: p.Unwrapped(), Velocity: s.velocity, Force: s.force,
		Mass: expr.NewParam(mass), Type: expr.Const(float64(s.types[0])), Time: s.time}
	if s.config.Barostat != nil {
		centre := centre(p.Box())
		c := expr.NewValue(expr.Vector(3), centre[:]...)
		a.Position, a.Unwrapped = expr.Add(c, expr.Mul(s.scale, expr.Sub(a.Position, c))), expr.Add(c, expr.Mul(s.scale, expr.Sub(a.Unwrapped, c)))
	}
	if len(s.types) > 1 {
		if s.kind, err = s.typeField(func(t int) float64 { kind, _ := slices.BinarySearch(s.types, t); return float64(kind) }); err != nil {
			return err
		}
		a.Type = expr.Add(a.Type, s.kind)
		for kind, t := range s.types[1:] {
			a.Type = expr.Add(a.Type, expr.Scale(float64(t-s.types[kind]-1), expr.Greater(s.kind, expr.Const(float64(kind)))))
		}
	}
	if slices.ContainsFunc(s.types, func(t int) bool { return s.atoms.Mass[t-1] != mass }) {
		a.Mass, err = s.typeField(func(t int) float64 { return s.atoms.Mass[t-1] })
	}
	s.symbols = a
	return err
}

func (s *system) addForces() error {
	forces := s.config.Forces
	if s.config.Wall.Kind != Reflecting {
		forces = append(slices.Clip(forces), s.config.Wall.force(s.atoms.Box))
	}
	if len(forces) == 0 {
		return nil
	}
	total, energy := s.force.Tensor(), expr.Const(0)
	for _, f := range forces {
		force, u := f(s.symbols)
		if force == nil || force.Tensor().Shape() != expr.Vector(3) || u != nil && u.Tensor().Shape() != expr.Real {
			return errors.New("a force must be a vector of three real numbers, and its energy a real number")
		}
		if total = expr.Add(total, s.inPlane(force)); u != nil {
			energy = expr.Add(energy, u)
		}
	}
	s.complete, s.weigh = []lattice.Line{lattice.Assign(s.force, total)}, []lattice.Line{lattice.SumInto(&s.external, energy)}
	return nil
}

// inPlane returns a vector without its z in a flat system.
func (s *system) inPlane(v expr.Expr) expr.Expr {
	if s.atoms.Box.Flat {
		return expr.VectorOf(expr.Component(v, 0), expr.Component(v, 1), expr.Const(0))
	}
	return v
}

// random returns a Gaussian vector for each atom, which its id keys.
func (s *system) random(seed uint64) (*lattice.ParticleRandom, expr.Expr, error) {
	random, err := s.particles.NewRandom(seed, func(atom int) uint64 { return uint64(s.atoms.ID[atom-s.first]) })
	if err != nil {
		return nil, nil, err
	}
	return random, s.inPlane(random.Gaussian(expr.Vector(3))), nil
}

func (s *system) prepare(lines ...[]lattice.Line) *lattice.Statement {
	return s.particles.Prepare(slices.Concat(lines...)...)
}

func (s *system) box() lattice.Box { return scaleBox(s.atoms.Box, s.scale.Value) }

// energy returns the whole potential energy at the last measurement.
func (s *system) energy() float64 { return s.sums.Energy + s.external + s.tail.energy/s.box().Volume() }
