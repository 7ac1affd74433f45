package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/md"
)

func simulate(ctx context.Context, f *flags, stdout, stderr io.Writer) error {
	if err := process.Agree(checkOutput(f)); err != nil {
		return err
	}
	s, err := newSetup(f)
	if err != nil {
		return err
	}
	if err := process.Agree(ctx.Err()); err != nil {
		return err
	}
	bar := newProgress(stderr, f.steps)
	defer bar.clear()
	s.config.Progress = bar.show
	sim, err := md.New(s.state, s.config)
	if err != nil {
		return err
	}
	defer sim.Close()
	// This is the last moment at which --force has not replaced the old file.
	if err := process.Agree(ctx.Err()); err != nil {
		return err
	}
	out, err := createTrajectory(f, s, sim)
	if err != nil {
		return err
	}
	r := &report{w: stdout, json: f.json, sim: sim, first: sim.Thermo(), out: out}
	r.header(f, s)

	start := time.Now()
	err = loop(ctx, f, sim, out, func(row md.Thermo) error {
		bar.clear()
		return r.row(row)
	})
	if err := process.Agree(out.close(err)); err != nil {
		return err
	}
	bar.clear()
	err = r.summary(time.Since(start))
	if f.machine.Profile {
		err = errors.Join(err, r.profile())
	}
	return err
}

// loop runs from one row or frame to the next.
func loop(ctx context.Context, f *flags, sim *md.Simulation, out *trajectory, show func(md.Thermo) error) error {
	thermo := f.thermo
	if thermo == 0 {
		thermo = max(1, f.steps)
	}
	for {
		row := sim.Thermo()
		step, stopped := row.Step, process.Any(ctx.Err() != nil)
		if step%f.every == 0 {
			if err := out.frame(sim); err != nil {
				return err
			}
		}
		if step%thermo == 0 || step == f.steps || stopped {
			if err := process.Agree(errors.Join(out.thermo(row), show(row))); err != nil {
				return err
			}
		}
		switch {
		case step == f.steps:
			return nil
		case stopped:
			return fmt.Errorf("interrupted at step %d of %d", step, f.steps)
		}
		steps := min(f.steps-step, thermo-step%thermo)
		if out != nil {
			steps = min(steps, f.every-step%f.every)
		}
		if err := sim.Run(ctx, steps); err != nil && !errors.Is(err, context.Canceled) {
			return err
		}
	}
}
