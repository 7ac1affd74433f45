package comms_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/weft-hpc/weft/comms"
)

func newJob(t testing.TB, ranks, threads int) *comms.World {
	t.Helper()
	w, err := comms.NewJob(ranks, threads)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

func processes() (index, count int) {
	index, count, _ = comms.Processes()
	return index, count
}

func run(t testing.TB, w *comms.World, task func(*comms.Comm) error) {
	t.Helper()
	if err := w.Run(task); err != nil {
		t.Fatalf("%d ranks: %v", w.Size(), err)
	}
}

// onAllSizes runs a task with each number of ranks that suits the processes.
func onAllSizes(t *testing.T, task func(*comms.Comm) error) {
	t.Helper()
	_, count := processes()
	for _, ranks := range []int{1, 2, 3, 4, 7, 8, 12, 22, 64} {
		if ranks%count == 0 {
			run(t, newJob(t, ranks, 2), task)
			if count > 1 && ranks > count && ranks <= 8 { // a guest makes these coroutines
				run(t, newJob(t, ranks, 1), task)
			}
		}
	}
}

// pattern returns values that tell their origin and place.
func pattern(origin, length int) []int32 {
	data := make([]int32, length)
	for i := range data {
		data[i] = int32(origin*1000003 + i)
	}
	return data
}

func term(rank, i int) float64 { return math.Ldexp(1/float64(3+rank+i), rank*7%40) }

// treeSum adds the terms of ranks first to end-1 in the documented order.
func treeSum(first, end, i int) float64 {
	if end-first == 1 {
		return term(first, i)
	}
	half := 1
	for 2*half < end-first {
		half *= 2
	}
	return treeSum(first, first+half, i) + treeSum(first+half, end, i)
}

func TestAllReduce(t *testing.T) {
	onAllSizes(t, func(c *comms.Comm) error {
		for strategy := range comms.ReduceScatter + 1 {
			c.Force(comms.Strategies{Reduce: strategy})
			for _, length := range []int{0, 5, 17001} {
				values := make([]float64, length)
				for i := range values {
					values[i] = term(c.Rank(), i%97)
				}
				c.AllReduce(values, comms.Sum)
				for i, x := range values {
					if i < 97 && x != treeSum(0, c.Size(), i) || x != values[i%97] {
						return fmt.Errorf("%v: sum %d of %d is %v, not %v", strategy, i, length, x, treeSum(0, c.Size(), i%97))
					}
				}
			}
			least := []float64{float64(-c.Rank())}
			if c.AllReduce(least, comms.Min); least[0] != float64(1-c.Size()) {
				return fmt.Errorf("%v: the least is %v", strategy, least)
			}
		}
		return nil
	})
}

func TestOnlyElementwiseReductionsAreCut(t *testing.T) {
	run(t, newJob(t, 8, 2), func(c *comms.Comm) error {
		values := make([]float64, 1<<15)
		if c.AllReduce(values, comms.Sum); c.Traffic().Bytes != 2*7*int64(len(values)) {
			return fmt.Errorf("a large sum sent %+v", c.Traffic())
		}
		c.AllReduce(values, func(into, _ []float64) {
			if len(into) != len(values) {
				t.Errorf("a user's combiner got %d values", len(into))
			}
		})
		return nil
	})
}

func TestBroadcast(t *testing.T) {
	onAllSizes(t, func(c *comms.Comm) error {
		for strategy := range comms.BroadcastMPI + 1 {
			c.Force(comms.Strategies{Broadcast: strategy})
			for i, length := range []int{0, 3, 1 << 15, 1<<17 + 1} {
				if length > 1<<15 && c.Size() > 12 {
					continue
				}
				root, data := i*5%c.Size(), pattern(c.Rank(), length)
				if comms.Broadcast(c, root, data); !slices.Equal(data, pattern(root, length)) {
					return fmt.Errorf("%v: %d values from %d are wrong", strategy, length, root)
				}
			}
		}
		return nil
	})
}

func TestAllGather(t *testing.T) {
	onAllSizes(t, func(c *comms.Comm) error {
		parts := make([][]int32, c.Size())
		for round := range 6 {
			c.Force(comms.Strategies{AllGather: comms.AllGatherStrategy(round / 2)})
			length := func(rank int) int { return (rank + round) % 4 * 401 }
			comms.AllGather(c, parts, pattern(c.Rank(), length(c.Rank())))
			for rank, part := range parts {
				if !slices.Equal(part, pattern(rank, length(rank))) {
					return fmt.Errorf("part %d is wrong", rank)
				}
			}
		}
		return nil
	})
}

func TestAllToAll(t *testing.T) {
	task := func(c *comms.Comm) error {
		part := func(from, to int) []int32 { return pattern(from*c.Size()+to, []int{0, 1, 7, 150, 2}[(from+3*to)%5]) }
		parts := make([][]int32, c.Size())
		for strategy := range comms.AllToAllMPI + 1 {
			c.Force(comms.Strategies{AllToAll: strategy})
			for to := range parts {
				parts[to] = part(c.Rank(), to)
			}
			comms.AllToAll(c, parts, parts)
			for from, got := range parts {
				if !slices.Equal(got, part(from, c.Rank())) {
					return fmt.Errorf("%v: the part from %d to %d is %v", strategy, from, c.Rank(), got)
				}
			}
		}
		return nil
	}
	onAllSizes(t, task)
	for ranks := 5; ranks < 32; ranks++ {
		w := comms.NewWorld(ranks, 1)
		run(t, w, task)
		w.Close()
	}
}

// The rows and then the columns of a grid of ranks exchange, all at once.
func TestAllToAllInGroups(t *testing.T) {
	for _, shape := range [][2]int{{1, 4}, {3, 4}, {2, 18}} {
		rows, width := shape[0], shape[1]
		run(t, newJob(t, rows*width, 2), func(c *comms.Comm) error {
			part := func(from, to int) []int32 {
				return pattern(from*c.Size()+to, []int{0, 1, 7, 150, large}[(from+3*to)%5])
			}
			for strategy := range comms.AllToAllMPI + 1 {
				c.Force(comms.Strategies{AllToAll: strategy})
				for _, g := range []comms.Group{{First: c.Rank() / width * width, Stride: 1, Size: width}, {First: c.Rank() % width, Stride: width, Size: rows}} {
					parts := make([][]int32, g.Size)
					for i := range parts {
						parts[i] = part(c.Rank(), g.First+i*g.Stride)
					}
					comms.AllToAllIn(c, g, parts, parts)
					for i, got := range parts {
						if !slices.Equal(got, part(g.First+i*g.Stride, c.Rank())) {
							return fmt.Errorf("%v in %+v: the part from member %d to rank %d is wrong", strategy, g, i, c.Rank())
						}
					}
				}
			}
			return nil
		})
	}
}

func TestAllToAllMessageCounts(t *testing.T) {
	run(t, newJob(t, 64, 2), func(c *comms.Comm) error {
		in, out := make([][]byte, 64), slices.Repeat([][]byte{{1}}, 64)
		for strategy, want := range []int64{comms.AllToAllAuto: 14, comms.AllToAllDirect: 63, comms.AllToAllMesh: 14} {
			c.Force(comms.Strategies{AllToAll: comms.AllToAllStrategy(strategy)})
			before := c.Traffic().Messages
			if comms.AllToAll(c, in, out); c.Traffic().Messages-before != want {
				return fmt.Errorf("strategy %d sent %d messages", strategy, c.Traffic().Messages-before)
			}
		}
		return nil
	})
}

func TestStream(t *testing.T) {
	onAllSizes(t, func(c *comms.Comm) error {
		for round, capacity := range []int{1, 16, 1200} {
			items := func(from, to int) int { return (from + to) % 3 * capacity * 8 / c.Size() }
			next, wrong := make([]int, c.Size()), 0
			stream := comms.NewStream(c, capacity, func(from int, batch []int32) {
				for item := range slices.Chunk(batch, 2) {
					if len(batch) > max(capacity, 2) || int(item[0]) != next[from] || int(item[1]) != round {
						wrong++
					}
					next[from]++
				}
			})
			for to := range c.Size() {
				for i := range items(c.Rank(), to) {
					stream.Send(to, int32(i), int32(round))
				}
			}
			stream.Close()
			for from, n := range next {
				if wrong > 0 || n != items(from, c.Rank()) {
					return fmt.Errorf("capacity %d: %d items came from %d, and %d were wrong", capacity, n, from, wrong)
				}
			}
		}
		return nil
	})
}

func ExampleAllToAll() {
	world := comms.NewWorld(3, 1)
	defer world.Close()
	_ = world.Run(func(c *comms.Comm) error {
		me := int32(c.Rank())
		in, out := make([][]int32, 3), [][]int32{{me, me}, {me}, nil}
		if comms.AllToAll(c, in, out); me == 0 {
			fmt.Println(in)
		}
		return nil
	})
	// Output: [[0 0] [1 1] [2 2]]
}

func ExampleStream() {
	world := comms.NewWorld(3, 1)
	defer world.Close()
	_ = world.Run(func(c *comms.Comm) error {
		received := 0
		stream := comms.NewStream(c, 64, func(_ int, batch []int64) { received += len(batch) })
		for id := range 300 {
			stream.Send(id%c.Size(), int64(id))
		}
		if stream.Close(); c.Rank() == 0 {
			fmt.Println(received)
		}
		return nil
	})
	// Output: 300
}
