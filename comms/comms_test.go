package comms_test

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/weft-hpc/weft/comms"
)

func Example() {
	world := comms.NewWorld(4, 2)
	defer world.Close()
	err := world.Run(func(c *comms.Comm) error {
		total := []float64{float64(c.Rank())}
		if c.AllReduce(total, comms.Sum); c.Rank() == 0 {
			fmt.Println(total)
		}
		return nil
	})
	fmt.Println(err)
	// Output:
	// [6]
	// <nil>
}

func TestMessagesAndReductions(t *testing.T) {
	for ranks := 1; ranks <= 13; ranks++ {
		world := comms.NewWorld(ranks, 2)
		var running atomic.Int32
		err := world.Run(func(c *comms.Comm) error {
			for round := range 20 {
				if running.Add(1) > 2 {
					return errors.New("more ranks run than there are threads")
				}
				next, previous := (c.Rank()+1)%ranks, (c.Rank()+ranks-1)%ranks
				comms.Send(c, next, 1, slices.Repeat([]byte{byte(c.Rank())}, round*round))
				comms.Send(c, next, 0, []int32{1})
				comms.Send(c, next, 0, []int32{2})
				running.Add(-1)
				if comms.Receive[int32](c, previous, 0)[0] != 1 || comms.Receive[int32](c, previous, 0)[0] != 2 ||
					!slices.Equal(comms.Receive[byte](c, previous, 1), slices.Repeat([]byte{byte(previous)}, round*round)) {
					return errors.New("messages are out of order or damaged")
				}
				sum, most := []float64{1, float64(c.Rank())}, []float64{float64(c.Rank())}
				c.AllReduce(sum, comms.Sum)
				c.AllReduce(most, comms.Max)
				if n := float64(ranks); sum[0] != n || sum[1] != n*(n-1)/2 || most[0] != n-1 {
					return fmt.Errorf("the sums are %v and the largest is %v", sum, most)
				}
			}
			return nil
		})
		if world.Close(); err != nil {
			t.Errorf("%d ranks: %v", ranks, err)
		}
	}
}

func TestOneFailureStopsAllRanks(t *testing.T) {
	world, broken := comms.NewWorld(5, 2), errors.New("broken")
	defer world.Close()
	task := func(third func() error) func(*comms.Comm) error {
		return func(c *comms.Comm) error {
			if c.Rank() == 3 {
				if err := third(); err != nil {
					return err
				}
			}
			count := []float64{1}
			if c.AllReduce(count, comms.Sum); count[0] != 5 {
				return fmt.Errorf("counted %v", count)
			}
			return nil
		}
	}
	if err := world.Run(task(func() error { return broken })); !errors.Is(err, broken) {
		t.Errorf("the error is %v", err)
	}
	defer func() {
		if p, ok := recover().(*comms.PanicError); !ok || p.Rank != 3 || p.Value != "oops" {
			t.Errorf("the panic is %v", p)
		}
		if err := world.Run(task(func() error { return nil })); err != nil {
			t.Errorf("afterwards: %v", err)
		}
	}()
	t.Error(world.Run(task(func() error { panic("oops") })))
}

func TestCartesian(t *testing.T) {
	for want, got := range map[string]comms.Cartesian{
		"2x2x2": comms.LeastSurface(8, []float64{1, 1, 1}),
		"3x2x2": comms.LeastSurface(12, []float64{1, 1, 1}),
		"1x1x7": comms.LeastSurface(7, []float64{1, 1, 1.1}),
		"1x6":   comms.LeastSurface(6, []float64{1, 10}),
	} {
		if got.String() != want {
			t.Errorf("got %v, want %s", got, want)
		}
		for rank := range got.Size() {
			coords := got.Coords(rank)
			if coords[0] -= 2 * got[0]; got.Rank(coords) != rank {
				t.Errorf("%v: %v is not rank %d", got, coords, rank)
			}
		}
	}
}
