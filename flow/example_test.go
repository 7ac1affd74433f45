package flow_test

import (
	"context"
	"fmt"
	"log"

	"github.com/weft-hpc/weft/flow"
)

// Ramp makes the numbers from the trajectory's on.
type Ramp struct {
	Length int `xml:"length"`
}

func (m *Ramp) Plan(p *flow.Plan) (flow.Task, error) {
	out := new(Series)
	flow.Make(p, "", out, 8*m.Length)
	return func(_ context.Context, r *flow.Run) error {
		for i := range m.Length {
			out.Values = append(out.Values, r.Trajectory+i)
		}
		return nil
	}, nil
}

// Series is what passes between the modules.
type Series struct{ Values []int }

func (s *Series) Free() { s.Values = nil }

// Print prints a series.
type Print struct {
	Input string `xml:"input"`
}

func (m *Print) Plan(p *flow.Plan) (flow.Task, error) {
	in, err := flow.Need[*Series](p, m.Input)
	return func(context.Context, *flow.Run) error {
		_, err := fmt.Println(in.Values)
		return err
	}, err
}

func Example() {
	w := flow.Workflow{RunID: "demo", Trajectories: flow.Range{Start: 10, End: 30, Step: 10}}
	w.Add("show", &Print{Input: "ramp"})
	w.Add("ramp", &Ramp{Length: 3})
	if err := w.Run(context.Background(), flow.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// [10 11 12]
	// [20 21 22]
}

func ExampleLoad() {
	var modules flow.Registry
	flow.Register[Ramp](&modules, "MUser::Ramp")
	flow.Register[Print](&modules, "MUser::Print")
	w, err := flow.Load("testdata/ramp.xml", &modules)
	if err != nil {
		log.Fatal(err)
	}
	job, err := w.Plan(context.Background(), flow.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer job.Close()
	fmt.Println(job.Schedule(), job.Peak())
	if _, err := job.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// [{ramp MUser::Ramp 32} {show MUser::Print 32}] 32
	// [7 8 9 10]
}

func ExampleWorkflow_Plan() {
	w := flow.Workflow{RunID: "demo", Trajectories: flow.Range{End: 1, Step: 1}}
	w.Add("ramp", &Ramp{Length: 3})
	w.Add("show", &Print{Input: "rmap"})
	_, err := w.Plan(context.Background(), flow.Options{})
	fmt.Println(err)
	// Output: module "show": no module makes the input "rmap"; did you mean "ramp"?
}
