package solver

import (
	"testing"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

func TestCGMemoryTraffic(t *testing.T) {
	g := lattice.Must(lattice.New([]int{4, 4}))
	defer g.Close()
	x := lattice.Must(g.NewField(expr.ColourVector))
	a := Stencil(func(u expr.Expr) expr.Expr { return expr.Laplacian(u) })
	for fields, a := range map[int]Operator{2: Normal(a, a, lattice.Must(x.Like())), 3: a} {
		c := lattice.Must(NewCG(a, x, lattice.Must(x.Like())))
		passes := c.descent.move.Passes() + c.update.Passes()
		if c.descent.store != nil {
			passes += c.descent.store.Passes()
		}
		if len(c.work.fields) != fields || passes != fields {
			t.Errorf("%d fields and %d passes, want %d of each", len(c.work.fields), passes, fields)
		}
	}
}
