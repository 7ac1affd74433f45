package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
	"github.com/weft-hpc/weft/simd"
)

// Case is a benchmark.
type Case uint8

// The cases.
const (
	FMA Case = iota
	Bandwidth
	Axpy
	SU3
	Laplacian
	Plaquette
	Meson
	Wilson
	DWF
	CG
	LJ
	Halo
	Collectives
)

var cases = [...]struct {
	name string
	grid []int // the default; nil if the case has none
	run  func(*Suite, context.Context, *Result) error
}{
	FMA:         {"fma", nil, (*Suite).fma},
	Bandwidth:   {"bandwidth", []int{1 << 25}, (*Suite).bandwidth},
	Axpy:        {"axpy", []int{24, 24, 24, 24}, prepareFunc(axpy.prepare).run},
	SU3:         {"su3", []int{24, 24, 24, 24}, prepareFunc(su3.prepare).run},
	Laplacian:   {"laplacian", []int{256, 256, 256}, prepareFunc(laplacian.prepare).run},
	Meson:       {"meson", []int{16, 16, 16, 16}, prepareFunc(meson.prepare).run},
	Plaquette:   {"plaquette", []int{16, 16, 16, 16}, onGauge(plaquette).run},
	Wilson:      {"wilson", []int{24, 24, 24, 24}, onGauge(hopping(qcd.Wilson{})).run},
	DWF:         {"dwf", []int{16, 16, 16, 16}, onGauge(hopping(qcd.DomainWall{Ls: wallSlices})).run},
	CG:          {"cg", []int{16, 16, 16, 16}, onGauge(cg).run},
	LJ:          {"lj", []int{20, 20, 20}, (*Suite).lj},
	Halo:        {"halo", []int{64, 64, 64}, (*Suite).halo},
	Collectives: {"collectives", []int{1}, (*Suite).collectives},
}

// Cases returns every case.
func Cases() []Case {
	list := make([]Case, len(cases))
	for i := range list {
		list[i] = Case(i)
	}
	return list
}

func (c Case) String() string { return cases[c].name }

// MarshalText returns the name.
func (c Case) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// Check returns what is wrong with a grid and options for the case. A nil grid
// stands for its usual size.
func (c Case) Check(grid []int, options lattice.Options) error {
	switch {
	case grid == nil:
		grid = cases[c].grid
	case c == FMA:
		return errors.New("fma has no grid")
	}
	sites := 1.0
	for _, n := range grid {
		sites *= float64(n)
	}
	switch {
	case c == Collectives && sites > 1<<24:
		return fmt.Errorf("the grid of collectives counts the numbers in a message, up to %d", 1<<24)
	case c == FMA || c == Bandwidth || c == Collectives:
		return nil
	case slices.Contains([]Case{Plaquette, Wilson, DWF, CG}, c) && len(grid) != 4:
		return fmt.Errorf("the grid of %v has 4 directions, as in 16.16.16.16", c)
	case c == LJ && (len(grid) != 3 || 4*sites > lattice.MaxParticles):
		return fmt.Errorf("the grid of lj counts fcc cells in 3 directions, as in 20.20.20, for up to %d atoms", lattice.MaxParticles)
	}
	g, err := lattice.NewWith(grid, options)
	if err == nil {
		g.Close()
	}
	return err
}

// Precision is that of a case. For molecular dynamics, Single means mixed.
type Precision uint8

// The precisions.
const (
	Single Precision = iota
	Double
)

func (p Precision) String() string { return [...]string{"single", "double"}[p] }

// MarshalText returns the name.
func (p Precision) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

func (p Precision) field() lattice.Precision {
	return [...]lattice.Precision{Single: lattice.Single, Double: lattice.Double}[p]
}

func (p Precision) lane() simd.Type { return [...]simd.Type{simd.F32, simd.F64}[p] }

// Result is one measurement.
type Result struct {
	Case      Case      `json:"case"`
	Grid      []int     `json:"grid"`
	Precision Precision `json:"precision"`
	SIMD      string    `json:"simd"`
	Threads   int       `json:"threads"`
	// Seconds is the median time of one application.
	Seconds float64 `json:"seconds"`
	Rate    float64 `json:"rate"`
	Unit    string  `json:"unit"`
	// Ceiling is the roofline limit, in the same unit.
	Ceiling float64 `json:"ceiling"`
	// Layout says how the case was dealt to ranks and lanes, if it was.
	Layout string `json:"layout,omitempty"`
	// Profile is set for a case on fields or particles, if the options ask for it.
	Profile *lattice.Profile `json:"profile,omitempty"`
	// Exchanges has each strategy of a case that communicates.
	Exchanges []Exchange `json:"exchanges,omitempty"`
}

// Suite runs cases on one machine setting, and remembers the ceilings.
type Suite struct {
	// Duration is about how long each case is timed.
	Duration time.Duration

	options lattice.Options
	flops   map[Precision]float64 // of one thread
}

// NewSuite returns a suite that uses the machine as the options say.
func NewSuite(options lattice.Options) (*Suite, error) {
	var err error
	options.Target, err = options.Target.Resolve()
	options.Threads = cmp.Or(options.Threads, process.Cores())
	return &Suite{Duration: time.Second / 2, options: options, flops: map[Precision]float64{}}, err
}

// Run measures a case. A nil grid stands for the case's usual size.
func (s *Suite) Run(ctx context.Context, c Case, precision Precision, grid []int) (Result, error) {
	if err := c.Check(grid, s.options); err != nil {
		return Result{}, err
	}
	if grid == nil {
		grid = append([]int{}, cases[c].grid...)
	}
	r := Result{Case: c, Grid: grid, Precision: precision, SIMD: s.options.Target.String(), Threads: s.options.Threads}
	if err := cases[c].run(s, ctx, &r); err != nil {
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

// peak returns the flops a second of one thread.
func (s *Suite) peak(ctx context.Context, precision Precision) (flops float64, err error) {
	if s.flops[precision] == 0 {
		err = s.fma(ctx, &Result{Precision: precision, Threads: s.options.Threads})
	}
	return s.flops[precision], err
}

// median times f at least three times, and for the suite's duration.
func (s *Suite) median(ctx context.Context, f func() error) (seconds float64, err error) {
	var times []float64
	for begin := time.Now(); len(times) < 3 || process.Any(time.Since(begin) < s.Duration); {
		start := time.Now()
		if err := process.Agree(cmp.Or(f(), ctx.Err())); err != nil {
			return 0, err
		}
		times = append(times, time.Since(start).Seconds())
	}
	slices.Sort(times)
	return times[len(times)/2], nil
}
