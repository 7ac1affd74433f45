package solver_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/solver"
)

// rod returns a solution of zeros and a source of ones, on 7 sites between two walls.
func rod() (x, b *lattice.Field) {
	x = lattice.Must(lattice.Must(lattice.New([]int{7})).NewField(expr.Real, lattice.Fixed(0)))
	b = lattice.Must(x.Like())
	b.Set(expr.Const(1))
	return x, b
}

var minusLaplacian = solver.Stencil(func(u expr.Expr) expr.Expr { return expr.Neg(expr.Laplacian(u)) })

// upwind returns 2u(x) - u(x+step). A step of -1 gives the adjoint of a step of 1.
func upwind(step int) solver.Operator {
	return solver.Stencil(func(u expr.Expr) expr.Expr { return expr.Sub(expr.Scale(2, u), expr.Shift(u, 0, step)) })
}

func ExampleNewCG() {
	x, b := rod()
	cg := lattice.Must(solver.NewCG(minusLaplacian, x, b))
	defer cg.Free()
	result, err := cg.Solve(context.Background(), solver.Goal{Tolerance: 1e-12})
	fmt.Printf("%.1f after %d iterations, error %v\n", lattice.ToSlice[float64](x), result.Iterations, err)
	// Output: [3.5 6.0 7.5 8.0 7.5 6.0 3.5] after 4 iterations, error <nil>
}

// A stencil with no fields of its own serves in both precisions.
func ExampleNewMixedCG() {
	x, b := rod()
	cg := lattice.Must(solver.NewMixedCG(minusLaplacian, minusLaplacian, x, b))
	defer cg.Free()
	lattice.Must(cg.Solve(context.Background(), solver.Goal{Tolerance: 1e-13}))
	fmt.Printf("%.10f\n", x.At(3))
	// Output: 8.0000000000
}

func ExampleNewBiCGSTAB() {
	x, b := rod()
	s := lattice.Must(solver.NewBiCGSTAB(upwind(-1), x, b))
	defer s.Free()
	lattice.Must(s.Solve(context.Background(), solver.Goal{}))
	fmt.Printf("%.4f\n", lattice.ToSlice[float64](x)[:4])
	// Output: [0.5000 0.7500 0.8750 0.9375]
}

// CG solves A x = b for any A as A†A x = A†b.
func ExampleNormal() {
	x, b := rod()
	a, adjoint := upwind(-1), upwind(1)
	b.Set(adjoint(b).Value)
	cg := lattice.Must(solver.NewCG(solver.Normal(a, adjoint, lattice.Must(x.Like())), x, b))
	defer cg.Free()
	lattice.Must(cg.Solve(context.Background(), solver.Goal{}))
	fmt.Printf("%.4f\n", lattice.ToSlice[float64](x)[:4])
	// Output: [0.5000 0.7500 0.8750 0.9375]
}

func ExampleNewMultiShiftCG() {
	x, b := rod()
	y := lattice.Must(x.Like())
	s := lattice.Must(solver.NewMultiShiftCG(minusLaplacian, []float64{0, 1}, []*lattice.Field{x, y}, b))
	defer s.Free()
	result := lattice.Must(s.Solve(context.Background(), solver.Goal{}))
	fmt.Printf("%.4f and %.4f after %d iterations\n", x.At(3), y.At(3), result.Iterations)
	// Output: 8.0000 and 0.9574 after 4 iterations
}

// The eigenvalues are 2 - 2 cos(kπ/8).
func ExampleLanczos() {
	x, _ := rod()
	pairs := lattice.Must(solver.Lanczos(context.Background(), minusLaplacian, x, solver.Search{Count: 3}, solver.Goal{}))
	defer pairs.Free()
	fmt.Printf("%.6f\n", pairs.Values)
	// Output: [0.152241 0.585786 1.234633]
}

// The source has four modes, of which the guess solves two.
func ExampleDeflation() {
	x, b := rod()
	pairs := lattice.Must(solver.Lanczos(context.Background(), minusLaplacian, x, solver.Search{Count: 3}, solver.Goal{Tolerance: 1e-13}))
	defer pairs.Free()
	deflation, cg := lattice.Must(solver.NewDeflation(pairs, x, b)), lattice.Must(solver.NewCG(minusLaplacian, x, b))
	defer cg.Free()

	deflation.Guess()
	fmt.Println(lattice.Must(cg.Solve(context.Background(), solver.Goal{})).Iterations, "iterations")
	// Output: 2 iterations
}

func ExampleNotConverged() {
	x, b := rod()
	cg := lattice.Must(solver.NewCG(minusLaplacian, x, b))
	defer cg.Free()
	_, err := cg.Solve(context.Background(), solver.Goal{Iterations: 2})
	if missed, ok := errors.AsType[*solver.NotConverged](err); ok && missed.Cause == solver.OutOfIterations {
		fmt.Println(err)
	}
	// Output: solver: the iterations ran out: the residual is 1.04 after 2 iterations, and the tolerance 1e-10
}
