package hadrons

import (
	"context"
	"fmt"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
)

// Source is the object whose Field has a complex number at each site, which stands
// for that multiple of the unit spin-colour matrix.
type Source struct{ stored }

// planSource makes a source from an expression, whose errors concern the given options.
func planSource(p *flow.Plan, options string, value func(g *lattice.Grid, seed uint64) (expr.Tensor, error)) (flow.Task, error) {
	g, err := spacetime(p)
	if err != nil {
		return nil, err
	}
	if _, err := value(g, 0); err != nil {
		return nil, fmt.Errorf("%s: %w", options, err)
	}
	out := new(Source)
	flow.Make(p, "", out, doubleBytes(g, expr.Complex))
	return func(_ context.Context, r *flow.Run) error {
		e, err := value(g, r.Seed())
		if err != nil {
			return err
		}
		return out.set(g, expr.Complex, e)
	}, nil
}

// PointSource is MSource::Point.
type PointSource struct {
	Position Position `xml:"position"`
}

// Plan implements [flow.Module].
func (m *PointSource) Plan(p *flow.Plan) (flow.Task, error) {
	return planSource(p, "option position", func(g *lattice.Grid, _ uint64) (expr.Tensor, error) { return qcd.Point(g, m.Position[:]...) })
}

// Z2Source is MSource::Z2: (±1 ± i)/√2 at each site from time TA to TB, both included.
// TB may lie beyond the last time.
type Z2Source struct {
	TA int `xml:"tA"`
	TB int `xml:"tB"`
}

// Plan implements [flow.Module].
func (m *Z2Source) Plan(p *flow.Plan) (flow.Task, error) {
	return planSource(p, "options tA and tB", func(g *lattice.Grid, seed uint64) (expr.Tensor, error) {
		return qcd.Z2(g, g.NewRandom(seed), m.TA, min(m.TB, g.Extents()[timeAxis]-1))
	})
}

// WallSource is MSource::Wall: a plane wave at the time TW.
type WallSource struct {
	TW  int      `xml:"tW"`
	Mom Momentum `xml:"mom"`
}

// Plan implements [flow.Module].
func (m *WallSource) Plan(p *flow.Plan) (flow.Task, error) {
	return planSource(p, "options tW and mom", func(g *lattice.Grid, _ uint64) (expr.Tensor, error) { return qcd.Wall(g, m.TW, m.Mom) })
}
