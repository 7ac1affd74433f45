package arrayfile

import (
	"errors"
	"syscall"
	"testing"
)

// A limit on the size of files stands in for a full disk.
func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	path := saved(t, reals)
	old := contents(t, path)
	large := Array{Dims: []int{16, 16384}, Sites: "all"}
	var usual syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	for _, size := range []uint64{1 << 20, 2 << 20} {
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: usual.Max}))
		err := Save(path, large, ignore)
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
		if !errors.Is(err, syscall.EFBIG) {
			t.Errorf("with room for %d bytes: %v", size, err)
		}
		holdsOnly(t, path, old)
	}
	must(t, Save(path, large, ignore))
	must(t, Load(path, "", large, ignore))
}
