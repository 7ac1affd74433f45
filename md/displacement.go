package md

import (
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// displacement measures how far atoms have gone from where they once were.
type displacement struct {
	origin *lattice.ParticleField
	sum    *lattice.Statement
	sums   []expr.Value // for each kind, of the displacement and of its square
}

// SetOrigin makes the present positions those that displacements are measured from.
func (s *Simulation) SetOrigin() error {
	if err := s.followFrom(nil); err != nil {
		return err
	}
	s.displacement.origin.Set(s.particles.Unwrapped())
	return nil
}

func (s *Simulation) followFrom(origin [][3]float64) (err error) {
	d := &s.displacement
	if d.origin != nil {
		return nil
	}
	field, err := s.vectorField(origin)
	if err != nil {
		return err
	}
	moved := expr.Sub(s.particles.Unwrapped(), field)
	terms := expr.VectorOf(expr.Component(moved, 0), expr.Component(moved, 1), expr.Component(moved, 2), expr.Norm2(moved))
	d.origin, d.sums = field, make([]expr.Value, len(s.types))
	var lines []lattice.Line
	for kind, t := range s.types {
		lines = append(lines, lattice.SumInto(&d.sums[kind], expr.Mul(expr.Equal(s.symbols.Type, expr.Const(float64(t))), terms)))
	}
	d.sum = s.prepare(lines)
	return nil
}

// MeanSquaredDisplacement returns that of each type in [Simulation.Census] since
// SetOrigin, or zeros before it. It leaves out the drift of the centre of mass and
// the stretching of the box.
func (s *Simulation) MeanSquaredDisplacement() []float64 {
	d, means := &s.displacement, make([]float64, len(s.types))
	if d.origin == nil {
		return means
	}
	d.sum.Run()
	var drift [3]float64
	mass := 0.0
	for kind, t := range s.types {
		mass += s.counts[kind] * s.atoms.Mass[t-1]
		for c := range drift {
			drift[c] += s.atoms.Mass[t-1] * d.sums[kind].Data[c]
		}
	}
	for kind, n := range s.counts {
		sum := d.sums[kind].Data[3]
		for c, x := range drift {
			sum += x / mass * (n*x/mass - 2*d.sums[kind].Data[c])
		}
		means[kind] = max(0, sum/n) * s.scale.Value * s.scale.Value
	}
	return means
}
