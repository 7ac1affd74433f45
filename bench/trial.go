package bench

import (
	"cmp"
	"context"
	"runtime"
	"time"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
)

// work is the least that one application of a case must do at a site.
type work struct {
	// It reads and writes so many real numbers, among the held ones. Those are by
	// default all distinct.
	reads, writes, held float64
	flops               float64
	// arithmetic is the precision of the flops, if it is not that of the numbers.
	arithmetic *Precision
}

// footprint returns the bytes held at a site.
func (w work) footprint(p Precision) float64 { return cmp.Or(w.held, w.reads+w.writes) * p.bytes() }

// trial is a case on a grid, prepared and checked.
type trial struct {
	run func() error
	// times is how many applications one run makes; by default 1.
	times int
	// flops is the count at a site, for a case in which it depends on the grid.
	flops float64
}

type prepareFunc func(context.Context, *lattice.Grid, Precision) (trial, error)

func infallible(run func()) func() error {
	return func() error {
		run()
		return nil
	}
}

// started returns the trial of a statement, which has run once.
func started(g *lattice.Grid, lines ...lattice.Line) trial {
	statement := g.Prepare(lines...)
	statement.Run()
	return trial{run: infallible(statement.Run)}
}

// onGrid measures a case on fields. Its ceiling is the lower of what the arithmetic
// allows and what a plain stream over as many bytes reaches.
func (s *Suite) onGrid(ctx context.Context, d *definition, r *Result) error {
	flops, err := s.timeTrial(ctx, d.prepare, r)
	if err != nil {
		return err
	}
	runtime.GC() // which frees its fields

	w, sites, processes := d.work, volume(r.Grid), float64(process.Count())
	r.Footprint = Size(sites * w.footprint(r.Precision))
	bytes := sites * (w.reads + w.writes) * r.Precision.bytes()
	bandwidth, err := s.streamLimit(ctx, streamLike(w), float64(r.Footprint)/processes, bytes/processes/r.Seconds)
	if err != nil {
		return err
	}
	peak, err := s.peak(ctx, *cmp.Or(w.arithmetic, &r.Precision))
	roof := &Roofline{Flops: sites * cmp.Or(flops, w.flops), Bytes: bytes, Peak: 1e-9 * peak * processes, Bandwidth: 1e-9 * bandwidth * processes}
	amount := [...]float64{megasites: 1e-6 * sites, gigabytes: 1e-9 * roof.Bytes, gigaflops: 1e-9 * roof.Flops}[d.unit]
	r.Rate, r.Ceiling, r.Unit, r.Roofline = amount/r.Seconds, amount/roof.seconds(), d.unit.String(), roof
	return err
}

// timeTrial sets a result's times, and returns the trial's own count of flops.
func (s *Suite) timeTrial(ctx context.Context, prepare prepareFunc, r *Result) (flops float64, err error) {
	const shortest = 100 * time.Microsecond // of a sample, so that the clock does not show
	g, err := lattice.NewWith(r.Grid, s.options)
	if err != nil {
		return 0, err
	}
	defer g.Close()
	t, err := prepare(ctx, g, r.Precision)
	if err != nil {
		return 0, err
	}
	repeats := 1
	batch := func() (err error) {
		for i := 0; i < repeats && err == nil; i++ {
			err = t.run()
		}
		return err
	}
	for ; t.times == 0; repeats *= 2 { // a run of many applications is long enough
		start := time.Now()
		if err := batch(); err != nil {
			return 0, err
		}
		if !process.Any(time.Since(start) < shortest) {
			break
		}
	}
	times, err := s.sample(ctx, repeats*cmp.Or(t.times, 1), batch)
	if err != nil {
		return 0, err
	}
	r.setTimes(times)
	r.Layout = g.String()
	s.profile(r, g.Profile)
	return t.flops, nil
}
