package schedule

import (
	"math"
	"slices"
	"testing"
)

// simulate runs an order on a store that counts references. It fails the test
// unless every task runs once and finds its inputs there.
func simulate(t testing.TB, g *Graph, order []int) (usage []int64, releases [][]int) {
	t.Helper()
	refs, makes := make([]int, len(g.Objects)), make([][]int, len(g.Tasks))
	for _, task := range g.Tasks {
		for _, o := range task.Uses {
			refs[o]++
		}
	}
	for o, obj := range g.Objects {
		makes[obj.Maker] = append(makes[obj.Maker], o)
	}
	ran, stored := make([]bool, len(g.Tasks)), make([]bool, len(g.Objects))
	var held int64
	for _, task := range order {
		if ran[task] {
			t.Fatalf("task %d runs twice", task)
		}
		ran[task] = true
		for _, o := range g.Tasks[task].Uses {
			if !stored[o] {
				t.Fatalf("task %d runs without object %d", task, o)
			}
			refs[o]--
		}
		for _, o := range makes[task] {
			stored[o] = true
			held += g.Objects[o].Bytes
		}
		usage = append(usage, held+g.Tasks[task].Scratch)
		var freed []int
		for _, o := range slices.Concat(g.Tasks[task].Uses, makes[task]) {
			if stored[o] && refs[o] == 0 {
				stored[o], freed = false, append(freed, o)
				held -= g.Objects[o].Bytes
			}
		}
		slices.Sort(freed)
		releases = append(releases, freed)
	}
	if task := slices.Index(ran, false); task >= 0 {
		t.Fatalf("task %d never runs", task)
	}
	return usage, releases
}

// optimum finds the least peak by dynamic programming over the sets of tasks
// that have run, since what is held between steps depends on that set alone.
func optimum(g *Graph) int64 {
	n := len(g.Tasks)
	needs, adds, users := make([]int, n), make([]int64, n), make([]int, len(g.Objects))
	for t, task := range g.Tasks {
		adds[t] = task.Scratch
		for _, o := range task.Uses {
			needs[t] |= 1 << g.Objects[o].Maker
			users[o] |= 1 << t
		}
	}
	for _, obj := range g.Objects {
		adds[obj.Maker] += obj.Bytes
	}
	for peaks := map[int]int64{0: 0}; ; {
		if peak, ok := peaks[1<<n-1]; ok {
			return peak
		}
		next := map[int]int64{}
		for done, peak := range peaks {
			var held int64
			for o, obj := range g.Objects {
				if done>>obj.Maker&1 == 1 && users[o]&^done != 0 {
					held += obj.Bytes
				}
			}
			for t := range n {
				if done>>t&1 == 1 || needs[t]&^done != 0 {
					continue
				}
				old, ok := next[done|1<<t]
				if !ok {
					old = math.MaxInt64
				}
				next[done|1<<t] = min(old, max(peak, held+adds[t]))
			}
		}
		peaks = next
	}
}
