package hadrons_test

import (
	"context"
	"fmt"
	"log"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/flow/hadrons"
)

// Print is a module of one's own, which prints a contraction's first correlator.
type Print struct {
	Input string `xml:"input"`
}

func (m *Print) Plan(p *flow.Plan) (flow.Task, error) {
	in, err := flow.Need[*hadrons.Correlators](p, m.Input)
	return func(context.Context, *flow.Run) error {
		for t, z := range in.Records[0] {
			fmt.Printf("%d %.5f\n", t, real(z))
		}
		return nil
	}, err
}

func Example() {
	w := flow.Workflow{RunID: "pion", Trajectories: flow.Range{End: 1, Step: 1}, Grid: []int{2, 2, 2, 4}}
	w.Add("gauge", &hadrons.UnitGauge{})
	w.Add("action", &hadrons.Wilson{Gauge: "gauge", Mass: 0.5, Boundary: hadrons.Antiperiodic})
	w.Add("cg", &hadrons.RBPrecCG{Action: "action", MaxIteration: 100, Residual: 1e-10})
	w.Add("origin", &hadrons.PointSource{})
	w.Add("quark", &hadrons.GaugeProp{Source: "origin", Solver: "cg"})
	w.Add("rest", &hadrons.ScalarPointSink{})
	w.Add("pion", &hadrons.Meson{Q1: "quark", Q2: "quark", Sink: "rest", Gammas: hadrons.GammaPairs{{Sink: expr.Gamma5, Source: expr.Gamma5}}})
	w.Add("print", &Print{Input: "pion"})
	if err := w.Run(context.Background(), flow.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0 1.00246
	// 1 0.14130
	// 2 0.09441
	// 3 0.14130
}
