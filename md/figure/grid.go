package figure

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// A grid cuts a view into a square for each atom of a sample.
type grid struct {
	bounds        r3.Box
	columns, rows int
	// pitch is about the side of a square.
	pitch float64
}

func newGrid(bounds r3.Box) grid {
	size := bounds.Size()
	pitch := math.Sqrt(size.X * size.Y / sampleSize)
	columns := max(1, clamp(size.X/pitch, sampleSize))
	return grid{bounds, columns, sampleSize / columns, pitch}
}

func (g grid) squares() int { return g.columns * g.rows }

// square returns the number of the square nearest to p.
func (g grid) square(p r3.Vec) int {
	p, size := r3.Sub(p, g.bounds.Min), g.bounds.Size()
	return clamp(p.Y/size.Y*float64(g.rows), g.rows-1)*g.columns + clamp(p.X/size.X*float64(g.columns), g.columns-1)
}

// surrounded reports whether all squares within two of that of p are filled.
func (g grid) surrounded(p r3.Vec, filled []bool) bool {
	for i := range 25 {
		if !filled[g.square(r3.Add(p, r3.Vec{X: float64(i%5-2) * g.pitch, Y: float64(i/5-2) * g.pitch}))] {
			return false
		}
	}
	return true
}

// clamp rounds x down into the range from 0 to most. NaN gives 0.
func clamp(x float64, most int) int {
	if x > 0 {
		return int(min(x, float64(most)))
	}
	return 0
}
