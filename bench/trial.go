package bench

import (
	"cmp"
	"context"
	"runtime"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
)

// trial is a case on a grid, prepared and checked.
type trial struct {
	run func() error
	// times is how many applications one run makes; by default 1.
	times int
	// An application must move so many real numbers and do so many flops at a site.
	numbers, flops float64
	// perSite is what a site counts in the rate, which is in unit.
	perSite float64
	unit    string
}

type prepareFunc func(context.Context, *lattice.Grid, Precision) (trial, error)

func running(statement *lattice.Statement) func() error {
	return func() error {
		statement.Run()
		return nil
	}
}

// run measures the case. Its ceiling is the lower of what the arithmetic allows
// and what a plain triad over as many bytes reaches.
func (prepare prepareFunc) run(s *Suite, ctx context.Context, r *Result) error {
	g, err := lattice.NewWith(r.Grid, s.options)
	if err != nil {
		return err
	}
	defer g.Close()
	t, err := prepare(ctx, g, r.Precision)
	if err != nil {
		return err
	}
	volume := float64(g.Volume())
	repeats := max(1, int(1<<20/(t.numbers*volume))/cmp.Or(t.times, 1))
	seconds, err := s.median(ctx, func() (err error) {
		for i := 0; i < repeats && err == nil; i++ {
			err = t.run()
		}
		return err
	})
	if err != nil {
		return err
	}
	r.Seconds, r.Layout, r.Unit = seconds/float64(repeats*cmp.Or(t.times, 1)), g.String(), t.unit
	s.profile(r, g.Profile)
	t.run = nil
	runtime.GC() // which frees its fields

	triad := Result{Grid: []int{max(1, int(t.numbers*volume)/3/process.Count())}, Precision: r.Precision, Threads: r.Threads}
	if err := s.bandwidth(ctx, &triad); err != nil {
		return err
	}
	flops, err := s.peak(ctx, r.Precision)
	bytes := t.numbers * float64(r.Precision.lane().Size())
	r.Rate, r.Ceiling = t.perSite*volume/r.Seconds, t.perSite*float64(process.Count())*min(1e9*triad.Rate/bytes, flops*float64(r.Threads)/t.flops)
	return err
}
