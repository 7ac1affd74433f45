package lattice

import (
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/asm"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/simd"
)

// MaxRanks bounds the ranks and the threads of one process.
const MaxRanks = 4096

// Options says how to use the machine. The zero value takes all of it.
type Options struct {
	// Target is the instruction set; by default the best one.
	Target simd.Target
	// Threads is how many threads work at once in a process; by default as many as
	// it has cores. Particles use at most one for each rank.
	Threads int
	// Decomposition is the ranks in each direction. Under MPI they are dealt evenly
	// to the processes. By default a grid has one rank in each process.
	// Particles have one for each thread, in the grid of least surface, and fewer
	// if the job is small.
	Decomposition comms.Cartesian
	// Reproducible makes sums and pair forces give the same bits for any
	// decomposition, on one instruction set. A sum then takes two passes.
	Reproducible bool
	// Profile keeps the times that [Grid.Profile] and [Particles.Profile] report.
	Profile bool
	// Emulate runs Target's kernels on the pure-Go executor. That is slow, works
	// on any processor, and checks every memory access.
	Emulate bool
}

// resolve fills in the defaults for a volume with the given edges, whose work
// is worth no more than so many ranks.
func (o Options) resolve(edges []float64, worth int) (Options, error) {
	err := process.Start()
	if err != nil {
		return o, err
	}
	if !o.Emulate || o.Target == simd.Auto {
		if o.Target, err = o.Target.Resolve(); err != nil {
			return o, err
		}
	}
	if o.Threads < 0 || o.Threads > MaxRanks {
		return o, fmt.Errorf("%d threads: give from 1 to %d", o.Threads, MaxRanks)
	}
	if o.Threads == 0 {
		o.Threads = process.Cores()
	}
	if o.Decomposition == nil {
		o.Decomposition = comms.LeastSurface(process.Count()*max(1, min(o.Threads, worth/process.Count())), edges)
	}
	if len(o.Decomposition) != len(edges) {
		return o, fmt.Errorf("the decomposition %v has %d directions and the job has %d", o.Decomposition, len(o.Decomposition), len(edges))
	}
	ranks := 1
	for _, n := range o.Decomposition {
		if n < 1 || n > MaxRanks*process.Count()/ranks {
			return o, fmt.Errorf("the decomposition %v must have from 1 to %d ranks", o.Decomposition, MaxRanks*process.Count())
		}
		ranks *= n
	}
	if ranks%process.Count() != 0 {
		return o, fmt.Errorf("the %d ranks of the decomposition %v cannot be dealt evenly to %d processes", ranks, o.Decomposition, process.Count())
	}
	return o, nil
}

func (o Options) compiler() func(*simd.Program) *asm.Kernel {
	if o.Emulate {
		return asm.Emulate
	}
	return asm.Compile
}

// Check returns what is wrong with the options for a job in so many dimensions.
func (o Options) Check(dimensions int) error {
	edges := make([]float64, dimensions)
	for i := range edges {
		edges[i] = 1
	}
	_, err := o.resolve(edges, 1)
	return err
}

// CheckBox returns what is wrong with the options for particles in a box.
func (o Options) CheckBox(box Box) error {
	_, err := o.resolveIn(Box{Hi: [3]float64{1, 1, 1}, Flat: box.Flat}, 1)
	return err
}

// resolveIn is resolve for particles. The ranks of a flat box may leave z out.
func (o Options) resolveIn(box Box, worth int) (Options, error) {
	if box.Flat && len(o.Decomposition) == 3 && o.Decomposition[2] == 1 {
		o.Decomposition = o.Decomposition[:2]
	}
	edges := box.Edges()
	o, err := o.resolve(edges[:box.Dimensions()], worth)
	if box.Flat {
		o.Decomposition = append(slices.Clone(o.Decomposition), 1)
	}
	return o, err
}
