package simd

import (
	"fmt"
	"math"
	"os"

	"golang.org/x/sys/unix"
)

// heapReserve is address space kept for the Go heap, which grows by 64 MB at a
// time and ends the process with a stack trace when it cannot.
const heapReserve = 128 << 20

// addressRoom returns how many more bytes RLIMIT_AS lets the process map. The
// runtime reserves over a gigabyte as it starts, so the bare limit would mislead.
func addressRoom() float64 {
	var space unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &space) != nil || space.Cur == unix.RLIM_INFINITY {
		return math.Inf(1)
	}
	// Without /proc the pages in use count as zero.
	var pages float64
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &pages)
	return max(0, float64(space.Cur)-pages*float64(os.Getpagesize())-heapReserve)
}
