// Package schedule orders the tasks of a data-flow graph so that few bytes are
// held at once. It knows only who makes and who uses each object, and its size:
//
//	order, err := g.Order(ctx, schedule.Search{Seed: 1})
//	peak := slices.Max(g.Usage(order))
//
// The problem is NP-hard, so the search takes the best of several greedy orders
// and anneals it. It counts its work instead of reading a clock and computes
// with integers alone, so a graph and a Search give the same order on every
// rank and machine.
package schedule
