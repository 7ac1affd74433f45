package comms

import (
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"syscall"
	"time"
)

// heartbeat is how often a process looks whether its neighbour still exists.
const heartbeat = 250 * time.Millisecond

// watchNeighbour has the processes of each host watch one another, in a ring. A
// process that is killed sends no last word, and srun by default lets the others
// wait for it for ever. It is collective.
func (n *network) watchNeighbour() error {
	host, all := hostIdentity(), make([][]int64, n.session.Count)
	if err := n.founders.Run(func(c *Comm) error {
		AllGather(c, all, []int64{host, int64(os.Getpid())})
		return nil
	}); err != nil || host == 0 {
		return err
	}
	for step := 1; step < len(all); step++ {
		if index := (n.session.Index + step) % len(all); all[index][0] == host {
			if p, err := os.FindProcess(int(all[index][1])); err == nil && exists(p) {
				go n.watch(p, index)
			}
			break
		}
	}
	return nil
}

// hostIdentity is equal in processes that see each other's process ids, and 0
// where that cannot be told.
func hostIdentity() int64 {
	name, noName := os.Hostname()
	boot, noBoot := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, noNamespace := os.Readlink("/proc/self/ns/pid")
	if errors.Join(noName, noBoot, noNamespace) != nil {
		return 0
	}
	hash := fnv.New64a()
	fmt.Fprintln(hash, name, string(boot), namespace)
	return int64(hash.Sum64())
}

func exists(p *os.Process) bool { return !errors.Is(p.Signal(syscall.Signal(0)), os.ErrProcessDone) }

// watch fails every Run once a process has vanished, so that the program can
// report that and finish. If it does not, watch ends the job.
func (n *network) watch(p *os.Process, index int) {
	for exists(p) {
		time.Sleep(heartbeat)
	}
	cause := &RemoteError{index, "it was killed, or exited without finishing MPI"}
	n.lock()
	// After a proper end this does nothing, since the network is ruined already.
	n.wreck(cause)
	n.mutex.Unlock()

	time.Sleep(2 * grace)
	n.lock()
	defer n.mutex.Unlock()
	if !n.ended {
		fmt.Fprintln(os.Stderr, cause)
		n.abort()
	}
}
