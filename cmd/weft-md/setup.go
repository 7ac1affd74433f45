package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/cmd/internal/cli"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/md/datafile"
	"github.com/weft-hpc/weft/md/snapshot"
)

// setup is a run as the flags and the input file define it together.
type setup struct {
	state   *md.State
	config  md.Config
	species int32
	// source and notes tell the user where the start came from, and what was assumed.
	source string
	notes  []string
}

func newSetup(f *flags) (*setup, error) {
	s := &setup{species: 1, config: md.Config{Units: f.units, Precision: f.precision, Machine: f.machine.Options}}
	file := &snapshot.Snapshot{Types: 1}
	var err error
	if f.input == "" {
		err = s.crystal(f)
	} else {
		file, err = datafile.ReadShare(f.input, process.Index(), process.Count())
		if err = process.Agree(err); err == nil {
			err = s.fromFile(f, file)
		}
	}
	if err != nil {
		return nil, err
	}
	if s.state.Mass = cmp.Or(f.mass, s.state.Mass); s.state.Mass == 0 {
		if s.config.Units != md.LJ {
			return nil, s.noDefault("mass", "--mass")
		}
		if s.state.Mass = 1; f.input != "" {
			s.notes = append(s.notes, "the file has no masses, so they are 1")
		}
	}
	if err := s.velocities(f); err != nil {
		return nil, err
	}
	s.config.TimeStep = cmp.Or(f.dt, s.config.Units.TimeStep())
	return s, s.potential(f, file)
}

func (s *setup) noDefault(what, flag string) error {
	return cli.WrongCall("there is no default %s in %v units: give %s", what, s.config.Units, flag)
}

func (s *setup) crystal(f *flags) (err error) {
	if f.density == 0 && f.units != md.LJ {
		return s.noDefault("density", "--density")
	}
	density := cmp.Or(f.density, 0.8442)
	if s.state, err = md.FCC(f.cells, density); err != nil {
		return cli.WrongCall("%w", err)
	}
	s.state.Mass = 0
	s.source = fmt.Sprintf("fcc crystal of %dx%dx%d cells", f.cells[0], f.cells[1], f.cells[2])
	return nil
}

func (s *setup) fromFile(f *flags, file *snapshot.Snapshot) (err error) {
	if file.Units != "" {
		if s.config.Units, err = md.ParseUnits(file.Units); err != nil {
			return fmt.Errorf("%s:1: %w", f.input, err)
		}
		if f.set.Changed("units") && f.units != s.config.Units {
			return cli.WrongCall("%s is in %v units, which contradicts --units %v", f.input, s.config.Units, f.units)
		}
	}
	if s.state, s.species, err = md.FromDataFile(file); err != nil {
		return fmt.Errorf("%s: %w", f.input, err)
	}
	s.source = f.input
	return nil
}

func (s *setup) velocities(f *flags) error {
	given := f.set.Changed("temperature")
	switch {
	case s.state.Velocity != nil && given:
		s.notes = append(s.notes, "the file's velocities are used, so --temperature has no effect")
	case s.state.Velocity != nil:
	case given:
		s.state.Thermalize(f.temperature, s.config.Units, f.seed)
	case f.input != "":
		s.notes = append(s.notes, "the file has no velocities, so the atoms start at rest")
	case s.config.Units == md.LJ:
		s.state.Thermalize(1.44, md.LJ, f.seed)
	default:
		return s.noDefault("temperature", "--temperature")
	}
	return nil
}

// last returns the last of the pairs that applies to two atoms of the run.
func (s *setup) last(pairs []snapshot.Pair) (snapshot.Pair, bool) {
	for _, p := range slices.Backward(pairs) {
		if kind := int(s.species); cmp.Or(p.I, kind) == kind && cmp.Or(p.J, kind) == kind {
			return p, true
		}
	}
	return snapshot.Pair{}, false
}

func (s *setup) potential(f *flags, file *snapshot.Snapshot) error {
	for _, p := range f.pairs {
		if kind := max(p.I, p.J); kind > file.Types {
			return cli.WrongCall("--pair names type %d, but the types end at %d", kind, file.Types)
		}
	}
	pair, ok := s.last(f.pairs)
	if !ok {
		pair, ok = s.last(file.Pairs)
		pair.Cutoff = cmp.Or(f.cutoff, pair.Cutoff)
	}
	switch {
	case ok:
	case file.PairStyle != "":
		return cli.WrongCall("the coefficients in %s are for pair style %s, not Lennard-Jones: give --pair", f.input, file.PairStyle)
	case s.config.Units != md.LJ:
		return s.noDefault("pair coefficient", `--pair "* * EPSILON SIGMA"`)
	default:
		if pair.Epsilon, pair.Sigma = 1, 1; f.input != "" {
			s.notes = append(s.notes, "the file has no pair coefficients, so epsilon and sigma are 1")
		}
	}
	s.config.Potential = md.LennardJones{Epsilon: pair.Epsilon, Sigma: pair.Sigma,
		Cutoff: cmp.Or(pair.Cutoff, f.cutoff, 2.5*pair.Sigma), Shift: f.shift, Tail: f.tail}
	if err := s.config.Potential.Check(); err != nil {
		return cli.WrongCall("%w", err)
	}
	return nil
}
