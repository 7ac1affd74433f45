package hadrons

import (
	"fmt"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/lattice"
)

// stored is the part of an object that is a field. That is there from the task of
// its maker until its last use.
type stored struct{ Field *lattice.Field }

// Free gives the field's memory back.
func (s *stored) Free() {
	if s.Field != nil {
		s.Field.Free()
		s.Field = nil
	}
}

func (s *stored) set(g *lattice.Grid, shape expr.Shape, value expr.Expr, options ...lattice.FieldOption) (err error) {
	if s.Field, err = g.NewField(shape, options...); err == nil {
		s.Field.Set(value)
	}
	return err
}

func doubleBytes(g *lattice.Grid, shape expr.Shape) int {
	return g.FieldBytes(shape, lattice.Double, lattice.Both)
}

// spacetime returns the workflow's lattice, if it has the four directions.
func spacetime(p *flow.Plan) (*lattice.Grid, error) {
	g, err := p.Grid()
	if err == nil && g.Dimensions() != 4 {
		return nil, fmt.Errorf("it needs a lattice of x, y, z and t, such as 4.4.4.8, not %v", g.Extents())
	}
	return g, err
}

// input is [flow.Need] whose error names the option.
func input[T any](p *flow.Plan, option, name string) (T, error) {
	value, err := flow.Need[T](p, name)
	if err != nil {
		err = fmt.Errorf("option %s: %w", option, err)
	}
	return value, err
}
