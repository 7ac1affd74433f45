package qcd_test

import (
	"fmt"
	"log"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
)

func ExampleHeatBath() {
	g := lattice.Must(lattice.New([]int{4, 4, 4, 8}))
	u := lattice.Must(qcd.NewGauge(g))
	bath := lattice.Must(qcd.NewHeatBath(u, 6.0, g.NewRandom(1)))
	defer bath.Free()
	bath.Run(10, 2)
	fmt.Printf("plaquette %.1f\n", qcd.Plaquette(u))
	if err := qcd.Stout(u, 0.1, 2); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("smeared %.1f\n", qcd.Plaquette(u))
	// Output:
	// plaquette 0.6
	// smeared 0.9
}

func ExampleMeson() {
	g := lattice.Must(lattice.New([]int{2, 2, 2, 4}))
	q := lattice.Must(g.NewField(expr.SpinColourMatrix))
	q.Set(lattice.Must(qcd.Wall(g, 1, [4]float64{}))) // stands in for a propagator
	pion := qcd.GammaPair{Sink: expr.Gamma5, Source: expr.Gamma5}
	fmt.Println(qcd.Meson(q, q, []qcd.GammaPair{pion}, nil)[0])
	// Output: [(0+0i) (96+0i) (0+0i) (0+0i)]
}

func ExampleBaryon() {
	g := lattice.Must(lattice.New([]int{2, 2, 2, 2}))
	q := lattice.Must(g.NewField(expr.SpinColourMatrix))
	q.Set(lattice.Must(qcd.Point(g, 0, 0, 0, 1))) // stands in for a propagator
	j12 := qcd.Interpolator{A: expr.Identity, B: expr.SigmaXZ}
	proton := qcd.BaryonChannel{Quarks: "udu", Source: j12, Sink: j12}
	fmt.Println(qcd.Baryon([3]expr.Expr{q, q, q}, proton, qcd.PositiveParity, nil))
	// Output: [(0+0i) (60+0i)] <nil>
}
