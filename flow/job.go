package flow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
)

// Job is a workflow whose modules fit together and have an order. It holds no field
// until it runs.
type Job struct {
	workflow Workflow
	options  Options
	grid     *lattice.Grid // nil unless a module has asked for it
	nodes    []*node       // by id
	objects  []*object     // by id
	order    []*node
	usage    []int64 // at each step of the order
	digests  digests
}

// Step is a module's place in the schedule.
type Step struct {
	Module string `json:"module"`
	Type   string `json:"type"`
	// Predicted is the bytes of objects and scratch in a process while it runs.
	Predicted int64 `json:"predicted_bytes"`
}

// Plan checks the modules' types, options and inputs, and orders them. Its error
// lists all the problems that it finds. It builds no field and touches no file.
func (w *Workflow) Plan(ctx context.Context, options Options) (*Job, error) {
	j := &Job{workflow: *w, options: options, digests: digests{}}
	p := &problems{w.source, slices.Clone(w.faults)}
	w.checkParameters(p)
	listed := j.planModules(p)
	err := process.Agree(p.err())
	if err == nil {
		err = process.Agree(j.schedule(ctx, listed))
	}
	if err != nil {
		j.Close()
		return nil, err
	}
	return j, nil
}

func (w *Workflow) checkParameters(p *problems) {
	line := func(name string) int {
		if w.lines == nil {
			return 0
		}
		return w.lines.Part(name).Line
	}
	if w.RunID == "" {
		p.at(line("runId"), "", errors.New("the runId is missing or empty: give the run a name, which seeds its random numbers"))
	}
	if !w.partial {
		p.at(line("trajCounter"), "", w.Trajectories.check())
	}
	if len(w.entries) == 0 {
		p.of(nil, errors.New("there are no modules: list them in <modules>"))
	}
}

// Close releases the lattice.
func (j *Job) Close() {
	if j.grid != nil {
		j.grid.Close()
	}
}

// Grid returns the modules' lattice, or nil if none has asked for it.
func (j *Job) Grid() *lattice.Grid { return j.grid }

// Schedule returns the steps of a trajectory in which nothing is skipped.
func (j *Job) Schedule() []Step {
	steps := make([]Step, len(j.order))
	for i, n := range j.order {
		steps[i] = Step{n.name, n.kind, j.usage[i]}
	}
	return steps
}

// Peak returns the most bytes that the modules declare at any step, in one process.
func (j *Job) Peak() int64 { return slices.Max(j.usage) }

func (j *Job) notice(format string, args ...any) {
	if j.options.Notice != nil {
		j.options.Notice(fmt.Sprintf(format, args...))
	}
}
