// Weft-bench measures what this machine delivers, and races Weft against LAMMPS
// and GROMACS. See docs/bench.md.
package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/weft-hpc/weft/bench"
	"github.com/weft-hpc/weft/cmd/internal/cli"
	"github.com/weft-hpc/weft/lattice"
)

// The words that stand where a case may.
const (
	operations = "operations"
	race       = "race"
	scenes     = "scenes"
)

func about() string {
	var b strings.Builder
	b.WriteString(`Usage: weft-bench [CASE] [flags]

With no case it runs the whole suite in about a minute: each instruction set, both
precisions, and one thread to all. --simd, --precision and --threads narrow that.

Cases:`)
	entry := func(name, about string) { fmt.Fprintf(&b, "\n  %-17s %s", name, about) }
	for _, c := range bench.Cases() {
		entry(c.String(), c.About())
	}
	b.WriteString("\n\nIn place of a case:")
	entry(operations, fmt.Sprintf("all from %v on, in one table", bench.Operations()[0]))
	entry(race, "lj beside LAMMPS and GROMACS, where they are installed")
	entry(scenes, "many kinds of dynamics beside LAMMPS; names after it choose among them")
	return b.String()
}

const examples = `  weft-bench --plot machine.png
  weft-bench lj --grid 40.40.40 --precision single --threads 1
  weft-bench laplacian --sweep --plot laplacian.png
  weft-bench operations --format go > new.txt && benchstat old.txt new.txt
  WEFT_LAMMPS=lmp WEFT_GROMACS=gmx weft-bench race`

type flags struct {
	machine    lattice.Flags
	precisions []bench.Precision
	format     format
	sweep      bool
	plot       string
	duration   time.Duration
	// given reports whether the call has a flag.
	given func(name string) bool
}

func main() { cli.Main(command) }

func command(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	c := cli.New("weft-bench", about(), examples, stdout, stderr)
	f := &flags{precisions: []bench.Precision{bench.Single, bench.Double}, given: c.Flags.Changed}
	cli.Choice(c, &f.precisions[0], "precision", "for lj, single means mixed (both)", bench.Single, bench.Double)
	c.Flags.BoolVar(&f.sweep, "sweep", false, "run the case at sizes from the first cache to memory")
	c.Flags.DurationVar(&f.duration, "duration", 0, "the `time` for each measurement (500ms; 150ms in the suite and in a sweep)")
	c.Group("Benchmark")
	cli.Choice(c, &f.format, "format", "go is for benchstat (table)", asTable, asJSON, asGo)
	json := c.Flags.Bool("json", false, "print one JSON line for each measurement, as --format json")
	c.Flags.StringVar(&f.plot, "plot", "", "draw the rooflines and the sweeps in this PNG `file`")
	c.Group("Output")
	return c.Run(func() (err error) {
		f.machine, err = lattice.ParseFlags(c.Flags, args, lattice.WithGrid())
		return err
	}, func() error {
		if f.given("precision") {
			f.precisions = f.precisions[:1]
		}
		if *json {
			if f.given("format") && f.format != asJSON {
				return cli.WrongCall("--json and --format %v disagree: give one", f.format)
			}
			f.format = asJSON
		}
		return f.run(ctx, c.Flags.Args(), stdout)
	})
}

func (f *flags) run(ctx context.Context, args []string, w io.Writer) error {
	name := ""
	if len(args) > 0 {
		name = args[0]
	}
	switch {
	case len(args) > 1 && name != scenes:
		return cli.WrongCall("stray argument %q: name one case, or none for all", args[1])
	case f.duration < 0:
		return cli.WrongCall("--duration cannot be negative")
	case name != race && name != scenes:
		return f.measure(ctx, name, w)
	case f.sweep || f.given("plot") || f.given("duration") || f.format == asGo:
		return cli.WrongCall("%s takes none of --sweep, --plot, --duration and --format go", name)
	case name == race:
		return f.race(ctx, w)
	}
	return f.scenes(ctx, args[1:], w)
}
