package main

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/weft-hpc/weft/cmd/internal/cli"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/md/input"
)

// flags is the command line. A number that is not given is zero, unless it has
// a default in every system of units.
type flags struct {
	set     *pflag.FlagSet
	machine lattice.Flags
	// given has the values of the flags that a checkpoint keeps.
	given map[string][]string

	cells                []int
	random, frame        int64
	density, temperature float64
	fractions            []float64
	seed                 uint64
	input                string
	format               input.Format
	units                md.Units
	masses               []mass
	dimension            dimension
	pads                 []pad
	walled               [3]bool
	wall                 md.Wall

	potential md.PairPotential

	minimize        bool
	goal            md.Goal
	steps           int64
	dt              float64
	ensemble        md.Ensemble
	ramp            md.Ramp
	pressure        float64
	tdamp, pdamp    float64
	precision       lattice.Precision
	thermo, every   int64
	write           elements
	force, json     bool
	resume          bool
	checkpointEvery int64

	out, checkpoint, dump, xyz, data, plot string

	equilibrate, sample, bins, slices int64
	rdf, msd                          bool
	reach                             float64
}

// elements says what a frame holds.
type elements struct{ position, velocity, force bool }

func defineFlags(c *cli.Command) *flags {
	set := c.Flags
	f := &flags{set: set, given: map[string][]string{}, write: elements{position: true},
		frame: -1, steps: 1000, thermo: 100, every: 100, bins: 100, goal: md.Goal{Force: 1e-6, Iterations: 10000}}
	set.Func("cells", "`N` the crystal's unit cells on each axis, as 20 or 20x20x40 (20)", f.parseCells)
	count(set, &f.random, "random", "`N` so many atoms at random places, minimised, in place of the crystal", 1)
	number(set, &f.density, "density", "`RHO` atoms per unit volume (0.8442 in lj units)", aboveZero)
	set.Func("fractions", "`LIST` the proportions of the types, dealt at random, as 80,20 (one type)", f.parseFractions)
	number(set, &f.temperature, "temperature", "`T` the starting temperature, and a thermostat's (1.44 in lj units without --input)", notNegative)
	set.Uint64Var(&f.seed, "seed", 1, "`N` the seed of all random numbers (1)")
	set.StringVar(&f.input, "input", "", "`FILE` start from LAMMPS data, extended XYZ, H5MD or a checkpoint's atoms")
	cli.Choice(c, &f.format, "format", "the input's format (auto: by its content)", input.Auto, input.Data, input.XYZ, input.H5MD)
	count(set, &f.frame, "frame", "`N` the input's frame, from 0; -1 is the last (-1)", math.MinInt32)
	cli.Choice(c, &f.units, "units", "the system of units (what the file says, else lj)", md.LJ, md.Real, md.Metal)
	set.Func("mass", "`\"[TYPE] M\"` a mass; repeatable (what the file says, else 1 in lj units)", f.parseMass)
	c.Group("Start")

	cli.Choice(c, &f.dimension, "dimension", "the dimensions (what the file says, else 3)", 2, 3)
	set.Func("pad", "`\"AXES LENGTH\"` add empty space at both ends, as \"z 20\"; repeatable", f.parsePad)
	set.Func("wall", "`\"AXES [KIND EPS SIGMA CUT]\"` end these axes in walls: reflect, lj93 or lj126 (reflect)", f.parseWall)
	c.Group("Box")

	set.Func("pair", "`\"I J EPS SIGMA [CUT]\"` coefficients in place of the file's; * is any type; repeatable (1 and 1 in lj units)", f.parsePair)
	cli.Choice(c, &f.potential.Mix, "mix", "the mean sigma of unlike pairs that are not given (geometric)", md.Geometric, md.Arithmetic)
	set.StringVar(&f.potential.Formula, "potential", "", "`FORMULA` U in r, and in epsilon and sigma if it likes (Lennard-Jones)")
	number(set, &f.potential.Cutoff, "cutoff", "`R` the cutoff, as a length (what the file says, else 2.5 sigma)", aboveZero)
	cli.Choice(c, &f.potential.Shift, "shift", "what goes to zero at the cutoff (none)", md.NoShift, md.EnergyShift, md.ForceShift)
	set.BoolVar(&f.potential.Tail, "tail", false, "correct energy and pressure for the pairs beyond the cutoff")
	c.Group("Potential")

	set.BoolVar(&f.minimize, "minimize", false, "first take the start to a minimum of the energy")
	number(set, &f.goal.Force, "minimize-force", "`F` the largest force at the minimum (1e-6)", aboveZero)
	count(set, &f.goal.Iterations, "minimize-steps", "`N` the most iterations (10000)", 1)
	count(set, &f.steps, "steps", "`N` the step to reach; 0 evaluates the start (1000)", 0)
	number(set, &f.dt, "dt", "`DT` the time step (0.005 in lj, 1 in real, 0.001 in metal units)", aboveZero)
	cli.Choice(c, &f.ensemble, "ensemble", "nvt and npt are by Nosé-Hoover chains (nve)", md.NVE, md.NVT, md.LangevinNVT, md.NPT)
	number(set, &f.ramp.Temperature, "ramp-to", "`T` take the thermostat linearly to this temperature", notNegative)
	count(set, &f.ramp.Step, "ramp-steps", "`N` the step at which the ramp ends (--steps)", 1)
	number(set, &f.pressure, "pressure", "`P` the pressure, for npt", anySign)
	number(set, &f.tdamp, "tdamp", "`TIME` the thermostat's damping time (100 steps)", aboveZero)
	number(set, &f.pdamp, "pdamp", "`TIME` the barostat's damping time (1000 steps)", aboveZero)
	cli.Choice(c, &f.precision, "precision", "the precision; mixed has pair terms in float32 (double)", lattice.Double, lattice.Mixed)
	c.Group("Run")

	count(set, &f.equilibrate, "equilibrate", "`N` begin all analysis at this step, and print the averages (0)", 0)
	count(set, &f.sample, "sample", "`N` the steps between samples (--thermo)", 1)
	set.BoolVar(&f.rdf, "rdf", false, "gather g(r), for all atoms and for each two types")
	count(set, &f.bins, "rdf-bins", "`N` its bins (100)", 1)
	number(set, &f.reach, "rdf-range", "`R` its longest distance (the cutoff)", aboveZero)
	set.BoolVar(&f.msd, "msd", false, "add each type's mean squared displacement to the thermo rows")
	count(set, &f.slices, "slices", "`N` gather the density in so many slices along z, or y in two dimensions", 1)
	set.StringVar(&f.plot, "plot", "", "`FILE` draw the thermo curves, g(r) and the atoms as a PNG, at the end")
	c.Group("Analysis")

	count(set, &f.thermo, "thermo", "`N` the steps between thermo rows; 0 for first and last only (100)", 0)
	set.StringVar(&f.out, "out", "", "`FILE` the H5MD trajectory to write, or none (md.h5md, md.1.h5md, ...)")
	count(set, &f.every, "every", "`N` the steps between frames (100)", 1)
	set.Func("write", "`LIST` what a frame holds: any of position,velocity,force (position)", f.parseWrite)
	set.StringVar(&f.dump, "dump", "", "`FILE` write the frames as a LAMMPS dump too")
	set.StringVar(&f.xyz, "xyz", "", "`FILE` write the frames as extended XYZ too")
	set.StringVar(&f.data, "write-data", "", "`FILE` write the last state as a LAMMPS data file")
	count(set, &f.checkpointEvery, "checkpoint-every", "`N` the steps between checkpoints (every ten minutes, and at the end)", 1)
	set.VisitAll(func(flag *pflag.Flag) { flag.Value = kept{flag.Value, flag.Name, f.given} })
	set.StringVar(&f.checkpoint, "checkpoint", "", "`FILE` the checkpoint (the trajectory's name plus .ckpt)")
	set.BoolVar(&f.resume, "resume", false, "go on from the checkpoint, or start if there is none yet")
	set.BoolVar(&f.force, "force", false, "overwrite the files that the flags name")
	set.BoolVar(&f.json, "json", false, "print JSON Lines in place of the table")
	c.Group("Output")
	return f
}

// kept is a flag that notes its values.
type kept struct {
	pflag.Value
	name  string
	given map[string][]string
}

func (k kept) Set(text string) error {
	k.given[k.name] = append(k.given[k.name], text)
	return k.Value.Set(text)
}

// has reports whether some of these flags are given.
func (f *flags) has(names ...string) bool { return slices.ContainsFunc(names, f.set.Changed) }

func (f *flags) minimizes() bool {
	return f.minimize || f.has("minimize-force", "minimize-steps") || f.random > 0 && !f.has("minimize")
}

func (f *flags) gathersRDF() bool { return f.rdf || f.has("rdf-bins", "rdf-range") }

func (f *flags) samplesEvery() int64 { return cmp.Or(f.sample, f.thermo, 100) }

// file is a flag that names one.
type file struct {
	flag string
	path *string
}

// outputs returns the flags that name a file to write, whether given or not.
func (f *flags) outputs() []file {
	return []file{{"out", &f.out}, {"checkpoint", &f.checkpoint}, {"dump", &f.dump}, {"xyz", &f.xyz}, {"write-data", &f.data}, {"plot", &f.plot}}
}

// checkWords refuses a command line that cannot be what was meant.
func (f *flags) checkWords() error {
	// A flag taken for a file name leaves its own value stray, so this comes first.
	for _, file := range append(f.outputs(), file{"input", &f.input}) {
		if f.has(file.flag) && *file.path == "" {
			return cli.WrongCall("--%s needs a file name", file.flag)
		}
		if strings.HasPrefix(*file.path, "--") {
			return cli.WrongCall("--%s needs a file name, and %s looks like a flag: for a file of that name, write ./%[2]s", file.flag, *file.path)
		}
		if *file.path == none && file.flag != "out" && file.flag != "input" {
			return cli.WrongCall("only --out takes none: leave --%s out, or for a file of that name write ./none", file.flag)
		}
	}
	switch {
	case f.set.NArg() > 0:
		return cli.WrongCall("stray argument %q: a file to start from goes after --input, and a value with spaces goes in quotes", f.set.Arg(0))
	case f.has("potential") && strings.TrimSpace(f.potential.Formula) == "":
		return cli.WrongCall("--potential needs a formula in r")
	case f.resume && f.checkpoint == "" && (f.out == "" || f.out == none):
		return cli.WrongCall("--resume needs --out or --checkpoint, to find the run")
	}
	return nil
}

// checkTogether refuses flags that exclude each other, or that would have no effect.
func (f *flags) checkTogether() error {
	thermostat := f.ensemble != md.NVE
	for _, rule := range []struct {
		flags   string
		allowed bool
		reason  string
	}{
		{"cells random density fractions", !f.has("input"), "describes atoms to make and --input a file: give one or the other"},
		{"cells", !f.has("random"), "describes a crystal and --random a gas: give one or the other"},
		{"format frame", f.has("input"), "needs --input"},
		{"tdamp ramp-to", thermostat, "needs a thermostat: give --ensemble nvt, langevin or npt"},
		{"ramp-steps", f.has("ramp-to"), "needs --ramp-to"},
		{"pressure pdamp", f.ensemble == md.NPT, "needs --ensemble npt"},
		{"ensemble", f.ensemble != md.NPT || f.has("pressure"), "npt needs --pressure"},
		{"ensemble", !thermostat || !f.has("input") || f.has("temperature"), f.ensemble.String() + " needs --temperature with --input"},
		{"pair mix", f.potential.NeedsPairs(), "has no effect, since the formula has no epsilon and no sigma"},
		{"checkpoint-every", f.out != none || f.checkpoint != "", "needs --checkpoint when there is no trajectory"},
		{"rdf rdf-bins rdf-range slices", f.out != none || f.plot != "" || f.checkpoint != "", "gives a result for the trajectory or for --plot, and there is neither"},
		{"slices", f.slices <= maxSlices, "takes up to 100000"},
	} {
		for flag := range strings.FieldsSeq(rule.flags) {
			if f.has(flag) && !rule.allowed {
				return cli.WrongCall("--%s %s", flag, rule.reason)
			}
		}
	}
	return nil
}

const maxSlices = 100000
