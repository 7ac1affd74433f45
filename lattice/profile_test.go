package lattice

import "testing"

func TestProfileNamesTheLimit(t *testing.T) {
	worker := func(force, halo float64, tasks int64) WorkerProfile {
		return WorkerProfile{Phases: map[string]float64{"force": force, "halo": halo}, Tasks: tasks}
	}
	for want, p := range map[string]Profile{
		"computation":       {Workers: []WorkerProfile{worker(0.95, 0.02, 100), worker(0.93, 0.02, 100)}},
		"imbalance":         {Workers: []WorkerProfile{worker(0.95, 0.02, 100), worker(0.4, 0.02, 100)}},
		"communication":     {Workers: []WorkerProfile{worker(0.6, 0.4, 100), worker(0.6, 0.4, 100)}},
		"task size":         {Workers: []WorkerProfile{worker(0.3, 0.1, 3e5), worker(0.3, 0.1, 3e5)}},
		"garbage collector": {Workers: []WorkerProfile{worker(0.6, 0, 100), worker(0.6, 0, 100)}, Collector: 0.3},
	} {
		p.Seconds = 1
		if p.judge(2); p.Limit != want {
			t.Errorf("got %q, want %q", p.Limit, want)
		}
	}
}
