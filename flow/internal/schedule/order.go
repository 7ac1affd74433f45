package schedule

import (
	"cmp"
	"context"
)

// Search holds the settings of Order. The zero value is the default.
type Search struct {
	Seed uint64
	// Effort multiplies the work that the search may do. Zero means 1.
	Effort uint16
}

// The budget, in units of work. A unit is one step or edge looked at, and takes
// about 5 ns on a current server core.
const (
	workPerTask = 30_000
	leastWork   = 1_000_000
)

// Order returns a topological order with a low peak. It is the input's own
// order if no lower peak is found, and otherwise as near to that as the search
// could bring it. A cycle is an error.
func (g *Graph) Order(ctx context.Context, s Search) ([]int, error) {
	d, err := newDAG(g)
	if err != nil {
		return nil, err
	}
	best, peak := d.input, d.peak(d.input)
	if given := peak; given > d.bound {
		for order := range d.starts {
			if p := d.peak(order); p < peak {
				best, peak = order, p
			}
			if peak == d.bound || ctx.Err() != nil {
				break
			}
		}
		effort := int64(cmp.Or(s.Effort, 1))
		work := effort * max(workPerTask*int64(len(best)), leastWork)
		w := newWalk(d, s.Seed)
		if best = w.anneal(ctx, best, work); d.peak(best) < given {
			best = w.tidy(ctx, best, work/4)
		} else {
			best = d.input
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return best, nil
}
