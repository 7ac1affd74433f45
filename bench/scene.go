package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/weft-hpc/weft/bench/peer"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
)

// Scene is one kind of dynamics, set up alike for Weft and for LAMMPS.
type Scene struct {
	Name string

	// The start is a crystal, so many cells wide and so dense, which shape may change.
	// It is then run for a while at the temperature. Each of these has the default of
	// the standard liquid.
	cells                int
	density, temperature float64
	flat                 bool
	shape                func(*md.State) error

	config   md.Config
	commands string // of LAMMPS
	task     task
}

// task is what a scene times.
type task uint8

const (
	stepping task = iota
	counting      // g(r) every ten steps
	minimizing
)

// liquid returns the standard potential at a cutoff, for both programs.
func liquid(cutoff float64) (md.Potential, string) {
	return md.LennardJones{Epsilon: 1, Sigma: 1, Cutoff: cutoff}, fmt.Sprintf("pair_style lj/cut %v\npair_coeff * * 1 1\n", cutoff)
}

// Scenes returns every scene.
func Scenes() []Scene {
	const nve = "fix motion all nve\n"
	lj, pair := liquid(meltCutoff)
	short, shortPair := liquid(1.122462)
	long, longPair := liquid(5)
	plain, chain := md.Config{Potential: lj}, &md.Thermostat{Temperature: 0.75}
	glass := md.PairPotential{Pairs: []md.Pair{{I: 1, J: 1, Epsilon: 1, Sigma: 1}, {I: 1, J: 2, Epsilon: 1.5, Sigma: 0.8}, {I: 2, J: 2, Epsilon: 0.5, Sigma: 0.88}}}
	const glassPair = "pair_style lj/cut 2.5\npair_coeff 1 1 1 1 2.5\npair_coeff 1 2 1.5 0.8 2\npair_coeff 2 2 0.5 0.88 2.2\n"
	blend := func(s *md.State) error { return s.Blend([]float64{80, 20}, 1) }
	six, sixPair := md.PairPotential{}, "pair_style lj/cut 2.5\n"
	for t := 1; t <= 6; t++ {
		sigma := 0.86 + 0.04*float64(t)
		six.Pairs = append(six.Pairs, md.Pair{I: t, J: t, Epsilon: 1, Sigma: sigma})
		sixPair += fmt.Sprintln("pair_coeff", t, t, 1, sigma, 2.5*sigma)
	}
	return []Scene{
		{Name: "500", cells: 5, config: plain, commands: pair + nve},
		{Name: "4k", cells: 10, config: plain, commands: pair + nve},
		{Name: "32k", config: plain, commands: pair + nve},
		{Name: "4M", cells: 100, config: plain, commands: pair + nve},
		{Name: "gas", density: 0.01, temperature: 1.5, config: plain, commands: pair + nve},
		{Name: "slab", shape: func(s *md.State) error { return s.Pad(2, s.Box.Hi[2]) }, config: plain, commands: pair + nve},
		{Name: "droplet", cells: 25, shape: droplet, config: plain, commands: pair + nve},
		{Name: "cutoff-1.12", config: md.Config{Potential: short}, commands: shortPair + nve},
		{Name: "cutoff-5", config: md.Config{Potential: long}, commands: longPair + nve},
		{Name: "triclinic", shape: tilt, config: plain, commands: pair + nve},
		{Name: "flat", cells: 130, flat: true, density: 0.75, config: plain, commands: pair + nve + "fix flat all enforce2d\n"},
		{Name: "formula", config: md.Config{Potential: md.PairPotential{Formula: "4*((1/r)^12 - (1/r)^6)", Cutoff: meltCutoff}}, commands: pair + nve},
		{Name: "morse", config: md.Config{Potential: md.PairPotential{Formula: "exp(-10*(r-1.12)) - 2*exp(-5*(r-1.12))", Cutoff: meltCutoff}},
			commands: "pair_style morse 2.5\npair_coeff * * 1 5 1.12\n" + nve},
		{Name: "nvt", config: md.Config{Potential: lj, Thermostat: chain}, commands: pair + "fix motion all nvt temp 0.75 0.75 0.5\n"},
		{Name: "langevin", config: md.Config{Potential: lj, Thermostat: &md.Thermostat{Kind: md.Langevin, Temperature: 0.75}},
			commands: pair + nve + "fix bath all langevin 0.75 0.75 0.5 1\n"},
		{Name: "npt", config: md.Config{Potential: lj, Thermostat: chain, Barostat: &md.Barostat{Pressure: 1}},
			commands: pair + "fix motion all npt temp 0.75 0.75 0.5 iso 1 1 5\n"},
		{Name: "kob-andersen", density: 1.2, temperature: 1, shape: blend, config: md.Config{Potential: glass, Thermostat: &md.Thermostat{Temperature: 1}},
			commands: glassPair + "fix motion all nvt temp 1 1 0.5\n"},
		{Name: "kob-andersen-langevin", density: 1.2, temperature: 1, shape: blend, config: md.Config{Potential: glass, Thermostat: &md.Thermostat{Kind: md.Langevin, Temperature: 1}},
			commands: glassPair + nve + "fix bath all langevin 1 1 0.5 1\n"},
		{Name: "six-types", shape: func(s *md.State) error { return s.Blend([]float64{1, 1, 1, 1, 1, 1}, 1) }, config: md.Config{Potential: six}, commands: sixPair + nve},
		{Name: "rdf", task: counting, config: plain, commands: pair + nve + "compute g all rdf 100\nfix g all ave/time 10 1 10 c_g[*] mode vector ave running\n"},
		{Name: "minimize", task: minimizing, config: plain, commands: pair + "min_style fire\n"},
	}
}

// droplet keeps a ball of the crystal, in a box twice as wide.
func droplet(s *md.State) error {
	radius, kept := s.Box.Hi[0]/2, 0
	for i, x := range s.Position {
		if math.Hypot(math.Hypot(x[0]-radius, x[1]-radius), x[2]-radius) < radius {
			s.ID[kept], s.Position[kept] = int64(kept+1), s.Position[i]
			kept++
		}
	}
	s.ID, s.Position = s.ID[:kept], s.Position[:kept]
	return errors.Join(s.Pad(0, radius), s.Pad(1, radius), s.Pad(2, radius))
}

// tilt leans the box by whole cells of the crystal.
func tilt(s *md.State) error {
	s.Box.Tilt = [3]float64{0.3 * s.Box.Hi[0], -0.2 * s.Box.Hi[0], 0.25 * s.Box.Hi[0]}
	return nil
}

// start returns the scene's atoms once the crystal has melted.
func (c *Scene) start(ctx context.Context) (state *md.State, err error) {
	n, density, temperature := cmp.Or(c.cells, 20), cmp.Or(c.density, meltDensity), cmp.Or(c.temperature, 0.75)
	if c.flat {
		state, err = md.Hexagonal([2]int{n, n}, density)
	} else {
		state, err = md.FCC([3]int{n, n, n}, density)
	}
	if err == nil && c.shape != nil {
		err = c.shape(state)
	}
	if err != nil {
		return nil, err
	}
	state.Thermalize(2*temperature, md.LJ, 1)
	config := c.config
	config.Thermostat, config.Barostat, config.Precision = &md.Thermostat{Kind: md.Langevin, Temperature: temperature}, nil, lattice.Mixed
	sim, err := md.New(state, config)
	if err != nil {
		return nil, err
	}
	defer sim.Close()
	err = sim.Run(ctx, int64(min(2000, max(50, 3e7/float64(len(state.ID))))))
	return sim.State(), err
}

// run times Weft.
func (c *Scene) run(ctx context.Context, state *md.State, config md.Config, steps int) (r peer.Result, err error) {
	if c.task == minimizing {
		moved, start := *state, time.Now()
		m, err := md.Minimize(ctx, &moved, config, md.Goal{Iterations: int64(steps), Force: 1e-300})
		return peer.Result{Seconds: time.Since(start).Seconds(), Potential: m.Potential}, err
	}
	sim, err := md.New(state, config)
	if err != nil {
		return r, err
	}
	defer sim.Close()
	if sim.Observe(meltSteps, func() error { return nil }); c.task == counting {
		sim.Observe(10, func() error {
			_, err := sim.PairCounts(100, meltCutoff)
			return err
		})
	}
	start := time.Now()
	err = sim.Run(ctx, int64(steps))
	return peer.Result{Seconds: time.Since(start).Seconds(), Potential: sim.Thermo().Potential}, err
}

// Heat is the outcome of a scene. Rates are millions of atom-steps a second on one
// thread, each the best of its rounds. That of LAMMPS is zero if it is not installed.
type Heat struct {
	Scene  string  `json:"scene"`
	Atoms  int     `json:"atoms"`
	Steps  int     `json:"steps"`
	Double float64 `json:"double"`
	Mixed  float64 `json:"mixed"`
	LAMMPS float64 `json:"lammps"`
}

// Play runs a scene in both precisions and in LAMMPS, in turns, from one start.
func (s *Suite) Play(ctx context.Context, c Scene, rounds int) (Heat, error) {
	if process.Count() > 1 {
		return Heat{}, errAlone
	}
	c.config.TimeStep = meltTimeStep
	state, err := c.start(ctx)
	if err != nil {
		return Heat{}, err
	}
	atoms := float64(len(state.ID))
	h := Heat{Scene: c.Name, Atoms: len(state.ID), Steps: 20 * max(2, int(s.Duration.Seconds()*6.5e5/atoms))}
	c.config.Machine = lattice.Options{Target: s.options.Target, Threads: 1, Reproducible: s.options.Reproducible}
	for range rounds {
		var double float64
		for i, rate := range []*float64{&h.Double, &h.Mixed, &h.LAMMPS} {
			var r peer.Result
			if c.config.Precision = lattice.Precision(i % 2); rate == &h.LAMMPS {
				r, err = peer.Deck{System: state.Snapshot(md.LJ), Commands: c.commands, Steps: h.Steps, Minimize: c.task == minimizing}.Run(ctx, peer.Fastest)
			} else {
				r, err = c.run(ctx, state, c.config, h.Steps)
			}
			if errors.Is(err, peer.ErrNotInstalled) {
				continue
			} else if err != nil {
				return h, err
			}
			if double = cmp.Or(double, r.Potential); !sameJob(r.Potential, double, atoms) {
				return h, fmt.Errorf("%s: one run ends with a potential energy of %g and another with %g: they have not run the same job", c.Name, r.Potential, double)
			}
			*rate = max(*rate, 1e-6*atoms*float64(h.Steps)/r.Seconds)
		}
	}
	return h, nil
}
