// Ising measures the energy of the two-dimensional Ising model, H = -Σ s(x) s(y)
// over neighbouring pairs, with a checkerboard heat bath.
package main

import (
	"fmt"
	"math"
	"os"

	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/stat"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// blocks is how many block averages give the error. A block must be much longer
// than the autocorrelation time.
const blocks = 40

// energy returns the mean energy of a site and its standard error.
func energy(n, sweepsPerBlock int, temperature float64, seed uint64, options lattice.Options) (mean, sigma float64) {
	g := lattice.Must(lattice.NewWith([]int{n, n}, options))
	defer g.Close()
	s := lattice.Must(g.NewField(expr.Real))
	s.Set(expr.Const(1))

	// Among neighbours that sum to h, a spin has the mean tanh(h/T). Sites of one
	// colour are not neighbours, so they can all be drawn at once, and the two
	// colours can share one random field.
	h, r := expr.Neighbours(s), g.NewRandom(seed).Uniform(expr.Real)
	heatBath := expr.MustParse("where(2*r - 1 < tanh(h/T), 1, -1)",
		expr.Names{"r": r, "h": h, "T": expr.Const(temperature)})
	var total float64
	sweep := g.Prepare(
		lattice.Assign(s.On(lattice.Even), heatBath),
		lattice.Assign(s.On(lattice.Odd), heatBath),
		lattice.SumInto(&total, expr.Scale(-0.5, expr.Mul(s, h))))

	means := make([]float64, 1+blocks)
	for block := range means {
		for range sweepsPerBlock {
			sweep.Run()
			means[block] += total / float64(g.Volume()*sweepsPerBlock)
		}
	}
	mean, spread := stat.MeanStdDev(means[1:], nil) // the first block thermalises
	return mean, spread / math.Sqrt(blocks)
}

func main() { process.Main(program) }

func program() {
	n := pflag.Int("size", 64, "sites along an edge, an even number")
	sweeps := pflag.Int("block", 750, "sweeps in a block")
	temperatures := pflag.Float64Slice("temperatures", []float64{2, 2.6}, "the critical one is 2.269")
	seed := pflag.Uint64("seed", 1, "of the random numbers")
	flags := lattice.Must(lattice.ParseFlags(pflag.CommandLine, os.Args[1:]))

	for _, t := range *temperatures {
		mean, sigma := energy(*n, *sweeps, t, *seed, flags.Options)
		fmt.Printf("T = %g: energy %.4f ± %.4f\n", t, mean, sigma)
	}
}
