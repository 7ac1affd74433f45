// Meson contracts two free Wilson quarks into the correlators of a pion and a
// rho.
//
//	go run ./examples/meson --grid 8.8.8.16 --mpi 1.1.1.2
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

const timeAxis = 3

// meson returns the correlator at zero momentum, for each time.
func meson(q1, q2 expr.Expr, source, sink expr.Gamma) []expr.Value {
	c := expr.MustParse("tr(g5*gSnk*q1*adj(gSrc)*g5*adj(q2))",
		expr.Names{"q1": q1, "q2": q2, "gSrc": source, "gSnk": sink, "g5": expr.Gamma5})
	return lattice.SliceSum(c, timeAxis)
}

// freeQuark returns the propagator from the origin of a periodic grid. It is the
// transform of (M - iK)/(M² + K²), with M = m + Σ (1 - cos p) and K = Σ γ sin p.
func freeQuark(g *lattice.Grid, mass float64) *lattice.Field {
	m, k, k2 := expr.Const(mass), expr.Const(0), expr.Const(0)
	for mu, extent := range g.Extents() {
		p := expr.Scale(2*math.Pi/float64(extent), g.Coordinate(mu))
		m = expr.Add(m, expr.Sub(expr.Const(1), expr.Cos(p)))
		k = expr.Add(k, expr.Mul(expr.GammaMu(mu), expr.Sin(p)))
		k2 = expr.Add(k2, expr.Pow(expr.Sin(p), 2))
	}
	q, err := g.NewField(expr.SpinColourMatrix)
	if err != nil {
		log.Fatal(err)
	}
	q.Set(expr.Div(expr.Sub(m, expr.Mul(expr.I, k)), expr.Add(expr.Pow(m, 2), k2)))
	if err := q.InverseFFT(); err != nil {
		log.Fatal(err)
	}
	return q
}

func main() { process.Main(program) }

func program() {
	flags := lattice.Must(lattice.ParseFlags(pflag.CommandLine, os.Args[1:], lattice.WithGrid(4, 4, 4, 8)))
	g, err := lattice.NewWith(flags.Grid, flags.Options)
	if err != nil {
		log.Fatal(err)
	}
	if flags.ShowLayout {
		fmt.Println(g)
	}
	light, heavy := freeQuark(g, 0.1), freeQuark(g, 0.5)
	pion := meson(light, heavy, expr.Gamma5, expr.Gamma5)
	rho := meson(light, heavy, expr.GammaX, expr.GammaX)

	fmt.Println("t  pion        rho")
	for t := range pion {
		fmt.Printf("%d  %.4e  %.4e\n", t, pion[t].Real(), rho[t].Real())
	}
	if flags.Profile {
		fmt.Println(g.Profile())
	}
}
