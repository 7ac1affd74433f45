package comms

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"github.com/weft-hpc/weft/internal/mpi"
)

// thread is the OS thread that makes every MPI call. On its own it sleeps, except
// while another goroutine has something to send or waits for MPI. Each such wait
// costs two switches of thread, which is several times the latency of a message.
// So it can be lent to a guest, which makes its own calls, and those of all others
// whenever it sends or waits.
type thread struct {
	bell chan struct{}

	lent    atomic.Bool // from the guest's claim until it has its outcome
	invited atomic.Bool // from when guest is set until it starts
	guest   func()
	left    chan outcome

	coroutines []*coroutine // those that have no rank
}

// outcome is how a guest ended.
type outcome struct {
	returned bool
	panicked any // nil after runtime.Goexit
}

// startNetwork starts MPI on a thread that is then kept for it. It returns nil,
// and keeps no thread, for a process that is alone.
func startNetwork() (n *network, err error) {
	started := make(chan struct{})
	go func() {
		runtime.LockOSThread()
		var session *mpi.Session
		if session, err = mpi.Start(); session == nil {
			runtime.UnlockOSThread()
			close(started)
			return
		}
		n = newNetwork(session)
		close(started)
		n.serve()
	}()
	<-started
	return n, err
}

// ring has the thread poll once more, at least.
func (t *thread) ring() {
	select {
	case t.bell <- struct{}{}:
	default:
	}
}

func (n *network) serve() {
	for t := &n.thread; ; {
		active := n.drive(func() bool { return awaited.Load() == 0 || t.invited.Load() })
		if t.invited.Swap(false) {
			n.host()
		} else if !active {
			<-t.bell
		}
	}
}

func (n *network) host() {
	t, returned := &n.thread, false
	defer func() {
		r := recover()
		if fault, ok := r.(runtime.Error); ok {
			r = guestFault{fault, debug.Stack()}
		}
		if t.left <- (outcome{returned, r}); !returned && r == nil {
			n.serve() // Goexit would end the thread if this returned
		}
	}()
	t.guest()
	returned = true
}

// guestFault takes the place of a mistake along to the goroutine that repeats the panic.
type guestFault struct {
	cause runtime.Error
	stack []byte
}

func (f guestFault) Error() string { return fmt.Sprintf("%v\n%s", f.cause, f.stack) }
func (f guestFault) Unwrap() error { return f.cause }
func (guestFault) RuntimeError()   {}

// onThread reports whether the caller is the thread's guest, and so may call MPI.
func (n *network) onThread() bool { return n.thread.lent.Load() && n.session.OnMainThread() }

// OnMPIThread calls f, on the thread that makes this process's MPI calls. Sending
// and waiting there need no switch of thread, which saves some microseconds each
// time. If there is no MPI, or another goroutine has the thread, f runs in place.
// It starts MPI as [Processes] does, and allocates nothing.
//
// While f has the thread, other goroutines' messages move only when f, or the
// first rank of a job that it runs, sends or waits for a message. So neither may
// block by other means, such as a channel, on a goroutine that needs MPI. And f is
// another goroutine, locked to its thread: it must not resume an [iter.Pull] from
// outside, or run a job under a [runtime.LockOSThread] of its own. Its panic is
// repeated in the caller.
func OnMPIThread(f func()) {
	n, _ := connect()
	if n == nil || !n.thread.lent.CompareAndSwap(false, true) {
		f()
		return
	}
	t := &n.thread
	t.guest = f
	t.invited.Store(true)
	t.ring()
	end := <-t.left
	t.guest = nil
	t.lent.Store(false)
	switch {
	case end.panicked != nil:
		panic(end.panicked)
	case !end.returned:
		runtime.Goexit()
	}
}
