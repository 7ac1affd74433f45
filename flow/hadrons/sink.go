package hadrons

import (
	"cmp"
	"context"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/qcd"
)

// Sink is the object whose Field has the complex weight of each site in a sum over
// space, or is nil for 1. With the phase in a field, all momenta share one kernel.
type Sink struct{ stored }

// sink is a [Sink] or a [Source].
type sink interface{ weight() expr.Expr }

func (s *Source) weight() expr.Expr { return s.Field }

func (s *Sink) weight() expr.Expr {
	if s.Field == nil {
		return nil
	}
	return s.Field
}

// ScalarPointSink is MSink::ScalarPoint, whose weight is a plane wave.
type ScalarPointSink struct {
	Mom Momentum `xml:"mom"`
}

// Plan implements [flow.Module].
func (m *ScalarPointSink) Plan(p *flow.Plan) (flow.Task, error) {
	g, err := spacetime(p)
	if err := cmp.Or(m.Mom.check("mom"), err); err != nil {
		return nil, err
	}
	out := new(Sink)
	if m.Mom == (Momentum{}) {
		flow.Make(p, "", out, 0)
		return func(context.Context, *flow.Run) error { return nil }, nil
	}
	flow.Make(p, "", out, doubleBytes(g, expr.Complex))
	return func(context.Context, *flow.Run) error { return out.set(g, expr.Complex, qcd.Phase(g, m.Mom)) }, nil
}

// Hadrons has a sink for each type of value. Here any serves for all.
type (
	// PointSink is MSink::Point.
	PointSink struct{ ScalarPointSink }
	// SMatPointSink is MSink::SMatPoint.
	SMatPointSink struct{ ScalarPointSink }
)
