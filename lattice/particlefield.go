package lattice

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice/internal/cell"
)

// ParticleField is a float64 value for each particle, which travels with it.
type ParticleField struct {
	particles *Particles
	symbol    *expr.Symbol
	index     int // among each store's fields
}

// NewField returns a field of zeros. It lives as long as the particles do.
func (p *Particles) NewField(shape expr.Shape) (*ParticleField, error) {
	index := len(p.local()[0].Fields)
	p.kernels.Admit(shape.Size())
	if err := p.world.Run(func(c *comms.Comm) error { return p.stores[c.Rank()].AddField(shape.Size()) }); err != nil {
		for _, s := range p.local() {
			s.Fields = s.Fields[:index]
		}
		return nil, err
	}
	return p.register(fmt.Sprint("field ", len(p.fields)), shape, index), nil
}

func (p *Particles) register(name string, shape expr.Shape, index int) *ParticleField {
	f := &ParticleField{p, expr.NewSourceSymbol(name, shape, particleSource{p}), index}
	p.fields[f.symbol] = f
	return f
}

// fieldOf returns the index of the field that a symbol stands for.
func (p *Particles) fieldOf(s *expr.Symbol) int {
	f := p.fields[s]
	if f == nil {
		panic(UsageError(fmt.Sprintf("%v is not a field of these particles", s)))
	}
	return f.index
}

// Tensor implements [expr.Expr].
func (f *ParticleField) Tensor() expr.Tensor { return f.symbol.Tensor() }

func (f *ParticleField) target() target { return target{symbol: f.symbol} }

// Shape returns the shape of one particle's value.
func (f *ParticleField) Shape() expr.Shape { return f.Tensor().Shape() }

// Fill sets each particle's value to what set leaves in its argument. Ranks
// call it concurrently.
func (f *ParticleField) Fill(set func(particle int, value []float64)) {
	f.particles.visit(f.Shape().Size(), f.get, set, func(s *cell.Store, slot int, value []float64) {
		s.Fields[f.index].Set(slot, value)
		s.Touch()
	})
}

func (f *ParticleField) get(s *cell.Store, slot int, value []float64) {
	s.Fields[f.index].Get(slot, value)
}

// Read calls visit with each particle's value, which it must not keep. Ranks
// call it concurrently.
func (f *ParticleField) Read(visit func(particle int, value []float64)) {
	f.particles.visit(f.Shape().Size(), f.get, visit, nil)
}

// Largest returns the particle whose components are largest in size, or are NaN,
// and the sum of those sizes.
func (f *ParticleField) Largest() (particle int, size float64) {
	worst, value := []float64{-1, 0}, make([]float64, f.Shape().Size())
	for _, s := range f.particles.local() {
		for slot, particle := range s.All() {
			f.get(s, slot, value)
			cell.Worst(worst, []float64{floats.Norm(value, 1), float64(particle)})
		}
	}
	process.Reduce(worst, cell.Worst)
	return int(worst[1]), worst[0]
}

// Set assigns an expression to the field. It compiles on each call, so in a
// loop use [Particles.Prepare].
func (f *ParticleField) Set(value expr.Expr) { f.particles.Prepare(Assign(f, value)).Run() }
