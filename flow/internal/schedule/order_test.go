package schedule

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"hash/fnv"
	"math"
	"reflect"
	"slices"
	"testing"
)

var (
	graphs = flag.Int("graphs", 25, "graphs of each family that TestOptimum tries")
	fewest = flag.Int("fewest", 8, "fewest tasks in those graphs")
	most   = flag.Int("most", 12, "most tasks in those graphs")
)

// plan returns a checked order and its simulated peak.
func plan(t testing.TB, g *Graph, s Search) ([]int, int64) {
	t.Helper()
	order, err := g.Order(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	usage, _ := simulate(t, g, order)
	return order, slices.Max(append(usage, 0))
}

func TestUsageAndReleases(t *testing.T) {
	for _, f := range families {
		for seed := range 5 {
			r := seeded(seed)
			g := shuffled(f.make(r, 1+10*seed), r)
			order, _ := plan(t, g, Search{})
			usage, releases := simulate(t, g, order)
			if got := g.Usage(order); !slices.Equal(got, usage) {
				t.Errorf("%s %d: usage %v, want %v", f.name, seed, got, usage)
			}
			if got := g.Releases(order); !reflect.DeepEqual(got, releases) {
				t.Errorf("%s %d: releases %v, want %v", f.name, seed, got, releases)
			}
		}
	}
}

func TestMovesKeepTheirAccounts(t *testing.T) {
	for _, f := range families {
		r := seeded(1)
		g := shuffled(f.make(r, 40), r)
		d, err := newDAG(g)
		if err != nil {
			t.Fatal(err)
		}
		w := newWalk(d, 1)
		w.reset(d.input)
		for move := range 2000 {
			if w.wander(r.IntN(40)); r.IntN(2) == 0 {
				w.accept()
			} else {
				w.reject()
			}
			if want, _ := simulate(t, g, w.order); !slices.Equal(w.usage, want) {
				t.Fatalf("%s, move %d: usage %v, want %v", f.name, move, w.usage, want)
			}
		}
	}
}

func TestOptimum(t *testing.T) {
	for _, f := range families {
		missed, worst := 0, 0.0
		for seed := range *graphs {
			r := seeded(seed)
			g := shuffled(f.make(r, *most-seed%(*most-*fewest+1)), r)
			_, got := plan(t, g, Search{Seed: uint64(seed)})
			if want := optimum(g); got != want {
				excess := 100 * float64(got-want) / float64(want)
				missed, worst = missed+1, max(worst, excess)
				if excess < 0 || excess > 2 {
					t.Errorf("%s %d: peak %d, optimum %d", f.name, seed, got, want)
				}
			}
		}
		t.Logf("%s: %d of %d above the optimum, by at most %.2f%%", f.name, missed, *graphs, worst)
	}
}

// Unconnected parts can run one after another, so the worst part sets the
// optimum. The peak falls only when all the parts that reach it have improved.
func TestUnconnectedParts(t *testing.T) {
	var parts []*Graph
	var want int64
	for seed := range 50 {
		part := several(seeded(seed), 10)
		parts, want = append(parts, part), max(want, optimum(part))
	}
	if _, got := plan(t, shuffled(joined(parts), seeded(1)), Search{}); got != want {
		t.Errorf("peak %d, optimum %d", got, want)
	}
}

func TestMeasurements(t *testing.T) {
	// Propagators that are contracted pairwise all meet, when the last is made
	// from its source. Flavours that stand apart can run in turn, while the
	// gauge field waits.
	together := func(m measurement) int64 { return int64(m.flavours)*(m.solver+propagator) + source + sink }
	inTurn := func(m measurement) int64 { return gauge + m.solver + int64(m.reach+1)*propagator + source + sink }
	for _, c := range []struct {
		measurement
		optimum func(measurement) int64
	}{
		{measurement{flavours: 2, times: 3, solver: 10}, together},
		{measurement{flavours: 2, times: 100, solver: 10}, together},
		{measurement{flavours: 4, times: 24, solver: 50, triples: true}, together},
		{measurement{flavours: 2, times: 2, solver: 2000, apart: true}, inTurn},
		{measurement{flavours: 5, times: 48, solver: 2000, apart: true}, inTurn},
		{measurement{flavours: 3, times: 48, solver: 2000, apart: true, reach: 2}, inTurn},
	} {
		g, want := c.graph(), c.optimum(c.measurement)
		if len(g.Tasks) < 25 && optimum(g) != want {
			t.Fatalf("%+v: the formula gives %d, the exhaustive search %d", c.measurement, want, optimum(g))
		}
		for i, g := range []*Graph{g, shuffled(g, seeded(1))} {
			if _, got := plan(t, g, Search{}); got != want {
				t.Errorf("%+v, listing %d: peak %d, optimum %d", c.measurement, i, got, want)
			}
		}
	}
}

func TestDeepChain(t *testing.T) {
	r := seeded(1)
	plan(t, shuffled(chain(r, 100_000), r), Search{})
}

func TestInputOrderIsKeptWhenBest(t *testing.T) {
	for seed := range 100 {
		g := several(seeded(seed), 5)
		input := []int{0, 1, 2, 3, 4}
		usage, _ := simulate(t, g, input)
		if order, peak := plan(t, g, Search{}); peak == slices.Max(usage) && !slices.Equal(order, input) {
			t.Errorf("seed %d: order %v gains nothing on the input's", seed, order)
		}
	}
}

func TestSourcesRunInInputOrder(t *testing.T) {
	g := measurement{flavours: 3, times: 16, solver: 10}.graph()
	order, _ := plan(t, g, Search{})
	sources := slices.DeleteFunc(order, func(t int) bool {
		return g.Objects[t].Bytes != source || len(g.Tasks[t].Uses) > 0
	})
	if len(sources) != 16 || !slices.IsSorted(sources) {
		t.Errorf("sources run as %v", sources)
	}
}

// The digest pins the order across processors and word sizes. Any change to the
// search changes it.
func TestSameOrderEverywhere(t *testing.T) {
	h := fnv.New64a()
	for _, f := range families {
		order, _ := plan(t, f.make(seeded(1), 100), Search{Seed: 5})
		fmt.Fprint(h, order)
	}
	if got, want := h.Sum64(), uint64(0xa6b806328419d87b); got != want {
		t.Errorf("digest %#x, want %#x", got, want)
	}
}

func TestSeedAndEffort(t *testing.T) {
	g := layered(seeded(1), 400)
	order, peak := plan(t, g, Search{})
	if other, _ := plan(t, g, Search{Seed: 1}); slices.Equal(order, other) {
		t.Error("another seed gives the same order")
	}
	if _, lower := plan(t, g, Search{Effort: 4}); lower >= peak {
		t.Errorf("more effort takes the peak from %d to %d", peak, lower)
	}
}

func TestCycle(t *testing.T) {
	for length := 1; length <= 6; length++ {
		r := seeded(length)
		g := chain(r, 10)
		g.Tasks[2].Uses = append(g.Tasks[2].Uses, 1+length)
		g = shuffled(g, r)
		if _, err := g.Order(t.Context(), Search{}); !errors.Is(err, errCycle) {
			t.Fatalf("cycle of %d: got %v", length, err)
		}
	}
}

func TestEmptyGraph(t *testing.T) {
	g := new(Graph)
	if order, _ := plan(t, g, Search{}); len(order)+len(g.Usage(order))+len(g.Releases(order)) != 0 {
		t.Errorf("order %v", order)
	}
}

func TestSizes(t *testing.T) {
	for _, g := range []Graph{
		{Tasks: []Task{{Scratch: -1}}},
		{Tasks: []Task{{}}, Objects: []Object{{Bytes: -1}}},
		{Tasks: []Task{{Scratch: 1}}, Objects: []Object{{Bytes: math.MaxInt64}}},
	} {
		if _, err := g.Order(t.Context(), Search{}); !errors.Is(err, errSize) {
			t.Errorf("%+v: got %v", g, err)
		}
	}
	g := random(seeded(1), 12, 3, func() int64 { return math.MaxInt64 / 24 })
	if _, got := plan(t, g, Search{}); got != optimum(g) {
		t.Errorf("huge objects: peak %d, optimum %d", got, optimum(g))
	}
}

// A fuse is a context that is cancelled once it has been asked so many times.
type fuse struct {
	context.Context
	left int
}

func (f *fuse) Err() error {
	if f.left--; f.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancel(t *testing.T) {
	g := layered(seeded(1), 1000)
	for _, left := range []int{0, 5, 1000} {
		ctx := &fuse{t.Context(), left}
		if _, err := g.Order(ctx, Search{Effort: 1000}); !errors.Is(err, context.Canceled) || ctx.left < -10 {
			t.Errorf("cancelled at check %d: got %v, %d checks later", left, err, -ctx.left)
		}
	}
}
