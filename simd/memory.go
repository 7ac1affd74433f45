package simd

import (
	"fmt"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"
)

// limit is a bound on the memory of the process.
type limit struct {
	bytes float64
	// source leads up to the size in a message.
	source string
}

// residentLimits returns those bounds on touched memory that are known.
var residentLimits = sync.OnceValue(func() (limits []limit) {
	if total := memory.TotalMemory(); total > 0 {
		limits = append(limits, limit{float64(total), "this machine has"})
	}
	if allowed, err := memlimit.FromCgroup(); err == nil {
		limits = append(limits, limit{float64(allowed), "its container or batch allocation (cgroup) allows"})
	}
	return limits
})

// CheckMemory returns an error if so many more bytes cannot fit beside the
// arrays that exist. The bound is the least of the machine's memory and, on
// Linux, the cgroup's limit and the limit on address space.
func CheckMemory(bytes float64) error {
	held := float64(mapped.Load())
	least := limit{held + addressRoom(), "the limit on address space (ulimit -v) leaves"}
	for _, l := range residentLimits() {
		if l.bytes < least.bytes {
			least = l
		}
	}
	if need := held + bytes; need > least.bytes {
		return fmt.Errorf("the job needs at least %.2f GB of memory and %s %.2f GB: make it smaller or give it more", need/1e9, least.source, least.bytes/1e9)
	}
	return nil
}
