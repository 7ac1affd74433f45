// Weft-bench measures what this machine delivers, and races Weft against LAMMPS
// and GROMACS. See docs/performance.md.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/weft-hpc/weft/bench"
	"github.com/weft-hpc/weft/cmd/internal/cli"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
)

const about = `Usage: weft-bench [CASE] [flags]

With no case it runs them all. The cases are:
  fma         peak arithmetic
  bandwidth   a triad through memory; the grid counts elements
  axpy        z = a*x + y on fermion fields
  su3         z = x*y on colour matrices
  laplacian   the nearest-neighbour stencil on real numbers
  plaquette   the mean plaquette of a gauge field
  meson       a trace of two propagators and four gamma matrices
  wilson      the Wilson hopping term
  dwf         the same on 16 slices of a domain wall
  cg          one iteration of a red-black Wilson solve
  lj          the Lennard-Jones liquid; the grid counts fcc cells
  halo        the faces that a stencil exchanges between ranks
  collectives each strategy of each collective; the grid counts a message's numbers
  race        lj beside LAMMPS and GROMACS, where they are installed
  scenes      many kinds of dynamics beside LAMMPS; names after it choose among them`

const examples = `  weft-bench
  weft-bench lj --grid 40.40.40 --precision single --threads 1
  WEFT_LAMMPS=lmp WEFT_GROMACS=gmx weft-bench race`

const race = "race"

type flags struct {
	machine    lattice.Flags
	precisions []bench.Precision
	json       bool
}

func main() { cli.Main(command) }

func command(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	c := cli.New("weft-bench", about, examples, stdout, stderr)
	f := &flags{precisions: []bench.Precision{bench.Single, bench.Double}}
	cli.Choice(c, &f.precisions[0], "precision", "for lj, single means mixed (both)", bench.Single, bench.Double)
	c.Flags.BoolVar(&f.json, "json", false, "print one JSON line for each measurement")
	c.Group("Benchmark")
	return c.Run(func() (err error) {
		f.machine, err = lattice.ParseFlags(c.Flags, args, lattice.WithGrid())
		return err
	}, func() error {
		if c.Flags.Changed("precision") {
			f.precisions = f.precisions[:1]
		}
		if c.Flags.Arg(0) == "scenes" {
			return f.scenes(ctx, c.Flags.Args()[1:], stdout)
		}
		cases, races, err := f.choose(c.Flags.Args())
		if err != nil {
			return err
		}
		suite, err := bench.NewSuite(f.machine.Options)
		if err != nil {
			return err
		}
		if err := f.measure(ctx, suite, cases, stdout); err != nil || !races {
			return err
		}
		return f.race(ctx, suite, stdout)
	})
}

// choose returns the cases that the arguments name, and whether the race is one.
func (f *flags) choose(args []string) (cases []bench.Case, races bool, err error) {
	cases, races = bench.Cases(), len(args) == 0 && process.Count() == 1
	if len(args) > 0 {
		races = args[0] == race
		cases = slices.DeleteFunc(cases, func(c bench.Case) bool { return c.String() != args[0] })
		if args[0] == "operations" {
			cases = bench.Operations()
		}
	}
	switch {
	case len(args) > 1:
		err = fmt.Errorf("stray argument %q: name one case, or none for all", args[1])
	case len(cases) == 0 && !races:
		err = fmt.Errorf("unknown case %q: use one of %v or %s", args[0], bench.Cases(), race)
	case f.machine.Grid != nil && len(args) == 0:
		err = fmt.Errorf("--grid means something else to each case: name one")
	case f.machine.Decomposition != nil && len(args) == 0:
		err = fmt.Errorf("the cases differ in their directions, so a decomposition needs one named")
	case races:
		err = bench.LJ.Check(f.machine.Grid, f.machine.Options)
	case len(args) > 0:
		err = cases[0].Check(f.machine.Grid, f.machine.Options)
	}
	if err != nil {
		return nil, false, cli.WrongCall("%w", err)
	}
	return cases, races, nil
}

func (f *flags) measure(ctx context.Context, suite *bench.Suite, cases []bench.Case, w io.Writer) error {
	if !f.json && len(cases) > 0 {
		fmt.Fprintf(w, "%-16s %-12s %-9s %-7s %7s %10s %9s %9s  %s\n", "case", "grid", "precision", "simd", "threads", "seconds", "rate", "ceiling", "unit")
	}
	for _, c := range cases {
		for _, precision := range f.precisions {
			if !c.Has(precision) {
				continue
			}
			r, err := suite.Run(ctx, c, precision, f.machine.Grid)
			switch {
			case err != nil:
			case f.json:
				if !f.machine.ShowLayout {
					r.Layout = ""
				}
				err = json.NewEncoder(w).Encode(r)
			default:
				_, err = fmt.Fprintf(w, "%-16v %-12v %-9v %-7s %7d %10.3g %9.1f %9.1f  %s\n",
					r.Case, comms.Cartesian(r.Grid), r.Precision, r.SIMD, r.Threads, r.Seconds, r.Rate, r.Ceiling, r.Unit)
			}
			if err := process.Agree(err); err != nil {
				return err
			}
			if !f.json {
				f.details(&r, w)
			}
		}
	}
	return nil
}

// details prints what does not fit a row of the table.
func (f *flags) details(r *bench.Result, w io.Writer) {
	if f.machine.ShowLayout && r.Layout != "" {
		fmt.Fprintf(w, "%-10s %s\n", "", r.Layout)
	}
	for _, e := range r.Exchanges {
		fmt.Fprintf(w, "%-10s %-22s %4d ranks %10.3g s %8.2f GB/s, from a rank at most %d messages and %d bytes\n", "", e.Strategy, e.Ranks, e.Seconds, e.Rate, e.Messages, e.Bytes)
	}
	if r.Profile != nil {
		fmt.Fprintln(w, r.Profile)
	}
}

func (f *flags) race(ctx context.Context, suite *bench.Suite, w io.Writer) error {
	cells := f.machine.Grid
	if cells == nil {
		cells = []int{20, 20, 20}
	}
	atoms := 4 * float64(cells[0]) * float64(cells[1]) * float64(cells[2])
	steps := 100 * int(min(100, max(3, 128e3/atoms))) // a second or more for the fastest peer
	entries, err := suite.Race(ctx, cells, steps, 4)
	if err != nil {
		return err
	}
	if !f.json {
		fmt.Fprintf(w, "\nRace: %d steps of %.0f atoms of liquid, best of 4, in M atom-steps/s\n", steps, atoms)
	}
	for _, e := range entries {
		switch ratio := ""; {
		case !slices.Contains(f.precisions, e.Precision):
		case f.json:
			err = json.NewEncoder(w).Encode(map[string]*bench.Entry{race: e})
		default:
			if e.Versus != "" {
				ratio = fmt.Sprintf("%.2fx %s", e.Ratio, e.Versus)
			}
			_, err = fmt.Fprintf(w, "%-8s %-7v %2d thr %7.2f  %-26s %s\n", e.Program, e.Precision, e.Threads, e.Rate, ratio, e.Settings)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
