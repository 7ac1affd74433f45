package comms

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

// RemoteError is the error or panic of another process.
type RemoteError struct {
	Process int
	Message string
}

func (e *RemoteError) Error() string { return fmt.Sprintf("process %d: %s", e.Process, e.Message) }

func asRemote(err error) *RemoteError {
	remote, _ := errors.AsType[*RemoteError](err)
	return remote
}

// job keeps a world's Runs in step with those of the other processes. Runs are
// numbered from 1. A process whose Run fails, for any reason, tells all the
// others its number, and starts no further Run until they have told it the same.
type job struct {
	network *network
	id      uint64
	// failures holds the last failed Run of each process.
	failures []atomic.Pointer[failure]
	news     *signal // for waits that are not for a message

	// These change under the network's mutex.
	world    *World // nil once closed
	run      uint64
	running  bool
	rung     time.Duration // when begin last asked for a poll
	failed   uint64        // the last Run that failed here
	reported uint64        // the last Run that failed anywhere else
}

type failure struct {
	run   uint64
	cause *RemoteError
}

const (
	// parting bounds the wait for a failed Run's messages to leave, since a
	// process that is busy must not keep the error from being reported.
	parting = time.Second
	// lookout is how often Runs wake MPI's thread only to hear of failures.
	lookout = 10 * time.Millisecond
)

// enter starts this process's part of a job.
func (n *network) enter(id uint64, ranks, threads int) *World {
	each := ranks / n.session.Count
	w := newWorld(n.session.Index*each, each, ranks, threads)
	w.job = &job{network: n, id: id, world: w, news: newSignal(), failures: make([]atomic.Pointer[failure], n.session.Count)}
	n.lock()
	defer n.mutex.Unlock()
	n.jobs[id] = w.job
	return w
}

func (j *job) close() {
	j.network.lock()
	defer j.network.mutex.Unlock()
	// A job that has just failed stays on record, to recognise late reports of that.
	if j.world = nil; !j.recovering() {
		delete(j.network.jobs, j.id)
	}
}

func (j *job) recovering() bool { return j.failed != 0 && j.failed == j.run }

func (j *job) begin() error {
	n := j.network
	n.lock()
	defer n.mutex.Unlock()
	// With the polls in end, this lets even a Run without messages hear of a failure.
	if n.onThread() {
		n.poll()
	} else if now := time.Since(epoch); now-j.rung > lookout {
		j.rung = now
		n.thread.ring()
	}
	if j.recovering() {
		n.pollUntil(j.news, j.recovered, forever)
	}
	if err := n.ruined(); err != nil {
		return err
	}
	j.run++
	j.running = true
	return nil
}

// recovered reports whether all processes have failed the last Run, or never will.
func (j *job) recovered() bool {
	n, all := j.network, true
	for p := range j.failures {
		if f := j.failures[p].Load(); p != n.session.Index && (f == nil || f.run < j.failed) {
			if all = false; n.departed[p].Load() != nil {
				n.wreck(n.departed[p].Load())
			}
		}
	}
	return all || n.ruined() != nil
}

// end takes the outcome of the local ranks and returns that of the Run.
func (j *job) end(err error, settle bool) error {
	n := j.network
	n.lock()
	defer n.mutex.Unlock()
	if err == nil && settle {
		// Nothing drives MPI between Runs, so no transfer may be left half done.
		for more := n.onThread(); more; {
			more = n.poll()
		}
		n.pollUntil(j.news, func() bool { return n.settled() || j.verdict() != nil }, forever)
	}
	if err == nil {
		err = j.verdict()
	}
	if j.running = false; err == nil {
		return nil
	}
	j.failed = j.run
	j.world.reset()
	cause := asRemote(err)
	if cause == nil {
		cause = &RemoteError{n.session.Index, err.Error()}
	}
	n.announce(envelope{kind: runFailed, job: j.id, run: j.run}, cause)
	n.pollUntil(j.news, n.settled, parting)
	return err
}

// verdict returns the failure of any other process in the current Run.
func (j *job) verdict() error {
	if j.reported >= j.run {
		for p := range j.failures {
			if f := j.failures[p].Load(); f != nil && f.run == j.run {
				return f.cause
			}
		}
	}
	return j.network.ruined()
}

// silence returns the reason why a process will send no more in this Run.
// Ranks that wait for others go on, so an error that all are about to find
// reaches each caller with its type.
func (j *job) silence(process int) error {
	if f := j.failures[process].Load(); f != nil && f.run == j.run {
		return f.cause
	}
	if cause := j.network.departed[process].Load(); cause != nil {
		return cause
	}
	return nil
}

// hear acts on the report that another process has failed, or left.
func (n *network) hear(e *envelope, cause *RemoteError) {
	switch j := n.jobs[e.job]; {
	case e.kind == farewell:
		n.departed[e.process].Store(cause)
	case e.kind == outOfStep:
		n.ruin.CompareAndSwap(nil, cause)
	case j == nil || e.run != j.failed && (e.run < j.run || e.run == j.run && !j.running):
		// That Run has already succeeded here.
		n.wreck(cause)
	default:
		j.failures[e.process].Store(&failure{e.run, cause})
		j.reported = max(j.reported, e.run)
	}
	n.wake()
}

// wreck ends all jobs of all processes, because they are out of step.
func (n *network) wreck(cause *RemoteError) {
	if n.ruin.CompareAndSwap(nil, cause) {
		n.announce(envelope{kind: outOfStep}, cause)
		n.wake()
	}
}

func (n *network) ruined() error {
	if cause := n.ruin.Load(); cause != nil {
		return cause
	}
	return nil
}

func (n *network) wake() {
	n.alert()
	for _, j := range n.jobs {
		if j.world != nil {
			j.world.wake()
		}
	}
}
