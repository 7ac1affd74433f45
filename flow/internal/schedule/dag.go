package schedule

import (
	"errors"
	"slices"
)

var (
	errCycle = errors.New("schedule: the tasks form a cycle")
	errSize  = errors.New("schedule: a size is negative, or the sizes overflow an int64")
)

// A dag is a checked Graph with its edges listed both ways, without repeats.
type dag struct {
	*Graph
	uses, makes       [][]int // a task's objects; makes omits those never used
	parents, children [][]int // a task's neighbours
	users             [][]int // an object's tasks
	rise              []int64 // bytes that a task adds while it runs
	kept              []int64 // the part of rise that outlives it
	bound             int64   // no order has a lower peak
	input             []int   // the input's order, with makers brought forward
}

func newDAG(g *Graph) (*dag, error) {
	n := len(g.Tasks)
	d := &dag{
		Graph: g, uses: make([][]int, n), makes: make([][]int, n),
		parents: make([][]int, n), children: make([][]int, n),
		users: make([][]int, len(g.Objects)), rise: make([]int64, n), kept: make([]int64, n),
	}
	var total int64
	all := make([]int, n)
	for t, task := range g.Tasks {
		if total += task.Scratch; task.Scratch < 0 || total < 0 {
			return nil, errSize
		}
		all[t], d.rise[t], d.uses[t] = t, task.Scratch, distinct(slices.Clone(task.Uses))
		for _, o := range d.uses[t] {
			d.users[o] = append(d.users[o], t)
			d.parents[t] = append(d.parents[t], g.Objects[o].Maker)
		}
		d.parents[t] = distinct(d.parents[t])
		for _, p := range d.parents[t] {
			d.children[p] = append(d.children[p], t)
		}
	}
	for o, obj := range g.Objects {
		if total += obj.Bytes; obj.Bytes < 0 || total < 0 {
			return nil, errSize
		}
		d.rise[obj.Maker] += obj.Bytes
		if len(d.users[o]) > 0 {
			d.kept[obj.Maker] += obj.Bytes
			d.makes[obj.Maker] = append(d.makes[obj.Maker], o)
		}
	}
	for t, held := range d.rise {
		for _, o := range d.uses[t] {
			held += g.Objects[o].Bytes
		}
		d.bound = max(d.bound, held)
	}
	var err error
	d.input, err = depthFirst(all, d.parents)
	return d, err
}

func distinct(s []int) []int {
	slices.Sort(s)
	return slices.Compact(s)
}

func (d *dag) peak(order []int) int64 {
	return slices.Max(append(d.Usage(order), 0))
}

// depthFirst lists each root in turn, after those of its ancestors that are not
// yet listed.
func depthFirst(roots []int, parents [][]int) ([]int, error) {
	n := len(parents)
	order, next, seen, done := make([]int, 0, n), make([]int, n), make([]bool, n), make([]bool, n)
	for _, root := range roots {
		for path := []int{root}; !done[root]; {
			t := path[len(path)-1]
			seen[t] = true
			if next[t] == len(parents[t]) {
				order, path, done[t] = append(order, t), path[:len(path)-1], true
				continue
			}
			p := parents[t][next[t]]
			next[t]++
			if !seen[p] {
				path = append(path, p)
			} else if !done[p] {
				return nil, errCycle
			}
		}
	}
	return order, nil
}
