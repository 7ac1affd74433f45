package solver

import (
	"fmt"
	"slices"

	"github.com/weft-hpc/weft/lattice"
)

// Deflation makes the starting guess that is exact in the span of some eigenvectors,
// so that CG converges as if their eigenvalues were not there.
type Deflation struct {
	span   *span
	values []float64
}

// NewDeflation binds eigenpairs to x and b. The vectors may have another precision
// than those, and must not be freed while it is in use. It takes no fields of its own.
func NewDeflation(pairs *Eigenpairs, x, b *lattice.Field) (*Deflation, error) {
	if len(pairs.Values) != len(pairs.Vectors) {
		return nil, fmt.Errorf("solver: %d eigenvalues and %d eigenvectors", len(pairs.Values), len(pairs.Vectors))
	}
	if err := checkSpace(append([]*lattice.Field{x, b}, pairs.Vectors...)...); err != nil {
		return nil, err
	}
	for i, value := range pairs.Values {
		if !finite(value) || !finite(1/value) {
			return nil, fmt.Errorf("solver: eigenvalue %d is %g, which has no inverse", i, value)
		}
	}
	return &Deflation{newSpan(pairs.Vectors, b, x), slices.Clone(pairs.Values)}, nil
}

// Guess sets x to Σ v <v, b>/λ, for the present b.
func (d *Deflation) Guess() {
	d.span.measure(0, len(d.values))
	d.span.combine(0, len(d.values), func(i int) complex128 { return d.span.inner[i] / complex(d.values[i], 0) })
}
