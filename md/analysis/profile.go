package analysis

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/md"
)

// Profile is the number density in equal slices of the box along its last axis: z,
// or y in a flat box. Set Slices, to at least 1.
type Profile struct {
	Slices int

	Samples int64
	// Sums has the density of each type and slice, Lo the box's bound and Length its
	// length, each summed over the samples.
	Sums       []float64
	Lo, Length float64
}

// Sample adds the present positions.
func (p *Profile) Sample(sim *md.Simulation) {
	state := sim.State()
	types, _ := sim.Census()
	axis, counts := state.Box.Dimensions()-1, make([]float64, len(types)*p.Slices)
	lo, length := state.Box.Lo[axis], state.Box.Edges()[axis]
	for i, x := range state.Position {
		kind := 0
		if len(types) > 1 {
			kind, _ = slices.BinarySearch(types, int(state.Type[i]))
		}
		counts[kind*p.Slices+min(max(int((x[axis]-lo)/length*float64(p.Slices)), 0), p.Slices-1)]++
	}
	process.Reduce(counts, comms.Sum)
	if p.Sums == nil {
		p.Sums = make([]float64, len(counts))
	}
	floats.AddScaled(p.Sums, float64(p.Slices)/state.Box.Volume(), counts)
	p.Samples, p.Lo, p.Length = p.Samples+1, p.Lo+lo, p.Length+length
}

// Positions returns the middle of each slice in the mean box.
func (p *Profile) Positions() []float64 {
	return middles(p.Slices, p.Lo/float64(p.Samples), p.Length/float64(p.Samples))
}

// Density returns the mean in each slice of a type, which counts from 0 in the order
// of [md.Simulation.Census]. It needs a sample.
func (p *Profile) Density(kind int) []float64 {
	return floats.ScaleTo(make([]float64, p.Slices), 1/float64(p.Samples), p.Sums[kind*p.Slices:][:p.Slices])
}
