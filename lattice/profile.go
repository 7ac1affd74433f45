package lattice

import (
	"fmt"
	"runtime/metrics"
	"slices"
	"strings"
	"time"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/internal/clock"
)

// Profile says where the time of a grid or a set of particles has gone since it
// was made. Its String is a table.
type Profile struct {
	Seconds float64 `json:"seconds"`
	// Workers has one entry for each rank, or for each thread of a grid's rank.
	Workers []WorkerProfile `json:"workers"`
	// Imbalance is how far the busiest worker's time lies above the mean, as a fraction.
	Imbalance float64 `json:"imbalance"`
	// TaskSeconds is the mean time of the pieces of work handed to a worker.
	TaskSeconds float64 `json:"task_seconds"`
	// Allocation is in bytes a second on the Go heap, and Collector is the garbage
	// collector's share of the threads' time. Both are the largest of any process.
	Allocation float64 `json:"allocation_rate"`
	Collector  float64 `json:"gc_share"`
	// Limit is what costs most, if any costs a tenth of the time: "task size",
	// "imbalance", "communication" or "garbage collector". Otherwise it is "computation".
	Limit string `json:"limit"`
}

// WorkerProfile is one worker's part of a [Profile].
type WorkerProfile struct {
	Rank int `json:"rank"`
	// Phases has the seconds of each kind of work, without waiting.
	Phases map[string]float64 `json:"phases"`
	// Waiting is the seconds spent waiting for messages.
	Waiting  float64 `json:"waiting"`
	Messages int64   `json:"messages"`
	Bytes    int64   `json:"bytes"`
	Tasks    int64   `json:"tasks"`
}

// handover is about what it costs to hand a task to another core and wait for it.
const handover = 2e-6

// profiler holds the clocks of a world's local workers.
type profiler struct {
	clocks  []*clock.Clock // by worker; nil unless profiling
	comms   []*comms.Comm
	team    int
	threads int
	start   time.Time
	heap    [2]float64
}

// readHeap returns the bytes allocated and the collector's CPU seconds so far.
func readHeap() [2]float64 {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/cpu/classes/gc/total:cpu-seconds"}}
	metrics.Read(samples)
	return [2]float64{float64(samples[0].Value.Uint64()), samples[1].Value.Float64()}
}

func newProfiler(world *comms.World, o Options) (*profiler, error) {
	p := &profiler{clocks: make([]*clock.Clock, world.Size()), team: world.Size() / o.Decomposition.Size(), threads: o.Threads}
	if !o.Profile {
		return p, nil
	}
	p.comms, p.start, p.heap = make([]*comms.Comm, world.Size()), time.Now(), readHeap()
	return p, world.Run(func(c *comms.Comm) error {
		p.comms[c.Rank()], p.clocks[c.Rank()] = c, &clock.Clock{Waiting: func() time.Duration { return c.Traffic().Waiting }}
		return nil
	})
}

// Profile returns where the grid's time has gone. It needs [Options.Profile].
func (g *Grid) Profile() Profile { return g.profiler.profile() }

// Profile returns where the particles' time has gone. It needs [Options.Profile].
func (p *Particles) Profile() Profile { return p.profiler.profile() }

func (p *profiler) profile() Profile {
	if p.comms == nil {
		panic(UsageError("a profile needs Options.Profile"))
	}
	seconds, heap := time.Since(p.start).Seconds(), readHeap()
	whole := []float64{seconds, (heap[0] - p.heap[0]) / seconds, (heap[1] - p.heap[1]) / seconds / float64(p.threads)}
	process.Reduce(whole, comms.Max)
	result := Profile{Seconds: whole[0], Allocation: whole[1], Collector: whole[2]}

	var own []int64
	for i, c := range p.clocks {
		if c != nil {
			t := p.comms[i].Traffic()
			own = append(own, int64(t.Waiting), t.Messages, t.Bytes, int64(c.Tasks))
			for _, spent := range c.Spent {
				own = append(own, int64(spent))
			}
		}
	}
	for row := range slices.Chunk(slices.Concat(process.Gather(own)...), 4+int(clock.Phases)) {
		w := WorkerProfile{len(result.Workers) / p.team, map[string]float64{}, 1e-9 * float64(row[0]), row[1], row[2], row[3]}
		for phase, spent := range row[4:] {
			w.Phases[clock.Phase(phase).String()] = 1e-9 * float64(spent)
		}
		result.Workers = append(result.Workers, w)
	}
	result.judge(p.threads * process.Count())
	return result
}

// judge finds the limit. Each suspect's cost is in seconds of one thread.
func (p *Profile) judge(threads int) {
	var total, busiest, tasks, exchanging float64
	n, leastWait := float64(len(p.Workers)), p.Seconds
	for _, w := range p.Workers {
		busy := 0.0
		for _, seconds := range w.Phases {
			busy += seconds
		}
		total, busiest, tasks = total+busy, max(busiest, busy), tasks+float64(w.Tasks)
		exchanging, leastWait = exchanging+w.Phases[clock.Halo.String()]+w.Phases[clock.Migrate.String()], min(leastWait, w.Waiting)
	}
	if p.Limit = "computation"; total == 0 {
		return
	}
	p.Imbalance, p.TaskSeconds = busiest*n/total-1, total/tasks
	turns := max(1, n/float64(threads)) // workers that share a thread
	if turns > 1 {
		leastWait = 0 // they mostly wait for the thread
	}
	worst := 0.1 * p.Seconds
	for _, suspect := range []struct {
		name string
		cost float64
	}{
		{"task size", min(1, n-1) * handover * tasks / n * turns},
		{"imbalance", busiest - total/n*turns},
		{"communication", min(1, n-1)*exchanging/n*turns + leastWait},
		{"garbage collector", p.Collector * p.Seconds},
	} {
		if suspect.cost > worst {
			p.Limit, worst = suspect.name, suspect.cost
		}
	}
}

func (p Profile) String() string {
	var b strings.Builder
	var shown []string
	fmt.Fprintf(&b, "Profile of %.3g s, in seconds\n%5s", p.Seconds, "rank")
	for phase := range clock.Phases {
		if slices.ContainsFunc(p.Workers, func(w WorkerProfile) bool { return w.Phases[phase.String()] > 0 }) {
			shown = append(shown, phase.String())
			fmt.Fprintf(&b, " %10v", phase)
		}
	}
	fmt.Fprintf(&b, " %10s %10s %10s %10s\n", "waiting", "tasks", "messages", "MB sent")
	for _, w := range p.Workers {
		fmt.Fprintf(&b, "%5d", w.Rank)
		for _, phase := range shown {
			fmt.Fprintf(&b, " %10.4f", w.Phases[phase])
		}
		fmt.Fprintf(&b, " %10.4f %10d %10d %10.1f\n", w.Waiting, w.Tasks, w.Messages, 1e-6*float64(w.Bytes))
	}
	fmt.Fprintf(&b, "imbalance %.1f%%, mean task %.3g µs, allocation %.3g MB/s, garbage collector %.1f%%\nThe limit is %s.",
		100*p.Imbalance, 1e6*p.TaskSeconds, 1e-6*p.Allocation, 100*p.Collector, p.Limit)
	return b.String()
}
