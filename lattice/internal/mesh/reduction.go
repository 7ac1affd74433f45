package mesh

import (
	"math"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/simd"
)

// Combiner is how a reduction merges values.
type Combiner uint8

// The combiners. Min and Max give NaN if any value is.
const (
	Sum Combiner = iota
	Min
	Max
)

func (c Combiner) identity() float64 { return [...]float64{0, math.Inf(1), math.Inf(-1)}[c] }

func (c Combiner) merge(total, x float64) float64 {
	switch c {
	case Sum:
		return total + x
	case Min:
		return min(total, x)
	}
	return max(total, x)
}

func (c Combiner) mergeVectors(total, x simd.Vec) simd.Vec {
	switch c {
	case Sum:
		return total.Add(x)
	case Min:
		return x.NotEqual(x).Select(x, x.Min(total))
	}
	return x.NotEqual(x).Select(x, x.Max(total))
}

// Reduction merges a value over sites, in float64.
type Reduction struct {
	Combiner Combiner
	// Axis is the one that is kept, or -1.
	Axis int
	// Deliver gets the components for each coordinate on that axis, after the pass.
	Deliver func(result []float64)
}

// totals is a reduction's partial results. Each task has its own, laid out like
// a float64 field on the axis that is kept. They are merged in a fixed order, so
// the result does not depend on which worker did what.
type totals struct {
	*Reduction
	result []float64
	shape  Field
	parts  []simd.Array[float64] // by rank
}

func (m *Mesh) newTotals(r *Reduction, components int) *totals {
	slices := 1
	if r.Axis >= 0 {
		slices = m.Extents[r.Axis]
	}
	return &totals{r, make([]float64, slices*components), Field{Format: Format{Type: simd.F64, Components: components}, mesh: m}, make([]simd.Array[float64], len(m.parts))}
}

// slab returns a rank's share of the axis that is kept.
func (t *totals) slab(rank int) slab {
	if t.Axis < 0 {
		return slab{0, 1, 1}
	}
	return t.shape.mesh.parts[rank].slabs[t.Axis]
}

// size returns the numbers in one task's totals.
func (t *totals) size(rank int) int { return t.slab(rank).sub * t.shape.siteBytes() / 8 }

// begin returns a task's totals, reset.
func (t *totals) begin(rank, task int) []byte {
	values, identity := t.parts[rank].Data[task*t.size(rank):][:t.size(rank)], t.Combiner.identity()
	for i := range values {
		values[i] = identity
	}
	return simd.Bytes(values)
}

// finish merges all tasks, lanes and ranks and delivers the result.
func (t *totals) finish() {
	m, n := t.shape.mesh, t.shape.Components
	for i := range t.result {
		t.result[i] = t.Combiner.identity()
	}
	for rank := range m.local {
		s, size, all := t.slab(rank), t.size(rank), t.parts[rank].Data
		for rest := all[size:]; len(rest) > 0; rest = rest[size:] {
			for i, x := range rest[:size] {
				all[i] = t.Combiner.merge(all[i], x)
			}
		}
		width := len(m.lanes) / 2
		for i := range 2 * s.sub {
			vectors := all[i*n*width:]
			for lane := range width {
				x := 0
				if t.Axis >= 0 {
					x = m.lanes[i%2*width+lane][t.Axis]*s.sub + i/2
				}
				for c := 0; c < n && x < s.size; c++ {
					result := &t.result[(s.origin+x)*n+c]
					*result = t.Combiner.merge(*result, vectors[c*width+lane])
				}
			}
		}
	}
	process.Reduce(t.result, [...]comms.Combiner{comms.Sum, comms.Min, comms.Max}[t.Combiner])
	t.Deliver(t.result)
}
