// Package flow runs measurement workflows: modules in a data-flow graph, ordered
// to fit in memory and repeated over a range of trajectories. It knows no physics.
//
// A module is a struct whose exported fields are its options. Its Plan method
// declares what it needs and makes, and returns the work:
//
//	type Double struct {
//		Input string `xml:"input"`
//	}
//
//	func (m *Double) Plan(p *flow.Plan) (flow.Task, error) {
//		in, err := flow.Need[*float64](p, m.Input)
//		if err != nil {
//			return nil, err
//		}
//		out := new(float64)
//		flow.Make(p, "", out, 8)
//		return func(context.Context, *flow.Run) error { *out = 2 * *in; return nil }, nil
//	}
//
// A [Workflow] is built from Go or read from a Hadrons parameter file. Under MPI
// every process builds the same one, and checking and running it are collective.
// See docs/flow.md.
package flow
