package md

import (
	"cmp"
	"context"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/funnel"
	"github.com/weft-hpc/weft/lattice"
)

// Simulation is atoms in motion.
type Simulation struct {
	*system
	step     int64
	extended extended
	failed   error
	// overlap is whether the start had a close contact.
	overlap bool

	integrator integrator
	advance    func(leg) error // runTo, on MPI's thread if it can be
	// measure sums the energy of the forces on single atoms, and motion.
	measure []lattice.Line
	motion  expr.Value // the sum of m v v, as xx, yy, zz, xy, xz and yz

	observers    []observer
	displacement displacement
	counter      *lattice.PairStencil // for distances beyond the cutoff
	reach        float64              // of counter
	parameters   []Parameter
}

// New starts a simulation at step 0 from a copy of the state, whose box must lie
// within 5e7 sigma of the origin. Call Close when done.
func New(state *State, config Config) (*Simulation, error) {
	s, err := newSimulation(state, config)
	if err == nil {
		err = s.start(state)
	}
	if err != nil {
		return nil, err
	}
	s.extended.TwiceKinetic = s.twiceKinetic()
	return s, nil
}

// newSimulation returns one that has its settings and no particles.
func newSimulation(state *State, config Config) (*Simulation, error) {
	if t := config.Thermostat; t != nil {
		config.Thermostat = new(*t)
		config.Thermostat.Damping = cmp.Or(t.Damping, 100*config.TimeStep)
	}
	if b := config.Barostat; b != nil {
		config.Barostat = &Barostat{b.Pressure, cmp.Or(b.Damping, 1000*config.TimeStep)}
	}
	system, err := describe(state, config)
	if err != nil {
		return nil, err
	}
	s := &Simulation{system: system, parameters: system.parameters()}
	s.advance = func(l leg) error { return s.runTo(l.ctx, l.end) }
	if config.Progress == nil { // the caller's code may not keep the rules of that thread
		s.advance = funnel.Bind(s.advance)
	}
	return s, nil
}

// start places the atoms and measures them.
func (s *Simulation) start(state *State) (err error) {
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if err := s.place(state); err != nil {
		return err
	}
	product := func(i int) expr.Expr {
		return expr.Mul(s.symbols.Mass, expr.Component(s.velocity, [...]int{0, 1, 2, 0, 0, 1}[i]), expr.Component(s.velocity, [...]int{0, 1, 2, 1, 2, 2}[i]))
	}
	s.measure = append(s.weigh, lattice.SumInto(&s.motion, expr.Assemble(expr.Vector(6), product)))
	if t := s.config.Thermostat; t != nil && t.Kind == NoseHoover {
		s.integrator = newNoseHoover(s)
	} else if s.integrator, err = newVerlet(s); err != nil {
		return err
	}
	s.time.Value = float64(s.step) * s.config.TimeStep
	if s.sums, err = s.stencil.Measure(s.force); err == nil {
		s.prepare(s.complete, s.measure).Run()
		err = s.checkSums()
	}
	if err != nil {
		return s.fail(err)
	}
	s.overlap = s.step == 0 && s.closeContact()
	return nil
}

// target returns kT during a step.
func (s *Simulation) target(step int64) float64 {
	return unitSystems[s.config.Units].boltzmann * s.config.Thermostat.at(step)
}

// observer is a function to call at the multiples of a step.
type observer struct {
	every   int64
	observe func() error
}

// Observe has Run call a function after each step whose number is a multiple of
// every, with all of the simulation's methods up to date. Its error ends that Run.
func (s *Simulation) Observe(every int64, observe func() error) {
	if every < 1 {
		panic(lattice.UsageError("an observer needs a positive number of steps between calls"))
	}
	s.observers = append(s.observers, observer{every, observe})
}

// Run advances by so many steps. The result does not depend on how a run is cut
// into calls. If ctx is cancelled, Run stops after a whole step and returns the
// context's error, and the simulation can go on. After a [*BlowUpError] it cannot.
func (s *Simulation) Run(ctx context.Context, steps int64) error {
	for end := s.step + steps; s.step < end && s.failed == nil; {
		last := end
		for _, o := range s.observers {
			last = min(last, s.step+o.every-s.step%o.every)
		}
		if err := s.advance(leg{ctx, last}); err != nil {
			return s.fail(err)
		}
		for _, o := range s.observers {
			if s.step%o.every != 0 {
				continue
			}
			if err := process.Agree(o.observe()); err != nil {
				return err
			}
		}
		if s.step < last || s.step < end && process.Any(ctx.Err() != nil) {
			return cmp.Or(ctx.Err(), context.Canceled)
		}
	}
	return s.failed
}

// stopEvery is the steps between two times that processes agree on whether to stop.
const stopEvery = 10

// leg is the arguments of runTo.
type leg struct {
	ctx context.Context
	end int64
}

// runTo stops at the given step, or earlier if ctx is cancelled.
func (s *Simulation) runTo(ctx context.Context, end int64) error {
	for first := true; ; first = false {
		if s.step++; s.config.Progress != nil {
			s.config.Progress(s.step)
		}
		s.integrator.open(s.step, first)
		s.time.Value = float64(s.step) * s.config.TimeStep
		last := s.step == end || (process.Count() == 1 || s.step%stopEvery == 0) && process.Any(ctx.Err() != nil)
		if err := s.integrator.close(last); err != nil {
			return err
		}
		if last {
			return s.checkSums()
		}
	}
}

// Close frees the simulation's memory and threads.
func (s *Simulation) Close() { s.close() }

// Particles returns the set that holds the atoms, numbered in order of id. Under a
// barostat its box and its positions keep the scale that they had at the start.
func (s *Simulation) Particles() *lattice.Particles { return s.particles }

// Pairs returns the stencil that computes the forces.
func (s *Simulation) Pairs() *lattice.PairStencil { return s.stencil }

// Atoms returns the symbols of an atom, for statements and sums over [Simulation.Particles].
func (s *Simulation) Atoms() Atoms { return s.symbols }
