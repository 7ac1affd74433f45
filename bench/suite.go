package bench

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
)

// Suite runs cases on one machine setting, and remembers the ceilings.
type Suite struct {
	// Duration is about how long each case is timed, and Samples the least number
	// of times that are taken.
	Duration time.Duration
	Samples  int

	options  lattice.Options
	ceilings map[ceiling]float64
}

// NewSuite returns a suite that uses the machine as the options say.
func NewSuite(options lattice.Options) (*Suite, error) {
	var err error
	options.Target, err = options.Target.Resolve()
	options.Threads = cmp.Or(options.Threads, process.Cores())
	return &Suite{Duration: time.Second / 2, Samples: 3, options: options, ceilings: map[ceiling]float64{}}, err
}

// Run measures a case. A nil grid stands for the case's usual size.
func (s *Suite) Run(ctx context.Context, c Case, precision Precision, grid []int) (r Result, err error) {
	if err := c.Check(grid, s.options); err != nil {
		return r, err
	}
	if !c.Has(precision) {
		return r, fmt.Errorf("%v does not run in %v precision", c, precision)
	}
	d := &cases[c]
	if grid == nil {
		grid = append([]int{}, d.grid...)
	}
	r = Result{Case: c, Grid: grid, Precision: precision, SIMD: s.options.Target.String(), Threads: s.options.Threads}
	if d.prepare != nil {
		err = s.onGrid(ctx, d, &r)
	} else {
		err = d.run(s, ctx, &r)
	}
	if err != nil {
		return r, fmt.Errorf("%v: %w", c, err)
	}
	return r, nil
}

// profile keeps a case's profile, if one is wanted.
func (s *Suite) profile(r *Result, of func() lattice.Profile) {
	if s.options.Profile {
		r.Profile = new(of())
	}
}
