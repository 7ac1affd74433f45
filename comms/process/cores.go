package process

import (
	"bytes"
	"os"
	"regexp"
	"runtime"
	"sync"

	"github.com/weft-hpc/weft/comms"
)

// Cores returns how many threads each process can keep busy: its cores, divided
// among the processes on its host that may use the same ones. All processes get
// the least of their answers.
var Cores = sync.OnceValue(func() int {
	cores := []float64{float64(ownCores())}
	Reduce(cores, comms.Min)
	return int(cores[0])
})

// ownCores returns this process's answer. It is collective.
var ownCores = sync.OnceValue(func() int {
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
	return max(1, runtime.GOMAXPROCS(0)/sharing)
})

// keepToOwnCores stops Go from waking threads for cores that other processes keep
// busy, which makes each switch between goroutines several times slower.
func keepToOwnCores() {
	if Count() == 1 {
		return
	}
	if cores := ownCores(); cores < runtime.GOMAXPROCS(0) && os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(cores)
	}
}
