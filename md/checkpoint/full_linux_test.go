package checkpoint

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/weft-hpc/weft/comms/process"
)

// A limit on the size of files stands in for a full disk.
func TestFullDisk(t *testing.T) {
	f, path := claimed(t)
	must(t, f.Save(share(5, false)))
	large := share(40_000, false)
	var usual syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	for _, size := range []uint64{1 << 20, 40_000*72 + 50} {
		if process.Index() == 0 {
			must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: usual.Max}))
		}
		err := f.Save(large)
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
		if !errors.Is(err, syscall.EFBIG) || err.Error() != "cannot write the checkpoint "+path+": file too large" {
			t.Errorf("with room for %d bytes: %v", size, err)
		}
		if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 2 {
			t.Errorf("the folder holds %v, not just the checkpoint and its lock", entries)
		}
		wantLoaded(t, path, share(5, false))
	}
	must(t, f.Save(large))
	wantLoaded(t, path, large)
}
