// Grayscott grows a labyrinth from the Gray-Scott reaction u + 2v → 3v on a
// periodic square, and draws v.
package main

import (
	"log"

	"github.com/spf13/pflag"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// react returns v after some steps. The spacing and the time step are both 1.
func react(n, steps int, feed, kill float64) *lattice.Field {
	g := lattice.Must(lattice.New([]int{n, n}))
	u := lattice.Must(g.NewField(expr.Real, lattice.Single))
	v := lattice.Must(u.Like())
	names := expr.Names{
		"u": u, "v": v, "F": expr.Const(feed), "k": expr.Const(kill),
		"x": g.Coordinate(0), "y": g.Coordinate(1), "c": expr.Const(float64(n) / 2),
		"noise": g.NewRandom(1).Uniform(expr.Real),
	}
	formula := func(text string) expr.Tensor { return expr.MustParse(text, names) }

	v.Set(formula("where((x-c)^2 + (y-c)^2 < 10^2, noise/2, 0)"))
	u.Set(formula("1 - 2*v"))

	step := g.Prepare(lattice.Together(
		lattice.Assign(u, formula("u + 0.16*laplacian(u) - u*v^2 + F*(1 - u)")),
		lattice.Assign(v, formula("v + 0.08*laplacian(v) + u*v^2 - (F + k)*v"))))
	for range steps {
		step.Run()
	}
	return v
}

func main() { process.Main(program) }

func program() {
	n := pflag.Int("size", 256, "sites along an edge")
	steps := pflag.Int("steps", 12000, "time steps")
	feed := pflag.Float64("feed", 0.037, "the rate F at which u is fed")
	kill := pflag.Float64("kill", 0.06, "the rate k at which v is removed")
	out := pflag.String("out", "gray-scott.png", "the picture to write")
	pflag.Parse()

	if err := react(*n, *steps, *feed, *kill).SavePNG(*out); err != nil {
		log.Fatal(err)
	}
}
