package schedule

// A Graph is a set of tasks and of the objects that pass between them, each
// numbered from 0. An object lives from the start of the task that makes it to
// the end of the last task that uses it, or of its maker if none does.
//
// Sizes must not be negative, and their sum must fit in an int64.
type Graph struct {
	Tasks   []Task
	Objects []Object
}

// A Task is one step of a run.
type Task struct {
	Uses    []int // objects; may repeat
	Scratch int64 // bytes held only while it runs
}

// An Object is a result that one task makes and any number use.
type Object struct {
	Maker int // task
	Bytes int64
}

// Usage returns the bytes held while each step of a topological order runs.
// The peak is their maximum.
func (g *Graph) Usage(order []int) []int64 {
	change := make([]int64, len(order)+1)
	step, last := g.lifetimes(order)
	for o, obj := range g.Objects {
		change[step[obj.Maker]] += obj.Bytes
		change[last[o]+1] -= obj.Bytes
	}
	usage := make([]int64, len(order))
	var held int64
	for i, t := range order {
		held += change[i]
		usage[i] = held + g.Tasks[t].Scratch
	}
	return usage
}

// Releases returns, for each step of a topological order, the objects to free
// after it, in increasing order.
func (g *Graph) Releases(order []int) [][]int {
	releases := make([][]int, len(order))
	_, last := g.lifetimes(order)
	for o, i := range last {
		releases[i] = append(releases[i], o)
	}
	return releases
}

// lifetimes returns the step of each task and the last step of each object.
func (g *Graph) lifetimes(order []int) (step, last []int) {
	step, last = make([]int, len(g.Tasks)), make([]int, len(g.Objects))
	for i, t := range order {
		step[t] = i
	}
	for o, obj := range g.Objects {
		last[o] = step[obj.Maker]
	}
	for i, t := range order {
		for _, o := range g.Tasks[t].Uses {
			last[o] = i
		}
	}
	return step, last
}
