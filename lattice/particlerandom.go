package lattice

import (
	"math"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice/internal/cell"
)

// ParticleRandom makes random values for particles, as expressions. A number depends
// only on the seed, the draw, the particle's label and the component, so running a
// statement again gives the same numbers until SetDraw is called. The generator is
// Threefry-2x64-20, and each number takes 32 of its bits.
type ParticleRandom struct{ noise cell.Noise }

// NewRandom returns a generator at draw 0. label gives a number of its own to each
// particle of this process's share. Ranks call it concurrently.
func (p *Particles) NewRandom(seed uint64, label func(particle int) uint64) (*ParticleRandom, error) {
	labels, err := p.NewField(expr.Real)
	if err != nil {
		return nil, err
	}
	labels.Fill(func(particle int, value []float64) { value[0] = math.Float64frombits(label(particle)) })
	return &ParticleRandom{cell.Noise{Label: labels.symbol, Seed: expr.NewParam(math.Float64frombits(seed)), Draw: expr.NewParam(0)}}, nil
}

// SetDraw chooses the numbers that statements see from now on.
func (r *ParticleRandom) SetDraw(draw uint64) { r.noise.Draw.Value = math.Float64frombits(draw) }

// Uniform returns a value whose real components are uniform in (0, 1).
func (r *ParticleRandom) Uniform(shape expr.Shape) expr.Tensor {
	return expr.NewSourceSymbol("a random value", shape, &r.noise).Tensor()
}

// Gaussian returns a value whose real components each have mean 0 and variance 1. It
// is made from the numbers that Uniform gives in the same draw.
func (r *ParticleRandom) Gaussian(shape expr.Shape) expr.Tensor { return gaussian(shape, r.Uniform) }
