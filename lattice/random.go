package lattice

import (
	"math"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice/internal/mesh"
)

// Random makes random fields, as expressions: u.Set(rng.Gaussian(expr.Real)).
//
// Each run of a statement draws new numbers for each such expression in it. One
// expression that appears twice in a statement has the same numbers in both
// places. A number depends only on the seed, the count of earlier draws, the
// site and the component, so no instruction set, thread count, decomposition or
// precision changes it, beyond rounding. The generator is Threefry-2x64-20.
type Random struct {
	grid      *Grid
	generator mesh.Generator
}

// NewRandom returns a generator for the grid's fields.
func (g *Grid) NewRandom(seed uint64) *Random { return &Random{g, mesh.Generator{Seed: seed}} }

// Draws returns how many fields have been drawn. With the seed, it is the whole
// state.
func (r *Random) Draws() uint64 { return r.generator.Draws }

// SetDraws makes the generator go on as it would after so many draws.
func (r *Random) SetDraws(draws uint64) { r.generator.Draws = draws }

// Uniform returns a value whose real components are uniform in [0, 1). Stored in
// single precision, about one in 30 million rounds to 1.
func (r *Random) Uniform(shape expr.Shape) expr.Tensor {
	return r.grid.symbol("a random field", shape, &mesh.Noise{Generator: &r.generator}).Tensor()
}

// Gaussian returns a value whose real components each have mean 0 and variance 1.
func (r *Random) Gaussian(shape expr.Shape) expr.Tensor { return gaussian(shape, r.Uniform) }

// gaussian is Box and Muller's method, which makes two at a time.
func gaussian(shape expr.Shape, uniform func(expr.Shape) expr.Tensor) expr.Tensor {
	pairs := (shape.Size() + 1) / 2
	u := uniform(expr.Vector(2 * pairs))
	var normal []expr.Expr
	for i := range pairs {
		radius := expr.Sqrt(expr.Scale(-2, expr.Log(expr.Sub(expr.Const(1), expr.Component(u, 2*i)))))
		angle := expr.Scale(2*math.Pi, expr.Component(u, 2*i+1))
		normal = append(normal, expr.Mul(radius, expr.Cos(angle)), expr.Mul(radius, expr.Sin(angle)))
	}
	return expr.Assemble(shape, func(i int) expr.Expr { return normal[i] })
}

// Z2 returns a value whose numbers are ±1 if real, and (±1 ± i)/√2 if complex.
func (r *Random) Z2(shape expr.Shape) expr.Tensor {
	u, size := r.Uniform(shape), math.Sqrt(float64(shape.Len())/float64(shape.Size()))
	half, plus, minus := expr.Const(0.5), expr.Const(size), expr.Const(-size)
	return expr.Assemble(shape, func(i int) expr.Expr { return expr.Where(expr.Less(expr.Component(u, i), half), minus, plus) })
}
