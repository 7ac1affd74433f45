// Poisson solves -∇²u = f in the unit cube, whose faces are held at zero, by
// conjugate gradients. The source is that of u = w(x) w(y) w(z), where
// w(s) = 4s(1-s). The seven-point Laplacian is exact for it, so all of the error
// is the solver's.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/spf13/pflag"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/solver"
)

// solve returns u on n³ sites. The faces lie one spacing beyond the outermost
// sites, so h = 1/(n+1).
func solve(n int, goal solver.Goal, options lattice.Options) (*lattice.Field, solver.Result, error) {
	g, err := lattice.NewWith([]int{n, n, n}, options)
	if err != nil {
		return nil, solver.Result{}, err
	}
	u := lattice.Must(g.NewField(expr.Real, lattice.Fixed(0)))
	f := lattice.Must(u.Like())
	h := 1 / float64(n+1)
	w := func(axis int) expr.Tensor {
		return expr.MustParse("4*h*(i+1)*(1 - h*(i+1))", expr.Names{"h": expr.Const(h), "i": g.Coordinate(axis)})
	}
	f.Set(expr.MustParse("8*(wy*wz + wx*wz + wx*wy)", expr.Names{"wx": w(0), "wy": w(1), "wz": w(2)}))

	a := solver.Stencil(func(u expr.Expr) expr.Expr { return expr.Scale(-1/(h*h), expr.Laplacian(u)) })
	cg := lattice.Must(solver.NewCG(a, u, f))
	defer cg.Free()
	result, err := cg.Solve(context.Background(), goal)
	return u, result, err
}

func main() { process.Main(program) }

func program() {
	n := pflag.Int("size", 63, "sites along an edge; an odd number has a site at the centre")
	tolerance := pflag.Float64("tolerance", 1e-10, "relative residual")
	flags := lattice.Must(lattice.ParseFlags(pflag.CommandLine, os.Args[1:]))

	u, result, err := solve(*n, solver.Goal{Tolerance: *tolerance}, flags.Options)
	if err != nil {
		log.Fatal(err)
	}
	if flags.ShowLayout {
		fmt.Println(u.Grid())
	}
	fmt.Printf("residual %.1e after %d iterations: peak %.6f, and 1 at the centre in closed form\n", result.Residual, result.Iterations, lattice.Max(u))
	if flags.Profile {
		fmt.Println(u.Grid().Profile())
	}
}
