package expr

import (
	"cmp"
	"slices"
)

// byReads returns an order in which to compute a tensor's formulas and their sums,
// that works through one read after another: all that a neighbour gives to all
// components, before the next neighbour. It returns nil unless that keeps fewer values
// waiting than one component after another does, and that more than a limit.
func byReads(t Tensor, limit int) []*node {
	roots := make([]*node, t.shape.Size())
	for i := range roots {
		roots[i] = t.part(i)
	}
	plain := pressure(roots)
	if plain <= limit {
		return nil
	}
	// A node is ready once the last of its reads' components has come.
	type arrival struct {
		time    int
		read    *Read
		several bool
	}
	ranks, ready := map[Read]int{}, map[*node]int{}
	var order []*node
	visit := walk(func(n *node, a, b, c arrival) (own arrival) {
		if n.op == opSymbol {
			if ranks[*n.read] == 0 {
				ranks[*n.read] = len(ranks) + 1
			}
			return arrival{time: ranks[*n.read]*MaxSize + n.n, read: n.read}
		}
		for _, x := range [...]arrival{a, b, c} {
			if x.read != nil {
				own = arrival{max(own.time, x.time), x.read, own.several || x.several || own.read != nil && *own.read != *x.read}
			}
		}
		// What comes from one read is computed when it is first needed.
		if own.several && (n.op == opAdd || n.op == opSub) {
			order, ready[n] = append(order, n), own.time
		}
		return own
	})
	for _, n := range roots {
		ready[n] = visit(n).time
		order = append(order, n)
	}
	slices.SortStableFunc(order, func(m, n *node) int { return cmp.Compare(ready[m], ready[n]) })
	if pressure(order) >= plain {
		return nil
	}
	return order
}

// pressure returns the most computed values that wait to be used at one time, if the
// nodes are computed in order, each after what it needs.
func pressure(order []*node) (most int) {
	var lastUse []int
	visit := walk(func(n *node, a, b, c int) int {
		if !n.varies || n.op == opSymbol {
			return 0
		}
		now := len(lastUse)
		for _, operand := range [...]int{a, b, c} {
			if operand > 0 {
				lastUse[operand-1] = now
			}
		}
		lastUse = append(lastUse, now)
		return len(lastUse)
	})
	for _, n := range order {
		visit(n)
	}
	ending, waiting := make([]int, len(lastUse)), 0
	for now, last := range lastUse {
		ending[last]++
		waiting += 1 - ending[now]
		most = max(most, waiting)
	}
	return most
}
