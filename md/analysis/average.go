package analysis

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// mostBlocks is the count of blocks at which neighbours are merged.
const mostBlocks = 32

// Average is the mean of a correlated series. It keeps the sums of 16 to 31 blocks
// of consecutive samples, which grow longer with the series. The zero value is ready.
type Average struct {
	Samples int64
	// Blocks has the sum of each whole block, and Rest that of the samples since.
	Blocks []float64
	Rest   float64
}

// length returns how many samples a block has.
func (a *Average) length() int64 {
	length := int64(1)
	for a.Samples >= mostBlocks*length {
		length *= 2
	}
	return length
}

// Add takes the next sample.
func (a *Average) Add(x float64) {
	length := a.length()
	a.Rest += x
	if a.Samples++; a.Samples%length == 0 {
		a.Blocks, a.Rest = append(a.Blocks, a.Rest), 0
	}
	if len(a.Blocks) == mostBlocks {
		for i := range mostBlocks / 2 {
			a.Blocks[i] = a.Blocks[2*i] + a.Blocks[2*i+1]
		}
		a.Blocks = a.Blocks[:mostBlocks/2]
	}
}

// Mean returns that of all samples, or NaN if there are none.
func (a *Average) Mean() float64 { return (floats.Sum(a.Blocks) + a.Rest) / float64(a.Samples) }

// Uncertainty returns the standard error of the mean, from the scatter of the
// blocks, or NaN for under two samples. It is too small unless a sixteenth of the
// series is longer than the time over which samples are correlated.
func (a *Average) Uncertainty() float64 {
	if len(a.Blocks) < 2 {
		return math.NaN()
	}
	return stat.StdDev(a.Blocks, nil) / math.Sqrt(float64(a.length())*float64(a.Samples))
}
