package comms_test

import (
	"fmt"
	"testing"

	"github.com/weft-hpc/weft/comms"
)

// Under a launcher, give a count such as -test.benchtime=1000x, so that all
// processes make the same calls.
func measure(b *testing.B, name string, strategies comms.Strategies, step func(*comms.Comm, []float64)) {
	_, count := processes()
	w := newJob(b, max(2, count), 2)
	for _, bytes := range []int{8, 2 << 10, 64 << 10, 1 << 20} {
		timed := func(b *testing.B) {
			b.SetBytes(int64(bytes))
			run(b, w, func(c *comms.Comm) error {
				c.Force(strategies)
				values := make([]float64, bytes/8)
				for range b.N {
					step(c, values)
				}
				c.Barrier()
				return nil
			})
		}
		b.Run(fmt.Sprint(name, "/", bytes), func(b *testing.B) { comms.OnMPIThread(func() { timed(b) }) })
		if count > 1 {
			b.Run(fmt.Sprint(name, "/", bytes, "/elsewhere"), timed)
		}
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	measure(b, "pair", comms.Strategies{}, func(c *comms.Comm, values []float64) {
		switch c.Rank() {
		case 0:
			comms.Send(c, 1, 0, values)
			comms.Receive[float64](c, 1, 0)
		case 1:
			comms.Send(c, 0, 0, comms.Receive[float64](c, 0, 0))
		}
	})
}

func BenchmarkAllReduce(b *testing.B) {
	for s := comms.ReduceTree; s <= comms.ReduceScatter; s++ {
		measure(b, s.String(), comms.Strategies{Reduce: s}, func(c *comms.Comm, values []float64) { c.AllReduce(values, comms.Sum) })
	}
}

func BenchmarkBroadcast(b *testing.B) {
	for s := comms.BroadcastTree; s <= comms.BroadcastPipeline; s++ {
		measure(b, s.String(), comms.Strategies{Broadcast: s}, func(c *comms.Comm, values []float64) {
			comms.Broadcast(c, 0, values)
			c.Barrier()
		})
	}
}
