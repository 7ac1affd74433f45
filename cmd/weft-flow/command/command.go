// Package command is weft-flow for any set of modules, so that a program of a few
// lines has its flags and output with modules of its own.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/weft-hpc/weft/cmd/internal/cli"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/lattice"
)

const about = `Usage: weft-flow FILE [flags]

Runs the modules of a Hadrons parameter file for each of its trajectories, in an
order that keeps memory low. FILE may also be the application database of an
earlier run. Running it again skips the results that are complete.`

const examples = `  weft-flow spectrum.xml --grid 48.48.48.96 --dry-run --graph spectrum.dot
  weft-flow spectrum.xml --grid 4.4.4.8
  mpirun -n 2 weft-flow spectrum.xml --grid 16.16.16.32 --mpi 1.1.1.2
  weft-flow application.db`

// Main runs the command with the process's arguments, and exits if it fails.
func Main(modules *flow.Registry) {
	cli.Main(func(ctx context.Context, args []string, stdout, stderr io.Writer) int {
		return run(ctx, modules, args, stdout, stderr)
	})
}

type flags struct {
	machine                    lattice.Flags
	dryRun, force, json, types bool
	graph                      string
}

func run(ctx context.Context, modules *flow.Registry, args []string, stdout, stderr io.Writer) int {
	c := cli.New("weft-flow", about, examples, stdout, stderr)
	var f flags
	c.Flags.BoolVar(&f.dryRun, "dry-run", false, "check everything, and print the schedule and its peak memory")
	c.Flags.BoolVar(&f.force, "force", false, "replace result files that come from other parameters or inputs")
	c.Group("Run")
	c.Flags.StringVar(&f.graph, "graph", "", "write the modules' graph to this Graphviz `file`")
	c.Flags.BoolVar(&f.json, "json", false, "print JSON Lines in place of the table")
	c.Flags.BoolVar(&f.types, "types", false, "list the module types and their options")
	c.Group("Output")
	return c.Run(func() (err error) {
		f.machine, err = lattice.ParseFlags(c.Flags, args, lattice.WithGrid())
		return err
	}, func() error {
		switch files := c.Flags.Args(); {
		case f.types && len(files) > 0:
			return cli.WrongCall("stray argument %q: --types takes no file", files[0])
		case f.types:
			return listTypes(stdout, modules)
		case len(files) == 0:
			return cli.WrongCall("name a parameter file or an application database")
		case len(files) > 1:
			return cli.WrongCall("stray argument %q: name one file", files[1])
		}
		w, err := f.load(c.Flags.Arg(0), modules)
		if err != nil {
			return err
		}
		return f.run(ctx, w, &printer{w: stdout, json: f.json}, stderr)
	})
}

func listTypes(w io.Writer, modules *flow.Registry) error {
	for _, name := range modules.Types() {
		if _, err := fmt.Fprintf(w, "%s: %s\n", name, strings.Join(modules.Options(name), ", ")); err != nil {
			return err
		}
	}
	return nil
}

func (f *flags) load(path string, modules *flow.Registry) (*flow.Workflow, error) {
	w, err := flow.Load(path, modules)
	if err != nil {
		return nil, err
	}
	if given := f.machine.Grid; w.Grid == nil {
		w.Grid = given
	} else if given != nil && !slices.Equal(given, w.Grid) {
		return nil, cli.WrongCall("the application database describes a run on %v: leave out --grid", comms.Cartesian(w.Grid))
	}
	if w.Grid != nil {
		if err := f.machine.Check(len(w.Grid)); err != nil {
			return nil, cli.WrongCall("%w", err)
		}
	}
	if f.graph != "" {
		w.GraphFile = f.graph
	}
	return w, nil
}

func (f *flags) run(ctx context.Context, w *flow.Workflow, p *printer, stderr io.Writer) error {
	job, err := w.Plan(ctx, flow.Options{
		Machine: f.machine.Options, Force: f.force, Progress: p.module,
		Notice: func(text string) { fmt.Fprintln(stderr, "weft-flow:", text) },
	})
	if errors.Is(err, flow.ErrNoGrid) {
		return cli.WrongCall("%w", err)
	} else if err != nil {
		return err
	}
	defer job.Close()
	p.fit(job.Schedule())
	if g := job.Grid(); g != nil && f.machine.ShowLayout {
		p.print(map[string]string{"layout": g.String()}, "%v\n", g)
	}
	if f.dryRun {
		// The schedule comes first, since it is of use even where the job cannot run.
		p.schedule(job)
		tally, err := job.Check(ctx)
		if err != nil {
			return err
		}
		p.checked(job, tally)
		return p.err
	}
	summary, err := job.Run(ctx)
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("%w; the same command goes on from the results that are complete", err)
	} else if err != nil {
		return err
	}
	p.summary(summary)
	if g := job.Grid(); g != nil && f.machine.Profile {
		profile := g.Profile()
		p.print(map[string]lattice.Profile{"profile": profile}, "\n%v\n", profile)
	}
	return p.err
}
