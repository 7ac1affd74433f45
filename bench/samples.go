package bench

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
)

// samples is times of one application, in seconds, in the order in which they were taken.
type samples []float64

// quantile interpolates between the sorted samples.
func (t samples) quantile(p float64) float64 {
	n := float64(len(t))
	return stat.Quantile(min(1, (1+p*(n-1))/n), stat.LinInterp, slices.Sorted(slices.Values(t)), nil)
}

func (t samples) median() float64 { return t.quantile(0.5) }

// spread returns the interquartile range over the median.
func (t samples) spread() float64 {
	if t.median() == 0 {
		return 0
	}
	return (t.quantile(0.75) - t.quantile(0.25)) / t.median()
}

// collect takes the suite's least number of samples, and goes on for its duration.
func (s *Suite) collect(ctx context.Context, take func() (float64, error)) (times samples, err error) {
	for begin := time.Now(); len(times) < max(1, s.Samples) || process.Any(time.Since(begin) < s.Duration); {
		var seconds float64
		comms.OnMPIThread(func() { seconds, err = take() })
		if err := process.Agree(cmp.Or(err, ctx.Err())); err != nil {
			return nil, err
		}
		times = append(times, seconds)
	}
	return times, nil
}

// sample times f, which makes so many applications.
func (s *Suite) sample(ctx context.Context, applications int, f func() error) (samples, error) {
	return s.collect(ctx, func() (float64, error) {
		start := time.Now()
		err := f()
		return time.Since(start).Seconds() / float64(applications), err
	})
}
