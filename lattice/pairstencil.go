package lattice

import (
	"fmt"
	"math"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice/internal/cell"
	"github.com/weft-hpc/weft/simd"
)

// PairOptions describes a pair stencil.
type PairOptions struct {
	// Cutoff is the distance from which on the potential is zero.
	Cutoff float64
	// Skin is how much further the neighbour list reaches; by default 12% of the
	// cutoff. It changes the speed only: the list is rebuilt whenever it could
	// miss a pair.
	Skin float64
	// MaxMove, if not zero, makes it an error for a particle to move further than
	// this, plus the skin, from where the list found it.
	MaxMove float64
	// Precision is a wish. Where the box is over 256 cutoffs wide, float32
	// cannot resolve positions well enough, and the stencil takes Double.
	Precision Precision
	// Force matters only with [Options.Reproducible]. It should be above -U'(r)/r
	// times the cutoff for all but rare pairs; by default it is 2000. Forces are
	// rounded to 2⁻²² of that in mixed precision, and 2⁻⁴⁷ in double. A larger one
	// is no error, but makes the rounding coarser while it lasts.
	Force float64
}

// PairSums is sums over all pairs within the cutoff.
type PairSums struct {
	// Energy is the sum of U(r).
	Energy float64
	// Virial is the sum of -r U'(r).
	Virial float64
}

// PairStencil computes the forces of a potential between all pairs of particles
// and periodic images within a cutoff.
type PairStencil struct {
	particles *Particles
	compiled  *cell.Stencil
	pairs     []*cell.Pair // of this process's ranks

	// The arguments of task.
	field   int
	measure bool
	floats  []float64
	task    func(*comms.Comm) error
}

// CheckCutoff returns an error if no pair stencil can have this cutoff.
func CheckCutoff(cutoff float64) error {
	if !(cutoff > 1/cell.Limit && cutoff < cell.Limit) {
		return fmt.Errorf("the cutoff %g is out of range: give a length between %g and %g", cutoff, 1/cell.Limit, cell.Limit)
	}
	return nil
}

// NewPairStencil compiles a potential, which is a real expression in the
// distance r and in [expr.Param]s. It finds the force by differentiation. It
// refuses a cutoff whose halo and list cannot fit in memory.
func (p *Particles) NewPairStencil(potential expr.Expr, r *expr.Symbol, o PairOptions) (*PairStencil, error) {
	if shape := potential.Tensor().Shape(); shape != expr.Real {
		return nil, fmt.Errorf("the potential is a %v, not a real", shape)
	}
	for _, read := range expr.Reads(potential) {
		if s := read.Symbol; s != r {
			return nil, fmt.Errorf("the potential depends on %v, but may depend only on %v", s, r)
		}
	}
	if err := CheckCutoff(o.Cutoff); err != nil {
		return nil, err
	}
	if !(o.Skin >= 0 && o.Skin < cell.Limit && o.MaxMove >= 0) {
		return nil, fmt.Errorf("skin %g and longest move %g: neither may be negative, and the skin must be under %g", o.Skin, o.MaxMove, cell.Limit)
	}
	settings := cell.Settings{Potential: potential, Distance: r, Cutoff: o.Cutoff, Skin: o.Skin, MaxMove: math.Min(o.MaxMove, cell.Limit), Type: simd.F64, Force: 2000}
	if o.Force > 0 && o.Force < math.Inf(1) {
		settings.Force = o.Force
	}
	if o.Skin == 0 {
		settings.Skin = 0.12 * o.Cutoff
	}
	if o.MaxMove == 0 {
		settings.MaxMove = cell.Limit
	}
	if o.Precision != Double {
		settings.Type = simd.F32
	}
	compiled, err := p.kernels.Stencil(p.layout, p.Len(), settings)
	if err := process.Agree(err); err != nil {
		return nil, err
	}
	s := &PairStencil{particles: p, compiled: compiled}
	first, _ := p.world.Local()
	for _, store := range p.local() {
		s.pairs = append(s.pairs, compiled.On(store))
	}
	s.task = func(c *comms.Comm) error {
		return s.pairs[c.Rank()-first].Apply(p.stores[c.Rank()].Fields[s.field], s.measure, s.floats)
	}
	p.stencils = append(p.stencils, s)
	return s, nil
}

// Forces sets a field of 3-vectors to the force on each particle. The error is
// a [*LostError] or a lack of memory; after one, the particles are only fit to
// be read and closed.
func (s *PairStencil) Forces(force *ParticleField) error { return s.apply(force, false) }

// Measure is Forces, and also returns the energy and the virial.
func (s *PairStencil) Measure(force *ParticleField) (PairSums, error) {
	err := s.apply(force, true)
	return PairSums{s.pairs[0].Totals[0], s.pairs[0].Totals[1]}, err
}

func (s *PairStencil) apply(force *ParticleField, measure bool) error {
	p := s.particles
	if force.Shape() != expr.Vector(3) || force == p.position {
		panic(UsageError(fmt.Sprintf("forces need a field of vector(3) other than the position, not %v of %v", force.symbol, force.Shape())))
	}
	s.field, s.measure, s.floats = p.fieldOf(force.symbol), measure, s.compiled.Floats(measure)
	if err := p.world.Run(s.task); err != nil || s.pairs[0].Lost == nil {
		return err
	}
	return s.pairs[0].Lost
}

// Precision returns the precision that the stencil computes in.
func (s *PairStencil) Precision() Precision {
	if s.compiled.Type == simd.F32 {
		return Mixed
	}
	return Double
}

// Builds returns how many neighbour lists the stencil has built.
func (s *PairStencil) Builds() int { return s.pairs[0].Builds }

func (s *PairStencil) free() {
	for _, p := range s.pairs {
		p.Free()
	}
}

// Lanes returns how many pairs one vector holds.
func (s *PairStencil) Lanes() int { return s.particles.options.Target.Lanes(s.compiled.Type) }
