package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/weft-hpc/weft/bench"
	"github.com/weft-hpc/weft/bench/chart"
	"github.com/weft-hpc/weft/cmd/internal/cli"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/internal/claim"
	"github.com/weft-hpc/weft/simd"
)

// plan returns the jobs that a name and the flags ask for. No name asks for the whole suite.
func (f *flags) plan(name string) ([]bench.Job, error) {
	all, options := bench.Cases(), f.machine.Options
	i := slices.IndexFunc(all, func(c bench.Case) bool { return c.String() == name })
	switch many := name == "" || name == operations; {
	case !many && i < 0:
		return nil, fmt.Errorf("unknown case %q: use one of %v, or %s, %s or %s", name, all, operations, race, scenes)
	case many && f.sweep:
		return nil, errors.New("--sweep is for one case: name one")
	case name == "" && f.machine.Grid != nil:
		return nil, errors.New("--grid means something else to each case: name one")
	case name == "" && options.Decomposition != nil:
		return nil, errors.New("the cases differ in their directions, so a decomposition needs one named")
	case name == "":
		return f.scope().Survey(), nil
	case name == operations:
		for _, c := range bench.Operations() {
			if err := c.Check(f.machine.Grid, options); err != nil {
				return nil, err
			}
		}
		return bench.Each(bench.Operations(), f.precisions, f.machine.Grid), nil
	case !slices.ContainsFunc(f.precisions, all[i].Has):
		return nil, fmt.Errorf("%s does not run in %v precision: leave out --precision", name, f.precisions[0])
	case f.sweep && f.machine.Grid != nil:
		return nil, errors.New("--sweep chooses the grids: leave out --grid")
	case f.sweep:
		return bench.Sweep(all[i], f.precisions, options)
	}
	return bench.Each(all[i:i+1], f.precisions, f.machine.Grid), all[i].Check(f.machine.Grid, options)
}

func (f *flags) scope() bench.Scope {
	scope := bench.WholeMachine()
	if scope.Precisions = f.precisions; f.given("simd") {
		scope.Targets = []simd.Target{f.machine.Target}
	}
	if f.given("threads") {
		scope.Threads = []int{f.machine.Threads}
	}
	return scope
}

func (f *flags) newSuite(brief bool) (*bench.Suite, error) {
	suite, err := bench.NewSuite(f.machine.Options)
	switch {
	case f.given("duration"):
		suite.Duration = f.duration
	case brief:
		suite.Duration = 150 * time.Millisecond
	}
	if f.format == asGo {
		suite.Samples = leastGoSamples
	}
	return suite, err
}

// claimPlot returns the right to write the picture, in the process that will.
func (f *flags) claimPlot(jobs []bench.Job) (file *claim.Claim, err error) {
	switch {
	case !f.given("plot"):
		return nil, nil
	case !strings.EqualFold(filepath.Ext(f.plot), ".png"):
		return nil, cli.WrongCall("--plot writes a PNG: give a name that ends in .png, not %q", f.plot)
	case !f.sweep && !slices.ContainsFunc(jobs, func(job bench.Job) bool { return job.Case.HasFlops() }):
		return nil, cli.WrongCall("%v has no place on a roofline, so --plot needs --sweep or another case", jobs[0].Case)
	case process.Index() == 0:
		file, err = claim.New(f.plot, true)
	}
	return file, process.Agree(f.plotError(err))
}

func (f *flags) plotError(err error) error {
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", f.plot, claim.WithoutPath(err))
	}
	return nil
}

// measure runs the jobs, and prints each result as it comes.
func (f *flags) measure(ctx context.Context, name string, w io.Writer) (err error) {
	jobs, err := f.plan(name)
	if err != nil {
		return cli.WrongCall("%w", err)
	}
	suite, err := f.newSuite(name == "" || f.sweep)
	if err != nil {
		return err
	}
	file, err := f.claimPlot(jobs)
	if file != nil {
		defer func() { err = errors.Join(err, file.Release()) }()
	}
	if err != nil {
		return err
	}

	out := f.format.printer(w)
	var results []bench.Result
	for _, job := range jobs {
		r, err := suite.Do(ctx, job)
		if !f.machine.ShowLayout {
			r.Layout = ""
		}
		if err == nil {
			err = out(&r)
		}
		if err := process.Agree(err); err != nil {
			return err
		}
		results = append(results, r)
	}
	if name == "" && f.format == asTable {
		err = printSummary(w, results)
	}
	if file != nil && err == nil {
		err = f.plotError(file.Replace(func(w io.Writer) error { return chart.Write(w, processor(), results) }))
	}
	return process.Agree(err)
}
