package main

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/weft-hpc/weft/cmd/internal/cli"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/md/snapshot"
)

// flags is the command line. A number that is not given is zero, unless it has
// a default in every system of units.
type flags struct {
	set     *pflag.FlagSet
	machine lattice.Flags

	cells                      [3]int
	density, temperature, mass float64
	seed                       uint64
	input                      string
	units                      md.Units

	pairs  []snapshot.Pair // type 0 stands for *
	cutoff float64
	shift  md.Shift
	tail   bool

	steps     int64
	dt        float64
	precision lattice.Precision

	thermo, every int64
	out           string
	write         elements
	force, json   bool
}

// elements says what a frame holds.
type elements struct{ position, velocity, force bool }

type ensemble struct{}

func (ensemble) String() string { return "nve" }

func defineFlags(c *cli.Command) *flags {
	set := c.Flags
	f := &flags{set: set, cells: [3]int{20, 20, 20}, write: elements{position: true}}
	set.Func("cells", "`N` the fcc crystal's unit cells on each axis, as 20 or 20x20x40 (20)", f.parseCells)
	number(set, &f.density, "density", "`RHO` the crystal's atoms per unit volume (0.8442 in lj units)", false)
	number(set, &f.temperature, "temperature", "`T` the starting temperature (1.44 for a crystal in lj units)", true)
	set.Uint64Var(&f.seed, "seed", 1, "`N` the seed of the starting velocities (1)")
	set.StringVar(&f.input, "input", "", "`FILE` a LAMMPS data file to start from, in place of the crystal")
	cli.Choice(c, &f.units, "units", "the system of units (what the file says, else lj)", md.LJ, md.Real, md.Metal)
	number(set, &f.mass, "mass", "`M` the mass of an atom (what the file says, else 1 in lj units)", false)
	c.Group("Start")

	set.Func("pair", "`\"I J EPS SIGMA [CUT]\"` coefficients in place of the file's; * is any type (1 and 1 in lj units)", f.parsePair)
	number(set, &f.cutoff, "cutoff", "`R` the cutoff, as a length (what the file says, else 2.5 sigma)", false)
	cli.Choice(c, &f.shift, "shift", "what goes to zero at the cutoff (none)", md.NoShift, md.EnergyShift, md.ForceShift)
	set.BoolVar(&f.tail, "tail", false, "correct energy and pressure for the pairs beyond the cutoff")
	c.Group("Potential")

	f.steps, f.thermo, f.every = 1000, 100, 100
	count(set, &f.steps, "steps", "`N` the number of steps; 0 evaluates the start (1000)", 0)
	number(set, &f.dt, "dt", "`DT` the time step (0.005 in lj, 1 in real, 0.001 in metal units)", false)
	cli.Choice(c, new(ensemble), "ensemble", "the ensemble: constant energy", ensemble{})
	cli.Choice(c, &f.precision, "precision", "the precision; mixed has pair terms in float32 (double)", lattice.Double, lattice.Mixed)
	c.Group("Run")

	count(set, &f.thermo, "thermo", "`N` the steps between thermo rows; 0 for first and last only (100)", 0)
	set.StringVar(&f.out, "out", "", "`FILE` the H5MD trajectory to write, or none (md.h5md, md.1.h5md, ...)")
	count(set, &f.every, "every", "`N` the steps between frames (100)", 1)
	set.Func("write", "`LIST` what a frame holds: any of position,velocity,force (position)", f.parseWrite)
	set.BoolVar(&f.force, "force", false, "overwrite the file that --out names")
	set.BoolVar(&f.json, "json", false, "print JSON Lines in place of the table")
	c.Group("Output")
	return f
}

func parseNumber(text string, zeroAllowed bool) (float64, error) {
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case err == nil && (x > 0 || x == 0 && zeroAllowed) && !math.IsInf(x, 0):
		return x, nil
	case zeroAllowed:
		return 0, errors.New("give a number that is not negative")
	}
	return 0, errors.New("give a positive number")
}

func number(set *pflag.FlagSet, value *float64, name, usage string, zeroAllowed bool) {
	set.Func(name, usage, func(text string) (err error) {
		*value, err = parseNumber(text, zeroAllowed)
		return err
	})
}

// count reads decimal only: pflag's own integers would take 010 for eight.
func count(set *pflag.FlagSet, value *int64, name, usage string, least int64) {
	set.Func(name, usage, func(text string) (err error) {
		if *value, err = strconv.ParseInt(text, 10, 62); err != nil || *value < least {
			return errors.New("give a whole number of at least " + strconv.FormatInt(least, 10) + ", in plain digits")
		}
		return nil
	})
}

func (f *flags) parseCells(text string) error {
	cells, err := lattice.ParseExtents(text)
	if len(cells) == 1 {
		cells = slices.Repeat(cells, 3)
	}
	if err != nil || len(cells) != 3 {
		return errors.New("give one positive whole number or three, as in 20 or 20x20x40")
	}
	f.cells = [3]int(cells)
	return nil
}

func (f *flags) parsePair(text string) (err error) {
	words := strings.Fields(text)
	if len(words) != 4 && len(words) != 5 {
		return errors.New(`write "I J EPSILON SIGMA" or "I J EPSILON SIGMA CUTOFF", in quotes`)
	}
	var p snapshot.Pair
	for i, kind := range []*int{&p.I, &p.J} {
		if words[i] != "*" {
			if *kind, err = strconv.Atoi(words[i]); err != nil || *kind < 1 {
				return errors.New("an atom type is a positive whole number, or *")
			}
		}
	}
	for i, value := range []*float64{&p.Epsilon, &p.Sigma, &p.Cutoff}[:len(words)-2] {
		if *value, err = parseNumber(words[2+i], i == 0); err != nil {
			return errors.New("for " + []string{"epsilon", "sigma", "the cutoff"}[i] + ", " + err.Error())
		}
	}
	f.pairs = append(f.pairs, p)
	return nil
}

func (f *flags) parseWrite(text string) error {
	f.write = elements{}
	wanted := map[string]*bool{"position": &f.write.position, "velocity": &f.write.velocity, "force": &f.write.force}
	for word := range strings.SplitSeq(text, ",") {
		element := wanted[strings.TrimSpace(word)]
		if element == nil {
			return errors.New("list some of position, velocity and force, with commas")
		}
		*element = true
	}
	return nil
}

// check refuses flags that do not go together.
func (f *flags) check() error {
	// A flag taken for a file name leaves its own value stray, so this comes first.
	for name, value := range map[string]string{"input": f.input, "out": f.out} {
		if f.set.Changed(name) && value == "" {
			return cli.WrongCall("--%s needs a file name", name)
		}
		if strings.HasPrefix(value, "--") {
			return cli.WrongCall("--%s needs a file name, and %s looks like a flag: for a file of that name, write ./%[2]s", name, value)
		}
	}
	if f.set.NArg() > 0 {
		return cli.WrongCall("stray argument %q: a data file goes after --input", f.set.Arg(0))
	}
	for _, name := range []string{"cells", "density"} {
		if f.set.Changed("input") && f.set.Changed(name) {
			return cli.WrongCall("--%s describes a crystal and --input a file: give one or the other", name)
		}
	}
	if err := f.machine.Check(3); err != nil {
		return cli.WrongCall("%w", err)
	}
	return nil
}
