package bench

import (
	"slices"

	"github.com/weft-hpc/weft/lattice"
)

// unit is what a rate counts.
type unit uint8

const (
	megasites unit = iota
	gigabytes
	gigaflops
)

func (u unit) String() string { return [...]string{"Msites/s", "GB/s", "GFlop/s"}[u] }

// Result is one measurement.
type Result struct {
	Group     Group     `json:"-"`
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
	// Spread is the interquartile range of the times over their median.
	Spread float64 `json:"spread"`
	// Footprint is the bytes that the case works on, and 0 for one in registers.
	Footprint Size `json:"footprint"`
	// Roofline is set for a case on fields.
	Roofline *Roofline `json:"roofline,omitempty"`
	// Samples has the times of which Seconds is the median, in the order of taking.
	Samples []float64 `json:"-"`
	// Layout says how the case was dealt to ranks and lanes, if it was.
	Layout string `json:"layout,omitempty"`
	// Profile is set for a case on fields or particles, if the options ask for it.
	Profile *lattice.Profile `json:"profile,omitempty"`
	// Exchanges has each strategy of a case that communicates.
	Exchanges []Exchange `json:"exchanges,omitempty"`
}

// Roofline is what a ceiling is made from.
type Roofline struct {
	// One application must do so many flops and move so many bytes.
	Flops float64 `json:"flops"`
	Bytes float64 `json:"bytes"`
	// Peak is the limit of arithmetic in GFlop/s, and Bandwidth that of a plain
	// stream over the case's footprint in GB/s.
	Peak      float64 `json:"peak"`
	Bandwidth float64 `json:"bandwidth"`
}

// seconds returns the least time of an application.
func (r *Roofline) seconds() float64 { return 1e-9 * max(r.Flops/r.Peak, r.Bytes/r.Bandwidth) }

// MemoryBound reports whether moving the bytes takes longer than the flops do.
func (r *Roofline) MemoryBound() bool { return r.Bytes/r.Bandwidth > r.Flops/r.Peak }

// Share returns the rate over the ceiling.
func (r *Result) Share() float64 { return r.Rate / r.Ceiling }

// Batches returns the medians of n runs of consecutive samples, or all samples if
// there are fewer.
func (r *Result) Batches(n int) []float64 {
	medians := make([]float64, min(n, len(r.Samples)))
	for i := range medians {
		medians[i] = samples(r.Samples[i*len(r.Samples)/len(medians) : (i+1)*len(r.Samples)/len(medians)]).median()
	}
	return medians
}

func (r *Result) setTimes(times samples) {
	r.Samples, r.Seconds, r.Spread = times, times.median(), times.spread()
}

// setBest is for a case that measures the machine, with so many flops or bytes in an
// application. Its ceiling is its own fastest sample.
func (r *Result) setBest(times samples, amount float64, u unit) {
	r.setTimes(times)
	r.Rate, r.Ceiling, r.Unit = 1e-9*amount/r.Seconds, 1e-9*amount/slices.Min(times), u.String()
}
