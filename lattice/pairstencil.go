package lattice

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/internal/funnel"
	"github.com/weft-hpc/weft/lattice/internal/cell"
	"github.com/weft-hpc/weft/simd"
)

// PairOptions describes a pair stencil.
type PairOptions struct {
	// Cutoff is the distance from which on the potential is zero.
	Cutoff float64
	// Skin is how much further the neighbour list reaches at least; by default 7% of
	// the cutoff. It changes the speed only: the list is renewed whenever it could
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
	// Scale, if not nil, is the true length of a unit of position, and may change
	// between calls. So a box can swell and shrink while positions stay as they are.
	// Distances, forces and the lengths above are true ones.
	Scale *expr.Param
	// Types, if not nil, makes the potential depend on the types of a pair.
	Types *PairTypes
}

// MaxTypes bounds the types in [PairTypes].
const MaxTypes = cell.MaxTypes

// PairTypes gives a pair stencil a table of coefficients. Each matrix is symmetric,
// with a row for each type. Types that have equal rows cost no more than one type.
type PairTypes struct {
	// Field has each particle's type, from 0 to Count-1. It must not change later.
	Field *ParticleField
	Count int
	// Cutoffs, if not nil, ends the potential of some pairs before the stencil's cutoff.
	Cutoffs [][]float64
	// Values has a matrix for some of the potential's parameters. The stencil takes
	// these parameters over.
	Values map[*expr.Param][][]float64
}

func (t *PairTypes) check(cutoff float64) error {
	if t.Count < 1 || t.Count > MaxTypes || t.Field == nil || t.Field.Shape() != expr.Real {
		return fmt.Errorf("there are %d types: a stencil takes from 1 to %d, in a real field", t.Count, MaxTypes)
	}
	matrices := slices.Collect(maps.Values(t.Values))
	if t.Cutoffs != nil {
		matrices = append(matrices, t.Cutoffs)
	}
	for _, m := range matrices {
		if len(m) != t.Count || slices.ContainsFunc(m, func(row []float64) bool { return len(row) != t.Count }) {
			return fmt.Errorf("a matrix of coefficients must be %d by %[1]d", t.Count)
		}
		for i, row := range m {
			for j, x := range row {
				if x != m[j][i] {
					return fmt.Errorf("a coefficient is %g between types %d and %d, and %g the other way", x, i, j, m[j][i])
				}
			}
		}
	}
	if slices.ContainsFunc(t.Cutoffs, func(row []float64) bool { return slices.Min(row) < 0 || slices.Max(row) > cutoff }) {
		return fmt.Errorf("each pair's cutoff must be from 0 to the stencil's, which is %g", cutoff)
	}
	return nil
}

// PairSums is sums over all pairs within the cutoff.
type PairSums struct {
	// Energy is the sum of U(r).
	Energy float64
	// Virial is the sum of -r U'(r).
	Virial float64
	// Tensor is the sum of the outer products of separation and force, in the order
	// xx, yy, zz, xy, xz, yz. Its trace is the virial.
	Tensor [6]float64
}

// PairStencil computes the forces of a potential between all pairs of particles
// and periodic images within a cutoff.
type PairStencil struct {
	particles *Particles
	compiled  *cell.Stencil
	pairs     []*cell.Pair // of this process's ranks
	onRanks   func(func(*comms.Comm) error) error

	// The arguments of forces.
	field  int
	level  cell.Level
	floats []float64
	forces func(*comms.Comm) error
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
	settings := cell.Settings{Potential: potential, Distance: r, Cutoff: o.Cutoff, Skin: o.Skin, MaxMove: math.Min(o.MaxMove, cell.Limit), Type: simd.F64, Force: 2000,
		Scale: o.Scale, Types: cell.Types{Count: 1, Values: map[*expr.Param][][]float64{}}}
	if t := o.Types; t != nil {
		if err := t.check(o.Cutoff); err != nil {
			return nil, err
		}
		settings.Types.Count, settings.Types.Field, settings.Cutoffs = t.Count, p.fieldOf(t.Field.symbol), t.Cutoffs
		maps.Copy(settings.Types.Values, t.Values)
	}
	if o.Force > 0 && o.Force < math.Inf(1) {
		settings.Force = o.Force
	}
	if o.Skin == 0 {
		settings.Skin = 0.07 * o.Cutoff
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
	s := &PairStencil{particles: p, compiled: compiled, onRanks: funnel.Bind(p.world.Run)}
	first, _ := p.world.Local()
	for _, store := range p.local() {
		s.pairs = append(s.pairs, compiled.On(store))
	}
	s.forces = func(c *comms.Comm) error {
		return s.pairs[c.Rank()-first].Apply(p.stores[c.Rank()].Fields[s.field], s.level, s.floats)
	}
	p.stencils = append(p.stencils, s)
	return s, nil
}

// Forces sets a field of 3-vectors to the force on each particle. The error is
// a [*LostError] or a lack of memory; after one, the particles are only fit to
// be read and closed.
func (s *PairStencil) Forces(force *ParticleField) error { return s.apply(force, cell.ForcesOnly) }

// Virial is Forces, and also returns the virial.
func (s *PairStencil) Virial(force *ParticleField) (float64, error) {
	err := s.apply(force, cell.VirialOnly)
	return s.pairs[0].Totals[cell.Virial], err
}

// Measure is Forces, and also returns all sums.
func (s *PairStencil) Measure(force *ParticleField) (PairSums, error) {
	err, totals := s.apply(force, cell.All), &s.pairs[0].Totals
	return PairSums{totals[cell.Energy], totals[cell.Virial], [6]float64(totals[cell.Tensor:])}, err
}

func (s *PairStencil) apply(force *ParticleField, level cell.Level) error {
	p := s.particles
	if force.Shape() != expr.Vector(3) || force == p.position {
		panic(UsageError(fmt.Sprintf("forces need a field of vector(3) other than the position, not %v of %v", force.symbol, force.Shape())))
	}
	s.field, s.level, s.floats = p.fieldOf(force.symbol), level, s.compiled.Floats(level)
	return s.run(s.forces)
}

func (s *PairStencil) run(task func(*comms.Comm) error) error {
	if !s.pairs[0].Fits() {
		if err := process.Agree(s.compiled.Plan()); err != nil {
			return err
		}
	}
	if err := s.onRanks(task); err != nil || s.pairs[0].Lost == nil {
		return err
	}
	return s.pairs[0].Lost
}

// Histogram counts the pairs in equal bins of distance, from 0 to a length that is
// within the stencil's cutoff. counts[i][j] is for types i and j, and is the same
// slice as counts[j][i]. Its errors are those of Forces.
func (s *PairStencil) Histogram(bins int, length float64) (counts [][][]float64, err error) {
	types := s.compiled.Types.Count
	if bins < 1 || bins > cell.MaxBins/(types*types) || !(length > 0 && length <= s.compiled.Cutoff) {
		return nil, fmt.Errorf("%d bins up to %g: a histogram of %d types takes from 1 to %d, up to the cutoff %g", bins, length, types, cell.MaxBins/(types*types), s.compiled.Cutoff)
	}
	s.compiled.PrepareCount()
	first, _ := s.particles.world.Local()
	ordered := make([][]float64, len(s.pairs))
	if err := s.run(func(c *comms.Comm) error {
		ordered[c.Rank()-first] = make([]float64, types*types*bins)
		return s.pairs[c.Rank()-first].Count(ordered[c.Rank()-first], length)
	}); err != nil {
		return nil, err
	}
	counts = slices.Collect(slices.Chunk(slices.Collect(slices.Chunk(ordered[0], bins)), types))
	for i, row := range counts {
		for j := range i {
			floats.Add(row[j], counts[j][i])
			counts[j][i] = row[j]
		}
	}
	return counts, nil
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
