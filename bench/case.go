package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
)

// Case is a benchmark.
type Case uint8

// The cases. Those from Sum on are the operations.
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

	Sum
	SliceSum
	Uniform
	Gaussian
	Exp
	Sin
	FFT
	ToHost
	FromHost
	LaplacianFixed
	LaplacianMirror
	Stout
	HeatBath
	Clover
	Mobius
	Staggered
	MixedCG
	BiCGSTAB
	MultiShift
)

// domain is the grids that a case takes.
type domain uint8

const (
	anyGrid      domain = iota
	noGrid              // the case has no size
	counts              // only the product of the extents matters
	fccCells            // in three directions
	spaceTime           // four directions
	checkerboard        // four even extents
)

// definition is a row of the table of cases. A case on a grid has prepare, and any
// other has run.
type definition struct {
	name, about string
	grid        []int // the default
	domain      domain
	unit        unit
	work        work
	prepare     prepareFunc
	run         func(*Suite, context.Context, *Result) error
}

func cube(n int) []int      { return []int{n, n, n} }
func hypercube(n int) []int { return []int{n, n, n, n} }

// Real numbers at a site.
const (
	fermion = 24
	half    = fermion / 2 // a fermion field of one parity
	gauge   = 72
	links   = 48 // two rows of each
)

const (
	// hopFlops is the customary count for the Wilson hopping term at a site.
	hopFlops = 1320
	// productFlops is that of two colour matrices.
	productFlops = 198
	// threefryOps is the integer operations for one random number, which are counted as flops.
	threefryOps = 36
)

var cases = [...]definition{
	FMA:       {name: "fma", about: "multiply-adds in registers", domain: noGrid, run: (*Suite).fma},
	Bandwidth: {name: "bandwidth", about: "a triad; the grid counts elements", grid: []int{1 << 25}, domain: counts, work: work{held: 3}, run: (*Suite).bandwidth},
	Axpy: {name: "axpy", about: "z = a*x + y on fermion fields", grid: hypercube(24), prepare: axpy.prepare,
		unit: gigabytes, work: work{reads: 2 * fermion, writes: fermion, flops: 2 * fermion}},
	SU3: {name: "su3", about: "z = x*y on colour matrices", grid: hypercube(24), prepare: su3.prepare,
		unit: gigabytes, work: work{reads: 36, writes: 18, flops: productFlops}},
	Laplacian: {name: "laplacian", about: "the nearest-neighbour stencil on real numbers", grid: cube(256), prepare: laplacian.prepare,
		work: work{reads: 1, writes: 1, flops: 7}},
	Plaquette: {name: "plaquette", about: "the mean plaquette of a gauge field", grid: hypercube(16), domain: spaceTime, prepare: onGauge(plaquette),
		work: work{reads: gauge, flops: 6 * (2*productFlops + 36)}},
	Meson: {name: "meson", about: "a trace of two propagators and four gamma matrices", grid: hypercube(16), prepare: meson.prepare,
		work: work{reads: 576, writes: 2, flops: 144 * 8}},
	Wilson: {name: "wilson", about: "the Wilson hopping term", grid: hypercube(24), domain: spaceTime, prepare: dirac(qcd.Wilson{}, (*qcd.Dirac).Hop, hopAtOrigin),
		unit: gigaflops, work: work{reads: fermion + links, writes: fermion, flops: hopFlops}},
	DWF: {name: "dwf", about: "the same on 16 slices of a domain wall", grid: hypercube(16), domain: spaceTime, prepare: dirac(qcd.DomainWall{Ls: wallSlices}, (*qcd.Dirac).Hop, hopAtOrigin),
		unit: gigaflops, work: work{reads: wallSlices*fermion + links, writes: wallSlices * fermion, flops: wallSlices * hopFlops}},
	CG: {name: "cg", about: "one iteration of a red-black Wilson solve", grid: hypercube(16), domain: checkerboard, prepare: solving(newCG),
		unit: gigaflops, work: work{reads: 4*links + 11*half, writes: 6 * half, held: links + 5*half, flops: 2 * hopFlops}},
	LJ:          {name: "lj", about: "the Lennard-Jones liquid; the grid counts fcc cells", grid: cube(20), domain: fccCells, work: work{held: 4 * atomBytes / 8}, run: (*Suite).lj},
	Halo:        {name: "halo", about: "the faces that a stencil exchanges between ranks", grid: cube(64), work: work{held: 2}, run: (*Suite).halo},
	Collectives: {name: "collectives", about: "each strategy of each collective; the grid counts a message's numbers", grid: []int{1}, domain: counts, work: work{held: 64}, run: (*Suite).collectives},

	Sum: {name: "sum", about: "the squared norm of a real field", grid: cube(256), prepare: sum,
		work: work{reads: 1, flops: 2}},
	SliceSum: {name: "slicesum", about: "its sum at each coordinate of the last axis", grid: cube(256), prepare: sliceSum,
		work: work{reads: 1, flops: 1}},
	Uniform: {name: "uniform", about: "a field of uniform random numbers", grid: cube(256), prepare: random((*lattice.Random).Uniform, 1.0/2, 1.0/3),
		work: work{writes: 1, flops: threefryOps, arithmetic: new(Double)}},
	Gaussian: {name: "gaussian", about: "a field of Gaussian ones", grid: cube(256), prepare: random((*lattice.Random).Gaussian, 0, 1),
		work: work{writes: 1, flops: threefryOps + seriesFlops, arithmetic: new(Double)}},
	Exp: {name: "exp", about: "y = exp(x) on real numbers", grid: cube(256), prepare: function(expr.Exp, math.Exp),
		work: work{reads: 1, writes: 1, flops: seriesFlops}},
	Sin: {name: "sin", about: "y = sin(x)", grid: cube(256), prepare: function(expr.Sin, math.Sin),
		work: work{reads: 1, writes: 1, flops: seriesFlops}},
	FFT: {name: "fft", about: "the Fourier transform of a complex field, or its inverse", grid: cube(128), prepare: fourier,
		work: work{reads: 2, writes: 2, held: 2}},
	ToHost: {name: "tohost", about: "a copy of a real field into a Go slice", grid: cube(256), prepare: hostCopy(toHost),
		work: work{reads: 1, writes: 1}},
	FromHost: {name: "fromhost", about: "the reverse", grid: cube(256), prepare: hostCopy(fromHost),
		work: work{reads: 1, writes: 1}},
	LaplacianFixed: {name: "laplacian-fixed", about: "laplacian with a fixed value outside the grid", grid: cube(256), prepare: laplacianFixed.prepare,
		work: work{reads: 1, writes: 1, flops: 7}},
	LaplacianMirror: {name: "laplacian-mirror", about: "laplacian with no gradient across the grid's faces", grid: cube(256), prepare: laplacianMirror.prepare,
		work: work{reads: 1, writes: 1, flops: 7}},
	Stout: {name: "stout", about: "one step of stout smearing", grid: hypercube(16), domain: spaceTime, prepare: onGauge(stout),
		work: work{reads: gauge, writes: gauge, flops: 4 * (15*productFlops + 300)}},
	HeatBath: {name: "heatbath", about: "one heat-bath sweep at beta = 6", grid: hypercube(16), domain: spaceTime, prepare: onGauge(heatBath),
		work: work{reads: 4 * links, writes: links, held: links, flops: 4 * (13*productFlops + 600)}},
	Clover: {name: "clover", about: "the whole clover operator", grid: hypercube(16), domain: spaceTime, prepare: dirac(clover, (*qcd.Dirac).Operator, cloverAtOrigin),
		unit: gigaflops, work: work{reads: fermion + links + 72, writes: fermion, flops: hopFlops + 504}},
	Mobius: {name: "mobius", about: "the whole Möbius operator on 16 slices", grid: hypercube(16), domain: spaceTime, prepare: dirac(mobius, (*qcd.Dirac).Operator, mobiusAtOrigin),
		unit: gigaflops, work: work{reads: wallSlices*fermion + links, writes: wallSlices * fermion, flops: wallSlices * (hopFlops + 7*fermion)}},
	Staggered: {name: "staggered", about: "the whole staggered operator", grid: hypercube(24), domain: checkerboard, prepare: dirac(staggered, (*qcd.Dirac).Operator, staggeredAtOrigin),
		unit: gigaflops, work: work{reads: 6 + links, writes: 6, flops: 570}},
	MixedCG: {name: "mixed-cg", about: "cg for a double solution, iterating in single", grid: hypercube(16), domain: checkerboard, prepare: solving(newMixedCG),
		unit: gigaflops, work: work{reads: (4*links + 11*half) / 2, writes: 6 * half / 2, held: (links + 5*half) / 2, flops: 2 * hopFlops, arithmetic: new(Single)}},
	BiCGSTAB: {name: "bicgstab", about: "one iteration of the same solve by BiCGSTAB", grid: hypercube(16), domain: checkerboard, prepare: solving(newBiCGSTAB),
		unit: gigaflops, work: work{reads: 4*links + 17*half, writes: 8 * half, held: links + 7*half, flops: 2 * hopFlops}},
	MultiShift: {name: "multishift", about: "one iteration of CG for four shifts", grid: hypercube(16), domain: checkerboard, prepare: solving(newMultiShift),
		unit: gigaflops, work: work{reads: 4*links + 20*half, writes: 12 * half, held: links + 11*half, flops: 2 * hopFlops}},
}

// Cases returns every case.
func Cases() []Case {
	list := make([]Case, len(cases))
	for i := range list {
		list[i] = Case(i)
	}
	return list
}

// Operations returns the cases for the library's other operations on fields.
func Operations() []Case { return Cases()[Sum:] }

func (c Case) String() string { return cases[c].name }

// About says in a few words what the case times.
func (c Case) About() string { return cases[c].about }

// MarshalText returns the name.
func (c Case) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// Has reports whether the case runs in a precision.
func (c Case) Has(p Precision) bool { return c != MixedCG || p == Double }

// HasFlops reports whether the case counts flops and bytes, and so has a place on a roofline.
func (c Case) HasFlops() bool { return cases[c].work.flops > 0 || c == FFT }

// volume returns the product of some extents, which may be beyond an int.
func volume(extents []int) float64 {
	sites := 1.0
	for _, n := range extents {
		sites *= float64(n)
	}
	return sites
}

// Check returns what is wrong with a grid and options for the case. A nil grid
// stands for its usual size.
func (c Case) Check(grid []int, options lattice.Options) error {
	domain := cases[c].domain
	switch {
	case grid == nil:
		grid = cases[c].grid
	case domain == noGrid:
		return errors.New("fma has no grid")
	}
	switch {
	case c == Collectives && volume(grid) > 1<<24:
		return fmt.Errorf("the grid of collectives counts the numbers in a message, up to %d", 1<<24)
	case domain == noGrid || domain == counts:
		return nil
	case (domain == spaceTime || domain == checkerboard) && len(grid) != 4:
		return fmt.Errorf("the grid of %v has 4 directions, as in 16.16.16.16", c)
	case domain == checkerboard && slices.ContainsFunc(grid, func(n int) bool { return n%2 != 0 }):
		return fmt.Errorf("the grid of %v has even extents, as in 16.16.16.16", c)
	case domain == fccCells && (len(grid) != 3 || 4*volume(grid) > lattice.MaxParticles):
		return fmt.Errorf("the grid of lj counts fcc cells in 3 directions, as in 20.20.20, for up to %d atoms", lattice.MaxParticles)
	}
	g, err := lattice.NewWith(grid, options)
	if err == nil {
		g.Close()
	}
	return err
}
