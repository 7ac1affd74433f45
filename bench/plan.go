package bench

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/simd"
)

// Group is a part of the whole suite.
type Group uint8

// The groups. Those up to Dynamics run on every instruction set.
const (
	Ungrouped Group = iota
	Limits
	Fields
	QCD
	Dynamics
	Scaling
	Others
	Communication
)

func (g Group) String() string {
	return [...]string{"", "Limits of the hardware", "Fields", "Lattice QCD", "Molecular dynamics", "More threads", "Other operations", "Communication"}[g]
}

// Job is a measurement to be made.
type Job struct {
	Group     Group
	Case      Case
	Precision Precision
	// Grid, Target and Threads have the suite's defaults if they are zero.
	Grid    []int
	Target  simd.Target
	Threads int
}

// Do runs a job. Jobs with one instruction set and thread count share their ceilings.
func (s *Suite) Do(ctx context.Context, job Job) (Result, error) {
	own := *s
	if job.Target != simd.Auto {
		var err error
		if own.options.Target, err = job.Target.Resolve(); err != nil {
			return Result{}, err
		}
	}
	if job.Threads != 0 {
		own.options.Threads = job.Threads
	}
	r, err := own.Run(ctx, job.Case, job.Precision, job.Grid)
	r.Group = job.Group
	return r, err
}

// Each returns the jobs for some cases on one grid, in those of the precisions that they have.
func Each(list []Case, precisions []Precision, grid []int) (jobs []Job) {
	for _, c := range list {
		for _, p := range precisions {
			if c.Has(p) {
				jobs = append(jobs, Job{Case: c, Precision: p, Grid: grid})
			}
		}
	}
	return jobs
}

// Scope is what the whole suite ranges over. No list may be empty.
type Scope struct {
	// Targets has the best first, and Threads the fewest.
	Targets    []simd.Target
	Threads    []int
	Precisions []Precision
}

// WholeMachine returns the scope of every instruction set that the processor has,
// from one thread to all. The pure-Go executor is in it only if there is no other.
func WholeMachine() Scope {
	targets := simd.Supported()
	if len(targets) > 1 {
		targets = slices.DeleteFunc(targets, func(t simd.Target) bool { return t == simd.Go })
	}
	return Scope{Targets: targets, Threads: threadCounts(process.Cores()), Precisions: []Precision{Single, Double}}
}

// threadCounts returns 1, powers of two, and all. On many cores it skips the lowest
// powers, so that the suite takes no longer.
func threadCounts(cores int) []int {
	const most = 6
	var counts []int
	for n := 1; n < cores; n *= 2 {
		counts = append(counts, n)
	}
	counts = append(counts, cores)
	return slices.Delete(counts, 1, 1+max(0, len(counts)-most))
}

// survey has the sizes of the whole suite, which run from the caches to memory.
var survey = []struct {
	group Group
	c     Case
	grids [][]int
}{
	{Limits, FMA, [][]int{nil}},
	{Limits, Bandwidth, [][]int{{1 << 10}, {1 << 14}, {1 << 19}, {1 << 25}}},
	{Fields, Axpy, [][]int{hypercube(4), hypercube(24)}},
	{Fields, SU3, [][]int{hypercube(8), hypercube(24)}},
	{Fields, Laplacian, [][]int{cube(32), cube(96), cube(256)}},
	{QCD, Plaquette, [][]int{hypercube(8)}},
	{QCD, Meson, [][]int{hypercube(8)}},
	{QCD, Wilson, [][]int{hypercube(8), hypercube(16), hypercube(24)}},
	{QCD, DWF, [][]int{hypercube(8)}},
	{QCD, CG, [][]int{hypercube(8)}},
	{Dynamics, LJ, [][]int{cube(20)}},
}

// Survey returns the whole suite. It is far less than every combination: the main cases
// run on each instruction set and in each precision with the fewest threads, a few
// of them on the best set with more, and the rest once.
func (s Scope) Survey() (jobs []Job) {
	add := func(group Group, c Case, grid []int, precisions []Precision, targets []simd.Target, threads ...int) {
		for _, job := range Each([]Case{c}, precisions, grid) {
			job.Group = group
			for _, job.Target = range targets {
				for _, job.Threads = range threads {
					jobs = append(jobs, job)
				}
			}
		}
	}
	best, first, last := s.Targets[:1], s.Precisions[:1], s.Precisions[len(s.Precisions)-1:]
	for _, row := range survey {
		precisions := s.Precisions
		if row.c == Bandwidth { // bytes move alike in both
			precisions = first
		}
		for _, grid := range row.grids {
			add(row.group, row.c, grid, precisions, s.Targets, s.Threads[0])
		}
	}
	for _, c := range []Case{FMA, Bandwidth, Laplacian, Wilson, LJ} {
		add(Scaling, c, cases[c].grid, first, best, s.Threads[1:]...)
	}
	for _, c := range Operations() {
		grid := hypercube(8)
		if cases[c].domain == anyGrid {
			grid = cube(cases[c].grid[0] / 2)
		}
		add(Others, c, grid, last, best, s.Threads[0])
	}
	for _, c := range []Case{Halo, Collectives} { // two ranks show a message's cost
		add(Communication, c, nil, last, best, s.Threads[min(1, len(s.Threads)-1)])
	}
	return jobs
}

// The footprints of a sweep, in bytes: from within any L1 cache to beyond most L3.
const sweepFrom, sweepTo = 8 << 10, 512 << 20

// Sweep returns the jobs for a case at sizes that double from the first cache to
// memory. It leaves out grids that are too small for the options' decomposition.
func Sweep(c Case, precisions []Precision, options lattice.Options) (jobs []Job, err error) {
	d := &cases[c]
	if d.domain == noGrid {
		return nil, fmt.Errorf("%v has no size to sweep", c)
	}
	for _, p := range precisions {
		grid := slices.Repeat([]int{2}, len(d.grid))
		if d.domain == fccCells {
			grid = cube(4)
		}
		for step := 0; volume(grid)*d.work.footprint(p) <= sweepTo; step++ {
			if err = c.Check(grid, options); err == nil && volume(grid)*d.work.footprint(p) >= sweepFrom {
				jobs = append(jobs, Each([]Case{c}, []Precision{p}, slices.Clone(grid))...)
			}
			grid[len(grid)-1-step%len(grid)] *= 2
		}
	}
	if jobs != nil {
		return jobs, nil
	}
	return nil, err
}
