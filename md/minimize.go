package md

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// Goal says when a minimisation ends.
type Goal struct {
	// Force is what no atom's may exceed; by default 1e-6.
	Force float64
	// Iterations is the most to take; by default 10,000.
	Iterations int64
}

// Minimum is where a minimisation ended.
type Minimum struct {
	Iterations int64 `json:"iterations"`
	// Potential is the energy per atom, and Force the largest on any.
	Potential float64 `json:"potential"`
	Force     float64 `json:"force"`
	Converged bool    `json:"converged"`
}

// The constants of FIRE 2.0 (Guénolé et al., 2020). Steps are in units of the time
// step of the dynamics.
const (
	fireDelay                 = 20
	fireGrow, fireShrink      = 1.1, 0.5
	fireLongest, fireShortest = 10, 0.02
	fireMixing, fireDecay     = 0.25, 0.99
	// fireMove is the longest move, in sigma.
	fireMove = 0.1
)

// Minimize moves the state's atoms to a local minimum of the energy, by the FIRE
// method. It leaves the box and the velocities as they are. Each atom's force and
// move are capped by themselves, so overlaps neither throw atoms about nor hold the
// others up. It is always in double precision, since float32 forces are too rough
// to converge on. Running out of iterations is no error.
func Minimize(ctx context.Context, state *State, config Config, goal Goal) (Minimum, error) {
	config.Precision, config.Thermostat, config.Barostat = lattice.Double, nil, nil
	goal.Force, goal.Iterations = cmp.Or(goal.Force, 1e-6), cmp.Or(goal.Iterations, 10000)
	s, err := describe(state, config)
	if err != nil {
		return Minimum{}, err
	}
	defer s.close()
	resting := *state
	resting.Velocity = nil
	if err := s.place(&resting); err != nil {
		return Minimum{}, err
	}
	if err := s.separate(); err != nil {
		return Minimum{}, err
	}
	var m Minimum
	if comms.OnMPIThread(func() { m, err = s.descend(ctx, goal) }); err != nil {
		return m, err
	}
	state.Position, state.Image = make([][3]float64, len(state.ID)), make([][3]int32, len(state.ID))
	s.locate(state.Position, state.Image)
	return m, nil
}

// separate nudges the atoms whose force is not finite, as that of two at one place is.
func (s *system) separate() error {
	var stuck float64
	bad := expr.Not(expr.Less(expr.Norm2(s.force), expr.Const(math.Inf(1))))
	count := s.prepare(s.complete, []lattice.Line{lattice.SumInto(&stuck, bad)})
	var random *lattice.ParticleRandom
	var nudge *lattice.Statement
	for try := range uint64(10) {
		if err := s.stencil.Forces(s.force); err != nil {
			return err
		}
		if count.Run(); stuck == 0 {
			return nil
		}
		if nudge == nil {
			var gaussian expr.Expr
			var err error
			if random, gaussian, err = s.random(0); err != nil {
				return err
			}
			nudge = s.prepare([]lattice.Line{s.particles.Move(expr.Mul(expr.Scale(fireMove/2*s.small, bad), gaussian))}, reflect(s.particles, s.velocity))
		}
		random.SetDraw(try)
		nudge.Run()
	}
	atom, _ := s.force.Largest()
	return fmt.Errorf("the force on atom %d is not finite wherever it is put: check the potential", s.idOf(atom))
}

// capped returns a vector that is no longer than a length.
func capped(v, length expr.Expr) expr.Expr {
	return expr.Mul(expr.Min(expr.Const(1), expr.Div(length, expr.Sqrt(expr.Norm2(v)))), v)
}

func (s *system) descend(ctx context.Context, goal Goal) (m Minimum, err error) {
	// All atoms get a mass of 1, and so the lightest one's time step.
	first := s.config.TimeStep / math.Sqrt(slices.Min(s.atoms.Mass)*unitSystems[s.config.Units].energy)
	longest := expr.Const(fireMove * s.small)
	v, f := s.velocity, capped(s.force, expr.Scale(1/(first*first), longest))
	var power, forces, speeds, largest float64
	weigh := s.prepare(s.complete, []lattice.Line{lattice.SumInto(&power, expr.Dot(f, v)), lattice.SumInto(&forces, expr.Norm2(f)),
		lattice.SumInto(&speeds, expr.Norm2(v)), lattice.MaxInto(&largest, expr.Norm2(s.force))})
	var back, keep, push expr.Param
	dt := expr.NewParam(first)
	move := s.prepare([]lattice.Line{s.particles.Move(expr.Mul(&back, v)),
		lattice.Assign(v, capped(expr.Add(expr.Mul(&keep, v), expr.Mul(&push, f)), expr.Div(longest, dt))),
		s.particles.Move(expr.Mul(dt, v))}, reflect(s.particles, v))

	mixing, downhill, ceiling, before := fireMixing, 0, fireLongest*first, math.Inf(1)
	for ; ; m.Iterations++ {
		if err := s.stencil.Forces(s.force); err != nil {
			return m, err
		}
		weigh.Run()
		m.Force = math.Sqrt(largest)
		if m.Converged = m.Force <= goal.Force; m.Converged || m.Iterations >= goal.Iterations {
			break
		}
		if !finite(largest) {
			return m, errors.New("the minimisation has met a force that is not finite: check that the potential repels at short distances")
		}
		if m.Iterations%stopEvery == 0 && process.Any(ctx.Err() != nil) {
			return m, cmp.Or(ctx.Err(), context.Canceled)
		}
		back.Value, keep.Value = 0, 1
		if downhill++; power < 0 {
			// Forces that shoot up mean that the step was unstable. Staying just under it
			// takes a third of the iterations in a stiff glass.
			if forces > 1.1*before && downhill > fireDelay {
				ceiling = max(first, 0.85*dt.Value)
			}
			back.Value, keep.Value, power, speeds = -dt.Value/2, 0, 0, 0
			dt.Value, mixing, downhill = max(fireShrink*dt.Value, fireShortest*first), fireMixing, 0
		} else if downhill > fireDelay {
			dt.Value, mixing = min(fireGrow*dt.Value, ceiling), fireDecay*mixing
		}
		ceiling, before = min(1.0005*ceiling, fireLongest*first), forces
		// After the kick, the velocity is turned part of the way towards the force.
		speed := math.Sqrt(max(0, speeds+dt.Value*(2*power+dt.Value*forces)))
		keep.Value, push.Value = keep.Value*(1-mixing), (1-mixing)*dt.Value+mixing*speed/math.Sqrt(forces)
		move.Run()
	}
	if s.sums, err = s.stencil.Measure(s.force); err != nil {
		return m, err
	}
	s.prepare(s.weigh).Run()
	m.Potential = s.energy() / s.count()
	return m, nil
}
