package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/flow/internal/database"
	"github.com/weft-hpc/weft/flow/internal/resident"
	"github.com/weft-hpc/weft/lattice"
)

// Report tells of one module in one trajectory.
type Report struct {
	Trajectory int `json:"trajectory"`
	Step
	Skipped bool    `json:"skipped"`
	Seconds float64 `json:"seconds"`
	// Resident is the memory of the largest process as the task ended, in bytes. It
	// is 0 on other systems than Linux.
	Resident int64 `json:"resident_bytes"`
	// Files are the results that it wrote.
	Files []string `json:"files,omitempty"`
	// Notes are from [Run.Note].
	Notes []string `json:"notes,omitempty"`
}

// Summary tells of a whole run.
type Summary struct {
	// Ran and Skipped count modules in all trajectories, and Written result files.
	Ran     int     `json:"ran"`
	Skipped int     `json:"skipped"`
	Written int     `json:"written"`
	Seconds float64 `json:"seconds"`
	// Predicted is the peak that the modules which ran have declared. Measured is the
	// highest resident memory of any process since it started, and Baseline the
	// largest before the first module. Those two are 0 on other systems than Linux.
	Predicted int64 `json:"predicted_peak_bytes"`
	Measured  int64 `json:"measured_peak_bytes"`
	Baseline  int64 `json:"baseline_bytes"`
}

// runner is a job while it runs.
type runner struct {
	*Job
	store        store
	ledger       *ledger // nil without results, and in all processes but 0
	stopSampling func() error
	summary      Summary
}

// Run calls [Job.Check], and then runs the modules for each trajectory. It skips
// those whose results are complete, and those that only they need. When the context
// ends, it stops after the present module or as soon as that gives up.
func (j *Job) Run(ctx context.Context) (_ Summary, err error) {
	start := time.Now()
	if _, err := j.Check(ctx); err != nil {
		return Summary{}, err
	}
	r := &runner{Job: j, store: store{objects: j.objects, live: make([]bool, len(j.objects))}}
	defer r.close()
	if err := lead(r.open); err != nil {
		return Summary{}, err
	}
	baseline, _ := resident.Bytes()
	for t := range j.workflow.Trajectories.all {
		if err = r.trajectory(ctx, t); err != nil {
			break
		}
	}
	_, peak := resident.Bytes()
	r.summary.Baseline, r.summary.Measured = largest(baseline), largest(peak)
	r.summary.Seconds = time.Since(start).Seconds()
	return r.summary, err
}

// open writes the run's description and opens its databases.
func (r *runner) open() (err error) {
	w := &r.workflow
	for _, path := range []string{w.Databases.Application, r.catalogue(), w.Databases.StatBase} {
		if err := makeFolder(path); err != nil {
			return err
		}
	}
	if r.ledger, err = r.openLedger(); r.ledger != nil {
		err = r.ledger.catalogue.Create()
	}
	if err == nil && w.Databases.Application != "" {
		err = r.describe(w.Databases.Application)
	}
	if err == nil && w.ScheduleFile != "" {
		err = replace(w.ScheduleFile, r.writeSchedule)
	}
	if err != nil || w.Databases.StatBase == "" {
		return err
	}
	log, err := database.NewStatistics(w.Databases.StatBase)
	if err == nil {
		r.stopSampling = r.store.sample(log, w.Databases.StatPeriod)
	}
	return err
}

func (r *runner) describe(path string) error {
	a, err := r.application()
	if err != nil {
		return err
	}
	return inTurn(func() error {
		kept, err := a.Write(path)
		if kept != "" {
			r.notice("%s described another run, which is now in %s", path, kept)
		}
		return err
	})
}

// close fails no run, since every result is on record by then.
func (r *runner) close() {
	r.store.clear()
	var err error
	if r.stopSampling != nil {
		err = r.stopSampling()
	}
	if r.ledger != nil {
		err = errors.Join(err, r.ledger.catalogue.Close())
	}
	if err != nil {
		r.notice("%v", err)
	}
}

// begin returns, by id, the modules that are complete in a trajectory.
func (r *runner) begin(ctx context.Context, t int) ([]bool, error) {
	if r.ledger == nil {
		return nil, nil
	}
	if err := r.ledger.turnTo(ctx, t); err != nil {
		return nil, err
	}
	p := &problems{source: r.workflow.source}
	complete := r.ledger.survey(ctx, t, p)
	for _, n := range r.nodes {
		if complete[n.id] {
			p.of(n, r.ledger.settle(ctx, n))
		}
	}
	return complete, cmp.Or(ctx.Err(), p.err())
}

func (r *runner) trajectory(ctx context.Context, t int) error {
	complete, err := share(func() ([]bool, error) { return r.begin(ctx, t) })
	if err != nil {
		return err
	}
	chosen := r.choose(r.order, complete)
	g, order := r.graph(chosen), ids(r.order)
	usage, releases := g.Usage(order), g.Releases(order)
	for step, n := range r.order {
		report := Report{Trajectory: t, Step: Step{n.name, n.kind, usage[step]}, Skipped: !chosen.runs[n.id]}
		if report.Skipped {
			r.summary.Skipped++
		} else if err := r.module(ctx, n, chosen, &report); err != nil {
			return problem{r.workflow.source, n.line(nil), n.name, fmt.Errorf("trajectory %d: %w", t, err)}
		}
		r.store.free(releases[step])
		if r.options.Progress != nil {
			err = r.options.Progress(report)
		}
		if err := process.Agree(err); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) module(ctx context.Context, n *node, chosen selection, report *Report) (err error) {
	if process.Any(ctx.Err() != nil) {
		return cmp.Or(ctx.Err(), context.Canceled)
	}
	start := time.Now()
	run := &Run{Trajectory: report.Trajectory, runID: r.workflow.RunID, node: n, wanted: chosen.wanted}
	results := &delivery{ledger: r.ledger, node: n}
	defer func() {
		if err := results.close(); err != nil {
			r.notice("%v", err)
		}
	}()
	if len(n.writes) > 0 {
		if run.drafts, err = share(func() ([]string, error) { return results.open(ctx) }); err != nil {
			return err
		}
	}
	if err := process.Agree(r.call(ctx, run)); err != nil {
		return err
	}
	now, _ := resident.Bytes()
	if len(n.reads)+len(n.writes) > 0 {
		if report.Files, err = share(func() ([]string, error) { return r.deliver(results) }); err != nil {
			return err
		}
	}
	report.Resident, report.Notes, report.Seconds = largest(now), run.notes, time.Since(start).Seconds()
	r.summary.Ran++
	r.summary.Written += len(report.Files)
	r.summary.Predicted = max(r.summary.Predicted, report.Predicted)
	return nil
}

// call runs a task.
func (r *runner) call(ctx context.Context, run *Run) (err error) {
	n := run.node
	for _, o := range n.outputs {
		if run.wanted[o.id] {
			r.store.admit(o)
		}
	}
	r.store.scratch.Store(n.scratch)
	defer r.store.scratch.Store(0)
	// Under MPI the others wait in the statement, and only the panic can end them.
	if process.Count() == 1 {
		defer func() {
			switch p := recover().(type) {
			case nil:
			case lattice.MemoryError:
				err = p
			default:
				panic(p)
			}
		}()
	}
	return n.task(ctx, run)
}

// deliver publishes a module's results, unless what it has read is not what the
// fingerprints stand for.
func (r *runner) deliver(results *delivery) ([]string, error) {
	if r.ledger == nil {
		return nil, nil
	}
	for _, f := range results.node.reads {
		if path := f.path(r.ledger.trajectory); !r.digests[path].current(path) {
			return nil, fmt.Errorf("%s changed while it was in use: run again", path)
		}
	}
	return results.publish()
}
