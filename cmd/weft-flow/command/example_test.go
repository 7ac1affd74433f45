package command_test

import (
	"context"

	"github.com/weft-hpc/weft/cmd/weft-flow/command"
	"github.com/weft-hpc/weft/flow"
)

// Greet adds a word to its line of progress.
type Greet struct {
	Whom string `xml:"whom"`
}

func (m *Greet) Plan(*flow.Plan) (flow.Task, error) {
	return func(_ context.Context, r *flow.Run) error {
		r.Note("hello, %s", m.Whom)
		return nil
	}, nil
}

func ExampleMain() {
	var modules flow.Registry
	flow.Register[Greet](&modules, "MUser::Greet")
	command.Main(&modules)
}
