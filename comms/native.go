package comms

import (
	"sync/atomic"
	"time"

	"github.com/weft-hpc/weft/internal/mpi"
)

// native is a process's use of MPI's own collectives. They work in the caller's
// memory, which saves a copy at each end, but they cannot be withdrawn. So the
// ranks first agree, by messages that can be, that all have arrived. After that
// none runs its caller's code before it has done its share, and so none can fail
// in a way that leaves the others waiting.
type native struct {
	// claimed is held from before that agreement to the end. It makes jobs that
	// run at once start their collectives in the same order in every process.
	claimed atomic.Bool

	// These change under the network's mutex.
	next    collective
	start   func() // startCollective, bound once
	in, out mpi.Parts
	pending bool
	// stranded means that a collective was left half done, because the processes
	// fell out of step. MPI is then polled no more: the buffers may have been freed.
	stranded bool
}

// collective is an all-to-all of held parts, or else a broadcast.
type collective struct {
	held *heldBack
	data []byte
	root int
}

// prefersMPI reports whether so many bytes should go by MPI's own collective.
func (c *Comm) prefersMPI(forced, auto bool, bytes, least int) bool {
	w := c.world
	return w.job != nil && len(w.comms) == 1 && bytes <= pieceBytes && (forced || auto && bytes >= least)
}

// throughMPI runs a collective, unless another job is using
// MPI's collectives in some process. All ranks get the same answer.
func (c *Comm) throughMPI(what collective) bool {
	n := c.world.job.network
	c.refusal[0] = 1
	if n.native.claimed.CompareAndSwap(false, true) {
		defer n.native.claimed.Store(false)
		c.refusal[0] = 0
	}
	if c.AllReduce(c.refusal[:], Max); c.refusal[0] != 0 {
		return false
	}
	begin := time.Since(epoch)
	n.collect(what, c.world.job.news)
	c.traffic.Waiting += time.Since(epoch) - begin
	c.abandonIf(nil)
	return true
}

// collect returns when the collective is complete, or the network is ruined.
func (n *network) collect(what collective, news *signal) {
	n.lock()
	defer n.mutex.Unlock()
	if n.ruined() != nil {
		return
	}
	n.moving++
	n.native.next, n.native.pending = what, true
	n.order(n.native.start)
	complete := func() bool { return !n.native.pending }
	n.pollUntil(news, func() bool { return complete() || n.ruined() != nil }, forever)
	n.native.stranded = !n.pollUntil(news, complete, parting)
}

func (n *network) startCollective() {
	switch what, done := n.native.next, (transfer{role: collecting}); {
	case n.halted():
	case what.held == nil:
		n.queue.Broadcast(what.data, what.root, done)
	default:
		n.session.Describe(&n.native.in, what.held.in)
		n.session.Describe(&n.native.out, what.held.out)
		n.queue.AllToAll(&n.native.in, &n.native.out, done)
	}
}

func (n *network) endCollective() {
	n.native.next, n.native.pending = collective{}, false
	n.session.Release(&n.native.in)
	n.session.Release(&n.native.out)
}
