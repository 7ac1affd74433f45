package schedule

import (
	"cmp"
	"container/heap"
	"slices"
)

// starts yields greedy orders. No one rule suits every graph, and each costs
// little beside the annealing.
func (d *dag) starts(yield func([]int) bool) {
	// On a tree, the parent to finish first is the one whose peak most exceeds
	// what it leaves behind (Sethi and Ullman; Liu). Elsewhere need overcounts.
	n := len(d.Tasks)
	need, depth, parents := make([]int64, n), make([]int64, n), make([][]int, n)
	var sinks []int
	for _, t := range d.input {
		parents[t] = slices.SortedStableFunc(slices.Values(d.parents[t]), func(a, b int) int {
			return cmp.Compare(need[b]-d.kept[b], need[a]-d.kept[a])
		})
		var held int64
		for _, p := range parents[t] {
			need[t], depth[t] = max(need[t], held+need[p]), max(depth[t], depth[p]+1)
			held += d.kept[p]
		}
		need[t] = max(need[t], held+d.rise[t])
		if len(d.children[t]) == 0 {
			sinks = append(sinks, t)
		}
	}
	lazy, _ := depthFirst(sinks, parents) // newDAG found no cycle
	if !yield(lazy) {
		return
	}
	for _, r := range []rule{
		func(o Object, left int64) (int64, int64) { return depth[o.Maker], -left }, // source by source
		func(o Object, left int64) (int64, int64) { return o.Bytes / left, 0 },     // most freed per task
		func(o Object, _ int64) (int64, int64) { return o.Bytes, 0 },               // solver by solver
		func(o Object, _ int64) (int64, int64) { return -depth[o.Maker], 0 },       // layer by layer
	} {
		// A sweep that starts in the middle of a band of tasks holds two fronts.
		// It ends at an edge, though, so the next sweep starts there.
		hint := lazy
		for range 3 {
			order := d.sweep(r, hint, parents)
			if !yield(order) {
				return
			}
			hint = slices.Clone(order)
			slices.Reverse(hint)
		}
	}
}

// A rule ranks a live object that has users left. The highest is freed first,
// and the oldest among equals.
type rule func(o Object, left int64) (major, minor int64)

// A task that lacks more parents than this gathers results from all over the
// graph. Running it to free one of them would fix the order of everything else.
const gatherer = 16

// sweep builds an order by choosing a live object and running its next user,
// after that user's missing ancestors. Tasks that shrink the store run as soon
// as they can. The hint, any permutation of the tasks, settles the rest.
func (d *dag) sweep(r rule, hint []int, parents [][]int) []int {
	n := len(hint)
	order, step := make([]int, 0, n), make([]int, n) // step counts from 1; 0 is not yet
	missing, next := make([]int, n), make([]int, n)  // parents yet to run; the next to try
	gain := make([]int64, n)                         // a task's share of its inputs, less what it keeps
	users, left := make([][]int, len(d.users)), make([]int64, len(d.users))
	for _, t := range hint {
		missing[t], gain[t] = len(parents[t]), -d.kept[t]
		for _, o := range d.uses[t] {
			users[o] = append(users[o], t)
			left[o]++
			gain[t] += d.Objects[o].Bytes / int64(len(d.users[o]))
		}
	}
	var live queue
	var stack []int
	offer := func(o int) {
		if obj := d.Objects[o]; left[o] > 0 {
			major, minor := r(obj, left[o])
			heap.Push(&live, [4]int64{major, minor, -int64(step[obj.Maker]), int64(o)})
		}
	}
	run := func(t int) {
		order = append(order, t)
		step[t] = len(order)
		for _, c := range slices.Backward(d.children[t]) {
			if missing[c]--; missing[c] == 0 && gain[c] >= 0 {
				stack = append(stack, c)
			}
		}
		for _, o := range d.uses[t] {
			// Ranking an object afresh at each of its many uses would cost more
			// than all the rest, and its rank changes little until few are left.
			if left[o]--; left[o] < 8 || left[o]&(left[o]-1) == 0 {
				offer(o)
			}
		}
		for _, o := range d.makes[t] {
			offer(o)
		}
	}
	pull := func(tasks []int) []int {
		if missing[tasks[0]] <= gatherer {
			stack = append(stack, tasks[0])
		}
		return tasks[1:]
	}
	// The input's order is topological, so it picks up every gatherer passed over.
	for hint = slices.Concat(hint, d.input); len(order) < n; {
		switch {
		case len(stack) > 0:
			t := stack[len(stack)-1]
			if missing[t] > 0 {
				stack = append(stack, parents[t][next[t]])
				next[t]++
			} else if stack = stack[:len(stack)-1]; step[t] == 0 {
				run(t)
			}
		case len(live) > 0:
			o := live[0][3]
			if len(users[o]) == 0 {
				heap.Pop(&live)
				continue
			}
			users[o] = pull(users[o])
		default:
			hint = pull(hint)
		}
	}
	return order
}

// A queue is a heap with the lexicographically greatest entry on top.
type queue [][4]int64

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return slices.Compare(q[i][:], q[j][:]) > 0 }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(x any)        { *q = append(*q, x.([4]int64)) }

// Pop returns nothing, since the top is read in place.
func (q *queue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}
