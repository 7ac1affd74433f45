package qcd

import (
	"fmt"
	"math"
	"slices"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// Point returns the source that is 1 at a site and 0 elsewhere. Like the other
// sources it is a number, so in a matrix field it is a multiple of the unit matrix.
func Point(g *lattice.Grid, site ...int) (expr.Tensor, error) {
	if len(site) != g.Dimensions() {
		return expr.Tensor{}, fmt.Errorf("a site of the grid %v has %d coordinates, unlike %v", g.Extents(), g.Dimensions(), site)
	}
	here := expr.Const(1)
	for axis, n := range g.Extents() {
		if site[axis] < 0 || site[axis] >= n {
			return expr.Tensor{}, fmt.Errorf("the site %v is outside the grid %v", site, g.Extents())
		}
		here = expr.Mul(here, expr.Equal(g.Coordinate(axis), expr.NewParam(float64(site[axis]))))
	}
	return here, nil
}

// Wall returns the source that is the [Phase] of a momentum at time t, and 0
// elsewhere.
func Wall(g *lattice.Grid, t int, momentum [4]float64) (expr.Tensor, error) {
	if slices.ContainsFunc(momentum[:], func(p float64) bool { return math.IsNaN(p) || math.IsInf(p, 0) }) {
		return expr.Tensor{}, fmt.Errorf("the momentum %v is not finite", momentum)
	}
	within, err := during(g, t, t)
	if err != nil {
		return expr.Tensor{}, err
	}
	return expr.Mul(within, Phase(g, momentum)), nil
}

// Z2 returns the source that is (±1 ± i)/√2 at each site from time tA to tB, both
// included, and 0 elsewhere. Each statement that reads it draws new signs, so
// assign it to a field to use them twice.
func Z2(g *lattice.Grid, rng *lattice.Random, tA, tB int) (expr.Tensor, error) {
	within, err := during(g, tA, tB)
	if err != nil {
		return expr.Tensor{}, err
	}
	return expr.Mul(within, rng.Z2(expr.Complex)), nil
}

// during returns the condition first <= t <= last.
func during(g *lattice.Grid, first, last int) (expr.Tensor, error) {
	if err := checkSpacetime(g); err != nil {
		return expr.Tensor{}, err
	}
	for _, t := range []int{first, last} {
		if n := g.Extents()[timeAxis]; t < 0 || t >= n {
			return expr.Tensor{}, fmt.Errorf("the time %d is outside the grid, whose times are 0 to %d", t, n-1)
		}
	}
	if first > last {
		return expr.Tensor{}, fmt.Errorf("the first time, %d, is after the last, %d", first, last)
	}
	t := g.Coordinate(timeAxis)
	return expr.And(expr.GreaterEqual(t, expr.NewParam(float64(first))), expr.LessEqual(t, expr.NewParam(float64(last)))), nil
}

// Phase returns exp(+2πi Σ p_mu x_mu / L_mu), for a momentum p that need not be whole.
func Phase(g *lattice.Grid, momentum [4]float64) expr.Tensor {
	var angle expr.Tensor
	for axis, p := range momentum {
		if p != 0 {
			x, n := g.Coordinate(axis), float64(g.Extents()[axis])
			// Whole turns go first, since they would cost digits in single precision.
			angle = expr.Add(angle, expr.Scale(2*math.Pi/n, expr.Mod(expr.Scale(p, x), expr.Const(n))))
		}
	}
	return expr.Add(expr.Cos(angle), expr.Mul(expr.I, expr.Sin(angle)))
}
