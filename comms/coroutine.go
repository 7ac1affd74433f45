package comms

import (
	"iter"
	"slices"
)

// coroutine runs ranks on MPI's thread, one task after another. Ranks that would
// take turns on one core anyway then need no switch of thread to reach MPI, or to
// follow each other. Go ties a coroutine to the locked thread that made it, so it
// is kept for the next task and never ended.
type coroutine struct {
	comm    *Comm
	seen    uint64 // it waits while this is the count of its rank's mail
	resume  func() (struct{}, bool)
	suspend func(struct{}) bool
}

func (t *thread) spareCoroutine() *coroutine {
	if last := len(t.coroutines) - 1; last >= 0 {
		k := t.coroutines[last]
		t.coroutines = t.coroutines[:last]
		return k
	}
	k := &coroutine{}
	k.resume, _ = iter.Pull(func(yield func(struct{}) bool) {
		for k.suspend = yield; ; yield(struct{}{}) {
			k.comm.perform()
			k.comm.coroutine, k.comm = nil, nil
			t.coroutines = append(t.coroutines, k)
		}
	})
	return k
}

// wait lets the other ranks run, at least until the mail's count is no longer seen.
func (k *coroutine) wait(seen uint64) {
	k.seen = seen
	k.suspend(struct{}{})
}

func (c *Comm) resumable() bool { return c.coroutine != nil && c.coroutine.seen != c.mail.count.Load() }

// interleave runs the task on all ranks, as coroutines. The caller is MPI's thread.
func (w *World) interleave() {
	n, left := w.job.network, len(w.comms)
	for _, c := range w.comms {
		c.coroutine = n.thread.spareCoroutine()
		c.coroutine.comm, c.coroutine.seen = c, c.mail.count.Load()-1
	}
	for {
		for _, c := range w.comms {
			if c.resumable() {
				if c.coroutine.resume(); c.coroutine == nil {
					left--
				}
			}
		}
		if left == 0 {
			return
		}
		n.driveFor(left, func() bool { return slices.ContainsFunc(w.comms, (*Comm).resumable) })
	}
}
