package schedule

import (
	"math/rand/v2"
	"slices"
)

// add appends a task that makes one object, which has the task's own number.
func (g *Graph) add(bytes int64, uses ...int) int {
	g.Tasks = append(g.Tasks, Task{Uses: uses})
	g.Objects = append(g.Objects, Object{Maker: len(g.Tasks) - 1, Bytes: bytes})
	return len(g.Objects) - 1
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 7)) }

// shuffled returns the same graph with its tasks listed in a random order.
func shuffled(g *Graph, r *rand.Rand) *Graph {
	to := r.Perm(len(g.Tasks))
	s := &Graph{Tasks: make([]Task, len(to)), Objects: slices.Clone(g.Objects)}
	for t, task := range g.Tasks {
		s.Tasks[to[t]] = task
	}
	for o, obj := range g.Objects {
		s.Objects[o].Maker = to[obj.Maker]
	}
	return s
}

type family struct {
	name string
	make func(r *rand.Rand, n int) *Graph
}

var families = []family{
	{"sparse", func(r *rand.Rand, n int) *Graph { return random(r, n, 2, func() int64 { return 1 + r.Int64N(100) }) }},
	{"dense", func(r *rand.Rand, n int) *Graph { return random(r, n, 5, func() int64 { return 1 + r.Int64N(100) }) }},
	{"skewed", func(r *rand.Rand, n int) *Graph {
		return random(r, n, 3, func() int64 { return (8 + r.Int64N(8)) << (20 + r.IntN(10)) })
	}},
	{"fields", func(r *rand.Rand, n int) *Graph {
		return random(r, n, 3, func() int64 { return []int64{0, 1, 12, 36, 144, 144}[r.IntN(6)] })
	}},
	{"several", several},
	{"tree", tree},
	{"layered", layered},
}

// random gives each task up to fan inputs, drawn from all the earlier ones.
func random(r *rand.Rand, n, fan int, size func() int64) *Graph {
	g := new(Graph)
	for t := range n {
		var uses []int
		for range min(t, r.IntN(fan+1)) {
			uses = append(uses, r.IntN(t))
		}
		g.add(size(), uses...)
		if r.IntN(3) == 0 {
			g.Tasks[t].Scratch = size()
		}
	}
	return g
}

// several has tasks that make no object, or more than one.
func several(r *rand.Rand, n int) *Graph {
	g := &Graph{Tasks: make([]Task, n)}
	for t := range g.Tasks {
		for range min(len(g.Objects), r.IntN(4)) {
			g.Tasks[t].Uses = append(g.Tasks[t].Uses, r.IntN(len(g.Objects)))
		}
		for range r.IntN(4) {
			g.Objects = append(g.Objects, Object{t, r.Int64N(100)})
		}
		g.Tasks[t].Scratch = r.Int64N(100)
	}
	return g
}

func tree(r *rand.Rand, n int) *Graph {
	g := new(Graph)
	for t := range n {
		g.add(1 + r.Int64N(100))
		g.Tasks[t].Scratch = r.Int64N(200)
		if t > 0 {
			user := &g.Tasks[r.IntN(t)]
			user.Uses = append(user.Uses, t)
		}
	}
	return g
}

// layered has about √n layers, each drawing its inputs from the one before.
func layered(r *rand.Rand, n int) *Graph {
	g, width := new(Graph), 1
	for width*width < n {
		width++
	}
	for t := range n {
		var uses []int
		for range min(t/width, 1) * (1 + r.IntN(3)) {
			uses = append(uses, (t/width-1)*width+r.IntN(width))
		}
		g.add(1+r.Int64N(100), uses...)
	}
	return g
}

func chain(r *rand.Rand, n int) *Graph {
	g := new(Graph)
	for g.add(1); len(g.Tasks) < n; {
		g.add(1+r.Int64N(100), len(g.Tasks)-1)
	}
	return g
}

// star has one hub, arms of two tasks, and one task that gathers them all.
func star(r *rand.Rand, n int) *Graph {
	g := new(Graph)
	hub, tips := g.add(100), make([]int, (n-2)/2)
	for i := range tips {
		tips[i] = g.add(1+r.Int64N(10_000), hub)
	}
	for i := range tips {
		tips[i] = g.add(1+r.Int64N(3), tips[i])
	}
	g.add(1, tips...)
	return g
}

// Sizes, in complex numbers a site.
const gauge, action, source, propagator, sink, correlator = 36, 72, 144, 144, 1, 1

// A measurement is a graph in Hadrons' manner, listed by kind of module, so
// that the input's order holds every propagator at once.
type measurement struct {
	flavours, times int
	solver          int64 // large if it holds eigenvectors
	apart           bool  // flavours share no source and no contraction
	triples         bool  // baryons as well as mesons
	reach           int   // contractions with this many earlier source times
	gather          bool  // a last task takes every correlator
}

func (m measurement) graph() *Graph {
	g := new(Graph)
	u, snk := g.add(gauge), g.add(sink)
	var solvers, sources, results []int
	for range m.flavours {
		solvers = append(solvers, g.add(m.solver, g.add(action, u)))
	}
	q := make([][]int, m.flavours)
	for f, solver := range solvers {
		if f == 0 || m.apart {
			sources = nil
			for range m.times {
				sources = append(sources, g.add(source))
			}
		}
		for _, src := range sources {
			q[f] = append(q[f], g.add(propagator, solver, src))
		}
	}
	contract := func(uses ...int) { results = append(results, g.add(correlator, append(uses, snk)...)) }
	for a := range q {
		for b := range a + 1 {
			if m.apart && a != b {
				continue
			}
			for t := range m.times {
				for s := max(t-m.reach, 0); s <= t; s++ {
					contract(q[a][t], q[b][s])
				}
				for c := 0; m.triples && c <= b; c++ {
					contract(q[a][t], q[b][t], q[c][t])
				}
			}
		}
	}
	if m.gather {
		g.add(0, results...)
	}
	return g
}

// joined lists the graphs one after another, with no edge between them.
func joined(parts []*Graph) *Graph {
	g := new(Graph)
	for _, part := range parts {
		tasks, objects := len(g.Tasks), len(g.Objects)
		for _, task := range part.Tasks {
			task.Uses = slices.Clone(task.Uses)
			for i := range task.Uses {
				task.Uses[i] += objects
			}
			g.Tasks = append(g.Tasks, task)
		}
		for _, obj := range part.Objects {
			g.Objects = append(g.Objects, Object{obj.Maker + tasks, obj.Bytes})
		}
	}
	return g
}
