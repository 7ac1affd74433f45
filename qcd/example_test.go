package qcd_test

import (
	"context"
	"fmt"
	"log"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
	"github.com/weft-hpc/weft/solver"
)

// On the unit field, the Wilson operator multiplies a constant by the mass.
func ExampleDirac_NewCG() {
	g := lattice.Must(lattice.New([]int{4, 4, 4, 4}))
	u := lattice.Must(qcd.NewGauge(g))
	d := lattice.Must(qcd.NewDirac(u, qcd.Wilson{Mass: 0.5}, lattice.Double))
	defer d.Free()
	x, b := lattice.Must(d.NewField()), lattice.Must(d.NewField())
	b.Set(expr.Assemble(d.Shape(), func(int) expr.Expr { return expr.Const(1) }))

	cg := lattice.Must(d.NewCG(x, b))
	defer cg.Free()
	if _, err := cg.Solve(context.Background(), solver.Goal{}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.6f\n", x.At(1, 2, 3, 0).Complex(0, 0))
	// Output: (2.000000+2.000000i)
}
