package dynamics_test

import (
	"context"
	"fmt"
	"log"

	"github.com/weft-hpc/weft/flow"
	"github.com/weft-hpc/weft/flow/dynamics"
)

// Print is a module of one's own, which prints a run's mean energy.
type Print struct {
	Input string `xml:"input"`
}

func (m *Print) Plan(p *flow.Plan) (flow.Task, error) {
	in, err := flow.Need[*dynamics.Averages](p, m.Input)
	return func(context.Context, *flow.Run) error {
		_, err := fmt.Printf("%.4f\n", in.Potential.Mean())
		return err
	}, err
}

// A crystal at rest keeps the energy with which LAMMPS' standard melt starts.
func Example() {
	w := flow.Workflow{RunID: "cold", Trajectories: flow.Range{End: 1, Step: 1}}
	w.Add("crystal", &dynamics.FCC{Cells: dynamics.Cells{4, 4, 4}, Density: 0.8442})
	w.Add("rest", &dynamics.Run{Start: "crystal", Steps: 20})
	w.Add("print", &Print{Input: "rest_averages"})
	if err := w.Run(context.Background(), flow.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output: -6.7734
}
