package process

import (
	"bytes"
	"os"
	"regexp"
	"runtime"
	"sync"
)

// Cores returns how many threads each process can keep busy: its cores, divided
// among the processes on its host that may use the same ones. All processes get
// the least of their answers.
var Cores = sync.OnceValue(func() int {
	if Count() == 1 {
		return runtime.GOMAXPROCS(0)
	}
	// Without either of these, more processes seem to share, which is safe.
	host, _ := os.Hostname()
	status, _ := os.ReadFile("/proc/self/status")
	own, sharing := append([]byte(host), regexp.MustCompile(`Cpus_allowed:.*`).Find(status)...), 0
	for _, other := range Gather(own) {
		if bytes.Equal(other, own) {
			sharing++
		}
	}
	cores := []float64{float64(max(1, runtime.GOMAXPROCS(0)/sharing))}
	Reduce(cores, func(into, from []float64) { into[0] = min(into[0], from[0]) })
	return int(cores[0])
})
