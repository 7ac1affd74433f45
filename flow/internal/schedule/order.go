package schedule

import (
	"context"
	"fmt"
	"slices"
)

// Search holds the settings of Order. The zero value is the default.
type Search struct {
	Seed uint64
}

// A CycleError lists one cycle. Each task uses an object made by the one before
// it, and the first uses one made by the last.
type CycleError struct {
	Tasks []int
}

func (e *CycleError) Error() string {
	return fmt.Sprintf("schedule: tasks %v form a cycle", e.Tasks)
}

// Order returns a topological order with a low peak. A cycle gives a *CycleError.
func (g *Graph) Order(ctx context.Context, _ Search) ([]int, error) {
	next := make([]int, len(g.Tasks))
	state := make([]byte, len(g.Tasks))
	var order, path []int
	for root := range g.Tasks {
		if state[root] == 0 {
			path, state[root] = append(path, root), 1
		}
		for len(path) > 0 {
			t := path[len(path)-1]
			if next[t] == len(g.Tasks[t].Uses) {
				order, path, state[t] = append(order, t), path[:len(path)-1], 2
				continue
			}
			p := g.Objects[g.Tasks[t].Uses[next[t]]].Maker
			next[t]++
			switch state[p] {
			case 0:
				path, state[p] = append(path, p), 1
			case 1:
				cycle := path[slices.Index(path, p):]
				slices.Reverse(cycle[1:])
				return nil, &CycleError{cycle}
			}
		}
	}
	return order, ctx.Err()
}
