// Heat solves ∂u/∂t = ∇²u in the unit cube, whose faces are held at zero, from
// u = sin(πx) sin(πy) sin(πz).
package main

import (
	"fmt"
	"log"
	"math"
	"os"

	"github.com/spf13/pflag"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// courant is dt/h². Euler's method is stable up to 1/6.
const courant = 1.0 / 8

// solve returns u after some steps, on n³ sites. The faces lie one spacing
// beyond the outermost sites, so h = 1/(n+1).
func solve(n, steps int, options lattice.Options) (*lattice.Field, error) {
	g, err := lattice.NewWith([]int{n, n, n}, options)
	if err != nil {
		return nil, err
	}
	u, err := g.NewField(expr.Real, lattice.Fixed(0))
	if err != nil {
		return nil, err
	}
	wave := func(axis int) expr.Tensor {
		return expr.Sin(expr.Scale(math.Pi/float64(n+1), expr.Add(g.Coordinate(axis), expr.Const(1))))
	}
	u.Set(expr.Mul(wave(0), wave(1), wave(2)))

	step := g.Prepare(lattice.Assign(u, expr.Add(u, expr.Scale(courant, expr.Laplacian(u)))))
	for range steps {
		step.Run()
	}
	return u, nil
}

func main() { process.Main(program) }

func program() {
	n := pflag.Int("size", 31, "sites along an edge")
	steps := pflag.Int("steps", 256, "time steps")
	flags := lattice.Must(lattice.ParseFlags(pflag.CommandLine, os.Args[1:]))

	u, err := solve(*n, *steps, flags.Options)
	if err != nil {
		log.Fatal(err)
	}
	if flags.ShowLayout {
		fmt.Println(u.Grid())
	}
	t := float64(*steps) * courant / math.Pow(float64(*n+1), 2)
	fmt.Printf("t = %g: peak %.6f, in the continuum %.6f\n", t, lattice.Max(u), math.Exp(-3*math.Pi*math.Pi*t))
	if flags.Profile {
		fmt.Println(u.Grid().Profile())
	}
}
