package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/cmd/internal/cli"
	"github.com/weft-hpc/weft/md"
)

// setup is a run as the flags and the input file define it together.
type setup struct {
	flags *flags
	file  fileSettings
	types int // that the start declares

	state  *md.State
	config md.Config
	// remarks tell the user what was assumed.
	remarks []string
}

// fileSettings is what an input file says besides its atoms and its box.
type fileSettings struct {
	Units, PairStyle string
	Pairs            []md.Pair
}

// newSetup starts from a checkpoint, or afresh if that is nil.
func newSetup(f *flags, saved *saved) (*setup, error) {
	s := &setup{flags: f, config: md.Config{Units: f.units, Wall: f.wall, Precision: f.precision, Machine: f.machine.Options}}
	var err error
	if saved == nil {
		err = s.begin()
	} else {
		atoms := saved.Snapshot()
		s.state, s.types, s.file = md.FromSnapshot(atoms), atoms.Types, saved.File
		s.file.Units = atoms.Units
		if err = s.takeUnits(f.checkpoint); err == nil {
			err = cmp.Or(s.shape(), s.furnish())
		}
	}
	if err != nil {
		return nil, err
	}
	s.config.TimeStep = cmp.Or(f.dt, s.config.Units.TimeStep())
	s.ensemble()
	if s.config.Potential, err = s.potential(); err != nil {
		return nil, err
	}
	if err := f.machine.CheckBox(s.state.Box); err != nil {
		return nil, cli.WrongCall("%w", err)
	}
	return s, nil
}

func (s *setup) note(text string) { s.remarks = append(s.remarks, text) }

func (s *setup) noDefault(what, flag string) error {
	return cli.WrongCall("there is no default %s in %v units: give %s", what, s.config.Units, flag)
}

func (s *setup) takeUnits(path string) (err error) {
	if s.file.Units == "" {
		return nil
	}
	if s.config.Units, err = md.ParseUnits(s.file.Units); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if f := s.flags; f.has("units") && f.units != s.config.Units {
		return cli.WrongCall("%s is in %v units, which contradicts --units %v", path, s.config.Units, f.units)
	}
	return nil
}

// shape gives the box its dimensions.
func (s *setup) shape() error {
	f, box := s.flags, &s.state.Box
	if f.dimension == 3 && box.Flat {
		return cli.WrongCall("the atoms are in two dimensions, which contradicts --dimension 3")
	}
	if box.Flat = box.Flat || f.dimension == 2; box.Flat && f.walled[2] {
		return cli.WrongCall("--wall names z, which two dimensions do not have")
	}
	box.Open[2] = box.Open[2] || box.Flat
	return nil
}

// furnish gives the box its walls and the types their masses.
func (s *setup) furnish() error {
	f := s.flags
	for axis, walled := range f.walled {
		s.state.Box.Open[axis] = s.state.Box.Open[axis] || walled
	}
	masses := make([]float64, s.types)
	copy(masses, s.state.Mass)
	for _, m := range f.masses {
		if m.atomType > s.types {
			return cli.WrongCall("--mass names type %d, but the types end at %d", m.atomType, s.types)
		}
		for t := range masses {
			if cmp.Or(m.atomType, t+1) == t+1 {
				masses[t] = m.value
			}
		}
	}
	if t := slices.Index(masses, 0); t >= 0 && s.config.Units != md.LJ {
		return s.noDefault(fmt.Sprint("mass for type ", t+1), "--mass")
	} else if t >= 0 && f.input != "" {
		s.note("the file has no masses, so they are 1" + map[bool]string{true: " where --mass gives none"}[f.masses != nil])
	}
	for t, m := range masses {
		masses[t] = cmp.Or(m, 1)
	}
	s.state.Mass = masses
	return nil
}

func (s *setup) ensemble() {
	f := s.flags
	if f.ensemble == md.NVE {
		return
	}
	t := &md.Thermostat{Temperature: s.temperature(), Damping: f.tdamp, Seed: f.seed}
	if s.config.Thermostat = t; f.has("ramp-to") {
		t.Ramp = &f.ramp
	}
	if f.ensemble == md.LangevinNVT {
		t.Kind = md.Langevin
	}
	if f.ensemble == md.NPT {
		s.config.Barostat = &md.Barostat{Pressure: f.pressure, Damping: f.pdamp}
	}
}

func (s *setup) potential() (md.PairPotential, error) {
	f, p, reduced := s.flags, s.flags.potential, s.config.Units == md.LJ
	for _, pair := range p.Pairs {
		if t := max(pair.I, pair.J); t > s.types {
			return p, cli.WrongCall("--pair names type %d, but the types end at %d", t, s.types)
		}
	}
	if p.NeedsPairs() {
		p.Pairs = slices.Concat(s.file.Pairs, p.Pairs)
		for i := range s.file.Pairs {
			p.Pairs[i].Cutoff = cmp.Or(p.Cutoff, p.Pairs[i].Cutoff)
		}
	}
	switch {
	case len(p.Pairs) > 0:
	case !p.NeedsPairs():
		if reduced { // sigma still sets the scale of the neighbour list
			p.Pairs = []md.Pair{{Epsilon: 1, Sigma: 1}}
		}
	case s.file.PairStyle != "":
		return p, cli.WrongCall("the coefficients in %s are for pair style %s, not Lennard-Jones: give --pair or --potential", f.input, s.file.PairStyle)
	case !reduced:
		return p, s.noDefault("pair coefficient", `--pair "* * EPSILON SIGMA"`)
	default:
		if p.Pairs = []md.Pair{{Epsilon: 1, Sigma: 1}}; f.input != "" {
			s.note("the file has no pair coefficients, so epsilon and sigma are 1")
		}
	}
	if p.Formula != "" && p.Cutoff == 0 {
		if !reduced && (p.Pairs == nil || slices.ContainsFunc(p.Pairs, func(pair md.Pair) bool { return pair.Cutoff == 0 })) {
			return p, s.noDefault("cutoff for a formula", "--cutoff")
		}
		p.Cutoff = 2.5
	}
	return p, nil
}

// parameters returns what a resumed run may not change, besides the simulation's own.
func (s *setup) parameters() (list []md.Parameter) {
	f := s.flags
	add := func(name string, wanted bool, value ...any) {
		if wanted {
			list = append(list, md.Parameter{Name: name, Value: fmt.Sprint(value...)})
		}
	}
	add("start", true, s.source())
	add("start_density", f.input == "", cmp.Or(f.density, defaultDensity))
	add("start_fractions", f.fractions != nil, f.fractions)
	add("start_temperature", true, s.temperature())
	add("start_seed", true, f.seed)
	for _, p := range f.pads {
		add("start_pad", true, axesName(p.axes), " ", p.gap)
	}
	add("start_minimum", f.minimizes(), "force ", f.goal.Force, " within ", f.goal.Iterations, " steps")
	add("masses", true, s.state.Mass)
	add("boundary", true, boundary(s.state.Box))
	add("thermo", true, f.thermo)
	add("every", true, f.every)
	add("write", true, f.write)
	add("trajectory", f.out != none, "h5md")
	add("dump", f.dump != "", true)
	add("xyz", f.xyz != "", true)
	add("equilibrate", true, f.equilibrate)
	add("sample", true, f.samplesEvery())
	add("rdf", f.gathersRDF(), f.bins, " bins to ", map[bool]any{true: "the cutoff", false: f.reach}[f.reach == 0])
	add("msd", f.msd, true)
	add("slices", f.slices > 0, f.slices)
	return list
}
