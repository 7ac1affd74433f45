// Package resident measures the memory that this process occupies.
package resident

import (
	"bytes"
	"fmt"
	"os"
)

// Bytes returns the resident memory now and at its highest. Both are 0 on a system
// without Linux's /proc.
func Bytes() (now, peak int64) {
	status, _ := os.ReadFile("/proc/self/status")
	field := func(name string) (kibibytes int64) {
		_, rest, _ := bytes.Cut(status, []byte(name))
		_, _ = fmt.Sscan(string(rest), &kibibytes)
		return kibibytes << 10
	}
	return field("VmRSS:"), field("VmHWM:")
}
