package md

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// Config is the settings of a simulation.
type Config struct {
	Units     Units
	Potential LennardJones
	TimeStep  float64
	Precision lattice.Precision
	// Machine says how to use the processor. The zero value takes all of it.
	Machine lattice.Options
	// Progress, if set, is called as each step begins, with its number.
	Progress func(step int64)
}

// Simulation integrates Newton's equations by the velocity Verlet method.
type Simulation struct {
	config Config
	id     []int64 // of this process's share, whose numbers start at first
	first  int
	mass   float64
	step   int64
	failed error
	// overlap is whether the start had a close contact.
	overlap bool

	particles       *lattice.Particles
	velocity, force *lattice.ParticleField
	pairs           *lattice.PairStencil
	// A run of steps is begin, then forces and turn for each step but the last,
	// then forces and finish. So only the last step passes twice over the atoms.
	begin, turn, finish *lattice.Statement

	sums    lattice.PairSums
	squares float64 // the sum of v²
}

// MixedReach is the longest cutoff, in sigma, at which a reproducible run can be in
// mixed precision. Exact sums in float32 would round away the forces from further
// off, so beyond it the run is in double.
const MixedReach = 3

// maxExtent bounds the box, in sigma. Up to there float64 resolves about 1e-8
// sigma; far beyond, a step's move is rounded away and the atoms freeze.
const maxExtent = 5e7

// New starts a simulation at step 0 from a copy of the state, whose box must lie
// within 5e7 sigma of the origin. Call Close when done.
func New(state *State, config Config) (*Simulation, error) {
	if err := process.Agree(errors.Join(state.check(), config.Potential.Check())); err != nil {
		return nil, err
	}
	if !positive(config.TimeStep) {
		return nil, fmt.Errorf("the time step is %g: it must be positive", config.TimeStep)
	}
	if extent := state.Extent(); extent > maxExtent*config.Potential.Sigma {
		return nil, fmt.Errorf("the box reaches %g from the origin, too far for float64 to resolve the atoms' motion: move or shrink it to lie within ±%g (%g sigma)",
			extent, maxExtent*config.Potential.Sigma, maxExtent)
	}
	s := &Simulation{config: config, id: slices.Clone(state.ID), mass: state.Mass}
	var err error
	if s.particles, err = lattice.NewParticles(state.Box, state.Position, state.Image, config.Machine); err != nil {
		var named error // by the process that has the atom
		if lost, ok := errors.AsType[*lattice.LostError](err); ok {
			named = fmt.Errorf("atom %d is at %v, too far from the box", state.ID[lost.Particle], state.Position[lost.Particle])
		}
		return nil, cmp.Or(process.Agree(named), err)
	}
	s.first, _ = s.particles.Share()
	if err := s.prepare(state); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Simulation) prepare(state *State) (err error) {
	p, lj := s.particles, s.config.Potential
	if err := process.Agree(checkCrowding(state, lj)); err != nil {
		return err
	}
	if s.velocity, err = p.NewField(expr.Vector(3)); err != nil {
		return err
	}
	if s.force, err = p.NewField(expr.Vector(3)); err != nil {
		return err
	}
	if process.Any(state.Velocity != nil) {
		s.velocity.Fill(func(atom int, v []float64) {
			if state.Velocity != nil {
				copy(v, state.Velocity[atom-s.first][:])
			}
		})
	}

	r := expr.NewSymbol("r", expr.Real)
	options := lattice.PairOptions{Cutoff: lj.Cutoff, Precision: s.config.Precision, Force: 660 * lj.Epsilon * lj.Cutoff / (lj.Sigma * lj.Sigma),
		Skin: min(max(0.3*lj.Sigma, 0.05*lj.Cutoff), 0.3*lj.Cutoff)}
	if s.config.Machine.Reproducible && lj.Cutoff > MixedReach*lj.Sigma {
		options.Precision = lattice.Double
	}
	if lj.Epsilon > 0 {
		options.MaxMove = lj.Sigma // any further, and it could have jumped through another atom
	}
	if s.pairs, err = p.NewPairStencil(lj.energy(r), r, options); err != nil {
		return err
	}

	v, f := s.velocity, s.force
	dt := s.config.TimeStep
	halfKick := expr.NewParam(dt / 2 / (s.mass * unitSystems[s.config.Units].energy))
	kick := lattice.Assign(v, expr.Add(v, expr.Mul(halfKick, f)))
	drift := p.Move(expr.Mul(expr.NewParam(dt), v))
	measure := lattice.SumInto(&s.squares, expr.Dot(v, v))
	s.begin, s.turn, s.finish = p.Prepare(kick, drift), p.Prepare(kick, kick, drift), p.Prepare(kick, measure)
	if err := s.conclude(p.Prepare(measure)); err != nil {
		return err
	}
	s.overlap = s.closeContact()
	return nil
}

// stopEvery is the steps between two times that processes agree on whether to stop.
const stopEvery = 10

// Run advances by so many steps. The result does not depend on how a run is cut
// into calls. If ctx is cancelled, Run stops after a whole step and returns the
// context's error, and the simulation can go on. After a [*BlowUpError] it cannot.
func (s *Simulation) Run(ctx context.Context, steps int64) error {
	if s.failed != nil || steps <= 0 {
		return s.failed
	}
	last := s.step + steps
	for move := s.begin; ; move = s.turn {
		if s.step++; s.config.Progress != nil {
			s.config.Progress(s.step)
		}
		move.Run()
		if s.step == last {
			return s.conclude(s.finish)
		}
		if (process.Count() == 1 || s.step%stopEvery == 0) && process.Any(ctx.Err() != nil) {
			return cmp.Or(s.conclude(s.finish), ctx.Err(), context.Canceled)
		}
		if err := s.pairs.Forces(s.force); err != nil {
			return s.fail(err)
		}
	}
}

// conclude finds forces and energies, and runs a statement that sums v².
func (s *Simulation) conclude(finish *lattice.Statement) (err error) {
	if s.sums, err = s.pairs.Measure(s.force); err != nil {
		return s.fail(err)
	}
	if finish.Run(); !finite(s.sums.Energy + s.sums.Virial + s.squares) {
		return s.fail(s.worstAtom())
	}
	return nil
}

// Close frees the simulation's memory and threads.
func (s *Simulation) Close() { s.particles.Close() }

// Particles returns the set that holds the atoms, numbered in order of id.
func (s *Simulation) Particles() *lattice.Particles { return s.particles }

// Pairs returns the stencil that computes the forces.
func (s *Simulation) Pairs() *lattice.PairStencil { return s.pairs }
