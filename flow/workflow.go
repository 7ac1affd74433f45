package flow

import (
	"context"
	"fmt"
	"time"

	"github.com/weft-hpc/weft/flow/internal/element"
	"github.com/weft-hpc/weft/lattice"
)

// Workflow is a set of named modules, and the parameters of their run. Relative
// paths start at the working directory.
type Workflow struct {
	// Registry names the modules' types. It may be nil.
	Registry *Registry
	// RunID is part of every random seed.
	RunID        string
	Trajectories Range
	// Grid is the extents of the lattice, if a module needs one.
	Grid      []int
	Databases Databases
	Scheduler Scheduler
	// Order, if it is set, names all modules in the order in which they are to run.
	Order []string
	// GraphFile names a Graphviz file that [Job.Check] writes, and ScheduleFile a
	// list of the modules in their order that [Job.Run] writes.
	GraphFile, ScheduleFile string

	entries []entry
	// What Load has read, and found wrong.
	source  string
	inputs  []string
	faults  []problem
	lines   *element.Element // the parameters
	partial bool             // the parameters have faults
}

// DefaultCatalogue is the result catalogue of a workflow that names none.
const DefaultCatalogue = "weft-results.db"

// Databases names the SQLite files of a run.
type Databases struct {
	// Application describes the run so that [Load] can rebuild it. It may be empty.
	Application string
	// Result is the catalogue of result files; by default [DefaultCatalogue].
	Result string
	// StatBase starts the name of the log of memory. It may be empty.
	StatBase string
	// StatPeriod is the time between the log's samples; by default half a second.
	StatPeriod time.Duration
}

// Range is the trajectories from Start up to End, which is left out.
type Range struct {
	Start int `xml:"start"`
	End   int `xml:"end"`
	Step  int `xml:"step"`
}

const maxTrajectories = 1_000_000

func (r Range) check() error {
	switch {
	case r.Step < 1:
		return fmt.Errorf("the trajectories' step is %d: make it 1 or more", r.Step)
	case r.Start < 0:
		return fmt.Errorf("the trajectories start at %d: make that 0 or more", r.Start)
	case r.End <= r.Start:
		return fmt.Errorf("there is no trajectory from %d to %d: the end is left out, so put it above the start", r.Start, r.End)
	case r.count() > maxTrajectories:
		return fmt.Errorf("there are more than %d trajectories: split the run", maxTrajectories)
	}
	return nil
}

func (r Range) count() int { return (r.End-r.Start-1)/r.Step + 1 }

func (r Range) all(yield func(int) bool) {
	for i := 0; i < r.count() && yield(r.Start+i*r.Step); i++ {
	}
}

// Scheduler is a way to order modules.
type Scheduler int

const (
	// LeastMemory searches for the order with the lowest peak.
	LeastMemory Scheduler = iota
	// AsListed keeps the modules' own order, with each one's inputs moved before it.
	AsListed
)

// MarshalText returns Hadrons' name for the scheduler.
func (s Scheduler) MarshalText() ([]byte, error) {
	if s == AsListed {
		return []byte("naive"), nil
	}
	return []byte("genetic"), nil
}

// UnmarshalText reads Hadrons' name for a scheduler.
func (s *Scheduler) UnmarshalText(text []byte) error {
	switch string(text) {
	case "genetic":
		*s = LeastMemory
	case "naive":
		*s = AsListed
	default:
		return fmt.Errorf("%.40q is neither genetic nor naive", text)
	}
	return nil
}

// entry is a module as it was given.
type entry struct {
	name, kind string
	module     Module           // nil if Load has found faults in it
	element    *element.Element // nil unless it came from Load
}

// Add adds a module. It may come before those that make its inputs.
func (w *Workflow) Add(name string, m Module) {
	w.entries = append(w.entries, entry{name: name, kind: w.Registry.nameOf(m), module: m})
}

// Options says how to run a workflow. None of them makes a rerun repeat a result.
type Options struct {
	Machine lattice.Options
	// Force replaces result files that this workflow did not make from its present
	// parameters and inputs. Without it they are an error.
	Force bool
	// Progress, if it is set, hears of each module that has run or been skipped. Its
	// error ends the run.
	Progress func(Report) error
	// Notice, if it is set, hears in process 0 of what is no error but should be known.
	Notice func(string)
}

// Run plans, checks and runs the workflow.
func (w *Workflow) Run(ctx context.Context, options Options) error {
	job, err := w.Plan(ctx, options)
	if err != nil {
		return err
	}
	defer job.Close()
	_, err = job.Run(ctx)
	return err
}
