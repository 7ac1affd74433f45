package bench

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
	"github.com/weft-hpc/weft/simd"
)

func quickSuite(t *testing.T, options lattice.Options) *Suite {
	t.Helper()
	s, err := NewSuite(options)
	if err != nil {
		t.Fatal(err)
	}
	s.Duration, s.Samples = 0, 1
	return s
}

func about(got, want float64) bool { return math.Abs(got-want) <= 1e-12*math.Abs(want) }

// Neighbouring cases take turns at the precisions, since compiling takes most of the time.
func TestEveryCasePassesItsCheck(t *testing.T) {
	s := quickSuite(t, lattice.Options{Threads: 1})
	for _, c := range Cases() {
		grid := [...][]int{anyGrid: {3, 1, 5}, noGrid: nil, counts: {100}, fccCells: {3, 3, 4}, spaceTime: {2, 2, 2, 4}, checkerboard: {2, 4, 2, 2}}[cases[c].domain]
		p := Precision(c % 2)
		if !c.Has(p) {
			p = Double
		}
		t.Run(c.String(), func(t *testing.T) {
			r, err := s.Run(t.Context(), c, p, grid)
			if err != nil {
				t.Fatal(err)
			}
			if !(min(r.Seconds, r.Rate, r.Ceiling) > 0) || math.IsInf(r.Rate+r.Ceiling, 0) || c.HasFlops() != (r.Roofline != nil && r.Roofline.Flops > 0) {
				t.Errorf("%+v", r)
			}
		})
	}
}

func TestRatesAndCeilingsFollowFromTheCounts(t *testing.T) {
	s := quickSuite(t, lattice.Options{Threads: 2})
	const sites = 2 * 3 * 4 * 5
	for _, want := range []struct {
		c                    Case
		amount, flops, bytes float64 // of a site
	}{{Axpy, 288e-9, 48, 288}, {Wilson, 1320e-9, 1320, 384}, {Sum, 1e-6, 2, 4}, {ToHost, 1e-6, 0, 8}} {
		r, err := s.Run(t.Context(), want.c, Single, []int{2, 3, 4, 5})
		if err != nil {
			t.Fatal(err)
		}
		ceiling := want.amount * 1e9 * min(r.Roofline.Peak/want.flops, r.Roofline.Bandwidth/want.bytes)
		if !about(r.Rate*r.Seconds, sites*want.amount) || !about(r.Ceiling, ceiling) || float64(r.Footprint) != sites*want.bytes {
			t.Errorf("%+v with %+v", r, r.Roofline)
		}
	}
}

func TestAWrongResultIsNotTimed(t *testing.T) {
	s := quickSuite(t, lattice.Options{Threads: 1})
	for name, prepare := range map[string]prepareFunc{
		"function": function(expr.Sin, math.Cos),
		"boundary": new(laplacianWith(lattice.ZeroGradient, func(_, last complex128) complex128 { return last })).prepare,
		"random":   random((*lattice.Random).Uniform, 0, 1),
		"mass":     dirac(qcd.Staggered{Mass: 0.11}, (*qcd.Dirac).Operator, staggeredAtOrigin),
	} {
		r := Result{Grid: []int{4, 4, 4, 8}, Precision: Single}
		if _, err := s.timeTrial(t.Context(), prepare, &r); err == nil || r.Samples != nil {
			t.Errorf("a wrong %s gives the times %v and the error %v", name, r.Samples, err)
		}
	}
}

func TestStreamsMoveWhatTheyCount(t *testing.T) {
	for _, target := range WholeMachine().Targets {
		s := quickSuite(t, lattice.Options{Target: target, Threads: 2})
		for _, k := range []stream{reading, filling, copying, triad, {reads: 5, writes: 1}} {
			bytes := float64(2 * (k.reads + k.writes) * 3 * streamBlock)
			if moved, _, err := s.timeStream(t.Context(), k, Double, bytes+1); moved != bytes || err != nil {
				t.Errorf("%v on %v moves %v of %v bytes: %v", k, target, moved, bytes, err)
			}
		}
	}
}

func TestACaseHasTheStreamLikeIt(t *testing.T) {
	for c, want := range map[Case]stream{Sum: reading, Meson: reading, Uniform: filling, Laplacian: copying, Axpy: triad, Wilson: {3, 1}} {
		if got := streamLike(cases[c].work); got != want {
			t.Errorf("%v has %v, want %v", c, got, want)
		}
	}
}

func TestJobsShareCeilingsOnlyInOneSetting(t *testing.T) {
	s := quickSuite(t, lattice.Options{Threads: 1})
	for _, step := range []struct {
		job   Job
		known int
	}{
		{Job{Case: Exp, Grid: []int{130}}, 2},
		{Job{Case: Sin, Grid: []int{140}}, 2},
		{Job{Case: Exp, Grid: []int{300}}, 3},
		{Job{Case: Exp, Grid: []int{130}, Threads: 2}, 5},
	} {
		if _, err := s.Do(t.Context(), step.job); err != nil || len(s.ceilings) != step.known {
			t.Errorf("%+v leaves %d ceilings, want %d: %v", step.job, len(s.ceilings), step.known, err)
		}
	}
}

func TestABeatenCeilingIsMeasuredAgain(t *testing.T) {
	s, taken := quickSuite(t, lattice.Options{}), 0
	limits := []float64{40, 30, 60, 50, 55, 45}
	for _, step := range []struct {
		reached, want float64
		taken         int
	}{{10, 40, 1}, {35, 40, 1}, {50, 60, 3}, {99, 60, 6}} {
		got, err := s.recall(ceiling{}, step.reached, func(*Suite) (float64, error) { taken++; return limits[taken-1], nil })
		if got != step.want || taken != step.taken || err != nil {
			t.Errorf("%+v: %v after %d measurements, %v", step, got, taken, err)
		}
	}
}

func TestAnInterruptEndsACase(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := quickSuite(t, lattice.Options{}).Run(ctx, Exp, Double, []int{10}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestMedianSpreadAndBatches(t *testing.T) {
	var r Result
	if r.setTimes(samples{5, 1, 100, 4, 3}); r.Seconds != 4 || !about(r.Spread, 0.5) {
		t.Errorf("median %v, spread %v", r.Seconds, r.Spread)
	}
	if !slices.EqualFunc(r.Batches(2), []float64{3, 4}, about) || !slices.Equal(r.Batches(9), r.Samples) {
		t.Error(r.Batches(2), r.Batches(9))
	}
}

func TestThreadCounts(t *testing.T) {
	for cores, want := range map[int][]int{1: {1}, 2: {1, 2}, 12: {1, 2, 4, 8, 12}, 32: {1, 2, 4, 8, 16, 32}, 192: {1, 16, 32, 64, 128, 192}} {
		if got := threadCounts(cores); !slices.Equal(got, want) {
			t.Errorf("%d cores: %v, want %v", cores, got, want)
		}
	}
}

func TestSurveyCoversItsScopeAndNoMore(t *testing.T) {
	for _, scope := range []Scope{
		{[]simd.Target{simd.AVX512, simd.AVX2, simd.SSE}, threadCounts(192), []Precision{Single, Double}},
		{[]simd.Target{simd.NEON}, []int{4}, []Precision{Double}},
	} {
		jobs := scope.Survey()
		need := func(what any, is func(Job) bool) {
			if !slices.ContainsFunc(jobs, is) {
				t.Errorf("%v lacks %v", scope, what)
			}
		}
		for _, c := range Cases() {
			need(c, func(j Job) bool { return j.Case == c })
		}
		for _, n := range scope.Threads {
			need(n, func(j Job) bool { return j.Threads == n })
		}
		for _, target := range scope.Targets {
			for _, p := range scope.Precisions {
				need(target, func(j Job) bool { return j.Case == Wilson && j.Target == target && j.Precision == p })
			}
		}
		for _, j := range jobs {
			if !slices.Contains(scope.Targets, j.Target) || !slices.Contains(scope.Threads, j.Threads) || !slices.Contains(scope.Precisions, j.Precision) ||
				volume(j.Grid)*cases[j.Case].work.footprint(j.Precision) > sweepTo*2 {
				t.Errorf("%v has %+v", scope, j)
			}
		}
	}
}

func TestSweepsDoubleFromCacheToMemory(t *testing.T) {
	for _, c := range Cases()[Bandwidth:] {
		jobs, err := Sweep(c, []Precision{Double}, lattice.Options{Threads: 1})
		if err != nil {
			t.Fatal(err)
		}
		bytes := func(i int) float64 { return volume(jobs[i].Grid) * cases[c].work.footprint(Double) }
		if last := len(jobs) - 1; bytes(0) > 128<<10 || bytes(last) <= 256<<20 || bytes(last) != bytes(0)*math.Exp2(float64(last)) {
			t.Errorf("%v runs from %v to %v bytes in %d steps", c, bytes(0), bytes(last), last)
		}
	}
	options := lattice.Options{Decomposition: comms.Cartesian{32, 1, 1}}
	if jobs, err := Sweep(Laplacian, []Precision{Double}, options); err != nil || Laplacian.Check(jobs[0].Grid, options) != nil {
		t.Error(jobs, err)
	}
}

func TestSizes(t *testing.T) {
	for size, want := range map[Size]string{8: "8 B", 1000: "1 KiB", 1536: "1.5 KiB", 384 << 20: "384 MiB", 12.4 * (1 << 30): "12 GiB"} {
		if size.String() != want {
			t.Errorf("%v, want %s", size, want)
		}
	}
}
