package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/weft-hpc/weft/cmd/internal/cli"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/md/checkpoint"
	"github.com/weft-hpc/weft/md/input"
	"github.com/weft-hpc/weft/md/snapshot"
)

// The standard melt.
const (
	defaultCells       = 20
	defaultDensity     = 0.8442
	defaultTemperature = 1.44
)

// begin makes or reads the atoms of a run that is not resumed.
func (s *setup) begin() (err error) {
	f := s.flags
	if f.input == "" {
		err = s.generate()
	} else {
		err = s.read()
	}
	if err != nil {
		return err
	}
	if err := s.shape(); err != nil {
		return err
	}
	pads := f.pads
	if f.input == "" && f.wall.Kind != md.Reflecting { // or atoms would lie in the wall
		pads = append(slices.Clone(pads), pad{f.walled, f.wall.Sigma})
	}
	for _, p := range pads {
		for axis, padded := range p.axes {
			if !padded {
				continue
			}
			if err := s.state.Pad(axis, p.gap); err != nil {
				return cli.WrongCall("%w", err)
			}
		}
	}
	if err := s.furnish(); err != nil {
		return err
	}
	return s.velocities()
}

func (f *flags) crystalCells(dimensions int) []int {
	if len(f.cells) > 1 {
		return f.cells
	}
	return slices.Repeat(append(slices.Clone(f.cells), defaultCells)[:1], dimensions)
}

// source says where the atoms come from.
func (s *setup) source() string {
	f, d := s.flags, s.state.Box.Dimensions()
	switch {
	case f.input != "" && f.frame != -1:
		return fmt.Sprint("frame ", f.frame, " of ", filepath.Clean(f.input))
	case f.input != "":
		return filepath.Clean(f.input)
	case f.random > 0:
		return plural(int(f.random), "random place")
	}
	return fmt.Sprintf("%s crystal of %v cells", map[int]string{2: "hexagonal", 3: "fcc"}[d], comms.Cartesian(f.crystalCells(d)))
}

func (s *setup) generate() (err error) {
	f := s.flags
	if f.density == 0 && f.units != md.LJ {
		return s.noDefault("density", "--density")
	}
	d, density := int(cmp.Or(f.dimension, 3)), cmp.Or(f.density, defaultDensity)
	switch cells := f.crystalCells(d); {
	case f.random > 0:
		s.state, err = md.Scattered(int(f.random), density, d == 2, f.seed)
	case len(cells) != d:
		return cli.WrongCall("for --cells in %d dimensions, %s", d, cellsUsage)
	case d == 2:
		s.state, err = md.Hexagonal([2]int(cells), density)
	default:
		s.state, err = md.FCC([3]int(cells), density)
	}
	if err == nil && f.fractions != nil {
		err = s.state.Blend(f.fractions, f.seed)
	}
	if err != nil {
		return cli.WrongCall("%w", err)
	}
	s.types, s.state.Mass = len(s.state.Mass), nil
	return nil
}

// isCheckpoint looks only into a regular file, since that would empty a pipe.
func isCheckpoint(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, 64))
	return checkpoint.Recognise(head)
}

func (s *setup) read() (err error) {
	f := s.flags
	var file *snapshot.Snapshot
	if process.Any(f.format == input.Auto && isCheckpoint(f.input)) {
		if f.frame != -1 && f.frame != 0 {
			return cli.WrongCall("%s is a checkpoint, which has one frame", f.input)
		}
		saved, err := md.Load(f.input)
		if err != nil {
			return err
		}
		file = saved.Snapshot()
		for _, p := range saved.Parameters {
			if (p.Name == "shift" && p.Value != md.NoShift.String() || p.Name == "tail" && p.Value == "true") && !f.has("shift", "tail") {
				s.note(fmt.Sprintf("the checkpoint's run had --%s, which --input does not take over", p.Name))
			}
		}
	} else if file, err = input.Read(f.input, f.format, int(f.frame)); err != nil {
		return err
	}
	s.state, s.types, s.file = md.FromSnapshot(file), file.Types, fileSettings{file.Units, file.PairStyle, file.Pairs}
	return s.takeUnits(f.input)
}

func (s *setup) velocities() error {
	f := s.flags
	given, moving := f.has("temperature"), process.Any(s.state.Velocity != nil)
	if moving && (f.ensemble == md.NVT || f.ensemble == md.NPT) {
		// A chain only scales velocities, so from rest it would amplify rounding errors.
		if moving = process.Any(slices.ContainsFunc(s.state.Velocity, func(v [3]float64) bool { return v != [3]float64{} })); !moving {
			s.note("the file's velocities are all zero, so they are drawn at the thermostat's temperature")
		}
	}
	switch {
	case moving && given && f.ensemble == md.NVE:
		s.note("the file's velocities are used, so --temperature has no effect")
	case moving:
	case !given && f.input != "":
		s.note("the file has no velocities, so the atoms start at rest")
	case !given && s.config.Units != md.LJ:
		return s.noDefault("temperature", "--temperature")
	default:
		s.state.Thermalize(s.temperature(), s.config.Units, f.seed)
	}
	return nil
}

func (s *setup) temperature() float64 {
	if s.flags.has("temperature") || s.flags.input != "" {
		return s.flags.temperature
	}
	return defaultTemperature
}
