package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/weft-hpc/weft/cmd/internal/cli"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/md/checkpoint"
	"github.com/weft-hpc/weft/md/datafile"
)

// checkpointPause is the longest time between two checkpoints.
const checkpointPause = 10 * time.Minute

// run is one call of the command, from its setup to its summary.
type run struct {
	*setup
	sim   *md.Simulation
	files files
	notes notes

	stdout io.Writer
	bar    *progress
	// first is the step at which this call began, and saved that of the checkpoint.
	first, saved int64
	due          time.Time // the next checkpoint
	fresh        bool      // not resumed
}

func simulate(ctx context.Context, f *flags, stdout, stderr io.Writer) error {
	r := &run{stdout: stdout}
	defer func() {
		if r.sim != nil {
			r.sim.Close()
		}
	}()
	err := r.prepare(ctx, f, stderr)
	start := time.Now()
	if err == nil {
		r.header()
		err = r.loop(ctx)
		r.bar.clear()
	}
	elapsed := time.Since(start)
	if err == nil {
		err = r.finish()
	}
	start = time.Now()
	if err := r.files.close(err); err != nil {
		return err
	}
	if err = r.summary(elapsed + time.Since(start)); f.machine.Profile {
		err = errors.Join(err, r.profile())
	}
	return err
}

// prepare starts or resumes the simulation, and opens the files.
func (r *run) prepare(ctx context.Context, f *flags, stderr io.Writer) (err error) {
	if f.checkpoint == "" && f.out != "" && f.out != none {
		f.checkpoint = f.out + checkpointSuffix
	}
	var resumed *saved
	if f.resume {
		if r.files.checkpoint, err = checkpoint.Claim(f.checkpoint, true); err != nil {
			return err
		}
		if resumed, err = load(f); err != nil {
			return err
		}
	}
	if r.fresh = resumed == nil; r.fresh {
		if err := f.settle(); err != nil {
			return err
		}
	}
	if err := process.Agree(checkOutputs(f, resumed)); err != nil {
		return err
	}
	if r.setup, err = newSetup(f, resumed); err != nil {
		return err
	}
	if r.bar = newProgress(stderr, f.steps); r.bar.bar != nil {
		r.config.Progress = r.bar.show
	}
	if err := r.files.claim(f); err != nil {
		return err
	}
	if resumed == nil {
		err = r.start(ctx)
	} else if r.sim, err = resumed.resume(r.setup); err == nil {
		r.notes, r.first, r.saved, err = resumed.notes, resumed.Step, resumed.Step, f.checkTogether()
	}
	if err != nil {
		return err
	}
	r.state.Position, r.state.Image, r.state.Velocity = nil, nil, nil
	// This is the last moment at which no old file has been replaced.
	if err := process.Agree(ctx.Err()); err != nil {
		return err
	}
	if r.due = time.Now().Add(checkpointPause); resumed == nil {
		if err := r.save(); err != nil {
			return err
		}
	}
	if r.files.trajectory, err = r.openTrajectory(!r.fresh); err != nil {
		return err
	}
	return r.files.openStreams(f, r.notes.Bytes)
}

// settle checks the flags of a new run, and fixes the defaults that must not
// follow the flags of a later call.
func (f *flags) settle() error {
	err := f.checkTogether()
	if f.has("ramp-to") && !f.has("ramp-steps") && err == nil {
		err = f.set.Set("ramp-steps", fmt.Sprint(max(1, f.steps)))
	}
	if f.plot != "" && !f.has("rdf") && err == nil {
		err = f.set.Set("rdf", "true")
	}
	return err
}

// start begins a new simulation.
func (r *run) start(ctx context.Context) (err error) {
	f := r.flags
	if err := r.config.Check(r.state); err != nil {
		return cli.WrongCall("%w", err)
	}
	if err := process.Agree(ctx.Err()); err != nil {
		return err
	}
	if f.minimizes() {
		minimum, err := md.Minimize(ctx, r.state, r.config, f.goal)
		if err != nil {
			return err
		}
		r.notes.Minimum = &minimum
	}
	if r.sim, err = md.New(r.state, r.config); err != nil {
		return err
	}
	n := &r.notes
	n.File, n.Settings, n.Bytes = r.file, r.parameters(), map[string]int64{}
	n.First, n.Single, n.Analysis = r.sim.Thermo().Conserved, r.single(), newStatistics(f, r.sim)
	n.Run = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, r.sim.Parameters(), n.Settings, r.sim.Thermo())))
	if g := n.Analysis.RDF; g != nil { // so that a range that cannot work fails now
		if _, err := r.sim.PairCounts(g.Bins, g.Range); err != nil {
			return cli.WrongCall("g(r) cannot be gathered, so lower --rdf-bins or --rdf-range, which is its cutoff: %w", err)
		}
	}
	return nil
}

// save writes a checkpoint, once all that came before it is on the disk.
func (r *run) save() error {
	r.saved, r.due = r.sim.Thermo().Step, time.Now().Add(checkpointPause)
	if r.files.checkpoint == nil {
		return nil
	}
	if err := r.writeResults(); err != nil {
		return err
	}
	if err := r.files.sync(&r.notes); err != nil {
		return err
	}
	f, place := r.flags, absolute(r.flags.checkpoint)
	if r.notes.Flags = f.keptFlags(); f.input != "" && r.fresh {
		r.notes.Input = f.fromCheckpoint(f.input)
	}
	text, err := json.Marshal(&r.notes)
	if err := process.Agree(err); err != nil {
		return err
	}
	if err := r.sim.Save(r.files.checkpoint, text); err != nil || !process.Any(place != absolute(f.checkpoint)) {
		return err
	}
	return r.save() // it was a link to nothing, so the files were named from the wrong folder
}

// multiple reports whether a step is one of every so many. None is of 0.
func multiple(step, every int64) bool { return every > 0 && step%every == 0 }

// loop runs from one step that has some output to the next.
func (r *run) loop(ctx context.Context) error {
	f := r.flags
	for {
		step, stopped := r.sim.Thermo().Step, process.Any(ctx.Err() != nil)
		due := process.Any(!time.Now().Before(r.due)) || stopped || step == f.steps || multiple(step, f.checkpointEvery)
		if due && step != r.saved {
			if err := r.save(); err != nil {
				return err
			}
		}
		if err := r.record(step, stopped); err != nil {
			return err
		}
		switch {
		case step == f.steps:
			return r.writeResults()
		case stopped && r.files.checkpoint != nil:
			return errors.Join(fmt.Errorf("interrupted at step %d of %d: --resume goes on from %s", step, f.steps, f.checkpoint), r.writeResults())
		case stopped:
			return fmt.Errorf("interrupted at step %d of %d", step, f.steps)
		}
		until, cancel := context.WithDeadline(ctx, r.due)
		err := r.sim.Run(until, r.next(step)-step)
		if cancel(); err != nil && !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
}

// next returns the first step after the given one that has some output.
func (r *run) next(step int64) int64 {
	f := r.flags
	steps, periods := []int64{f.steps}, []int64{f.thermo, f.checkpointEvery}
	if step < f.equilibrate {
		steps = append(steps, f.equilibrate)
	} else {
		periods = append(periods, f.samplesEvery())
	}
	if r.files.trajectory != nil || r.files.streams != nil {
		periods = append(periods, f.every)
	}
	for _, every := range periods {
		if every > 0 {
			steps = append(steps, step+every-step%every)
		}
	}
	return slices.Min(steps)
}

// record does all analysis and output that a step has.
func (r *run) record(step int64, stopped bool) error {
	f := r.flags
	if f.msd && step == f.equilibrate {
		if err := r.sim.SetOrigin(); err != nil {
			return err
		}
	}
	if step >= f.equilibrate && multiple(step, f.samplesEvery()) {
		if err := r.notes.Analysis.sample(r.sim); err != nil {
			return err
		}
	}
	if multiple(step, f.every) {
		if err := r.frame(); err != nil {
			return err
		}
	}
	kept := multiple(step, f.thermo) || step == 0 || step == f.steps || stopped
	if !kept && step != r.first {
		return nil
	}
	var err error
	row := r.row()
	if kept {
		r.notes.Analysis.remember(row)
		err = r.files.trajectory.thermo(&row)
	}
	r.bar.clear()
	return process.Agree(errors.Join(err, r.print(&row)))
}

func (r *run) row() row {
	now := row{Thermo: r.sim.Thermo()}
	if r.flags.msd {
		now.MSD = r.sim.MeanSquaredDisplacement()
	}
	return now
}

func (r *run) frame() error {
	if err := r.files.trajectory.frame(r.sim); err != nil || r.files.streams == nil {
		return err
	}
	atoms := r.sim.Snapshot()
	if !r.flags.write.velocity {
		atoms.Velocity = nil
	}
	if r.flags.write.force {
		atoms.Force = make([][3]float64, len(atoms.ID))
		r.sim.Forces(atoms.Force)
	}
	return r.files.writeStreams(atoms)
}

// finish writes the files of a run that has reached its last step.
func (r *run) finish() error {
	if r.flags.data != "" {
		atoms := r.sim.Snapshot()
		if err := r.files.replace("write-data", func(w io.Writer) error { return datafile.Write(w, atoms) }); err != nil {
			return err
		}
	}
	if r.flags.plot == "" {
		return nil
	}
	write, err := r.plot()
	if err != nil {
		return err
	}
	return r.files.replace("plot", write)
}
