package comms

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/weft-hpc/weft/internal/mpi"
	"github.com/weft-hpc/weft/simd"
)

// network carries the messages of all jobs between processes. Only its thread
// calls MPI. Other goroutines leave it messages and errands.
//
// Every message starts with an envelope, and one posted receive takes them all,
// in each sender's order. A short body shares the envelope's MPI message. A long
// one follows in pieces, straight into the buffer that Receive will return.
type network struct {
	session  *mpi.Session
	departed []atomic.Pointer[RemoteError] // the processes that are in Finish
	ruin     atomic.Pointer[RemoteError]   // why no Run can succeed any more
	thread   thread
	outbox   outbox
	running  atomic.Int32 // the goroutines that are in a task or wait for MPI

	founding sync.Mutex
	founders *World // one rank in each process, to agree on new jobs
	lastJob  uint64

	wanted      atomic.Int32 // how many goroutines wait for the mutex
	mutex       sync.Mutex
	queue       *mpi.Queue[transfer]
	errands     []func()  // calls that the next poll makes
	watchers    []*signal // to raise when something has completed
	jobs        map[uint64]*job
	slot        [envelopeWords + shortBytes/8]uint64
	listening   bool // whether a receive into slot is posted
	deaf, ended bool
	moving      int // sends, receives of bodies and collectives that are pending
	backlog     int // the value of moving at which a send polls
	balance     int // envelopes sent less envelopes received
	census      [1]float64
	counting    bool

	native native
}

type kind uint64

const (
	letter kind = iota
	runFailed
	outOfStep
	farewell
)

type envelope struct {
	kind                         kind
	job, run                     uint64
	process, from, to, tag, size int64
}

const (
	envelopeWords = int(unsafe.Sizeof(envelope{}) / 8)
	// shortBytes keeps a message under Open MPI's eager limit of 4 KiB.
	shortBytes = 3904

	envelopeTag, bodyTag = 0, 1
)

// pieceBytes keeps a count within MPI's 32 bits. Tests lower it.
var pieceBytes = 1 << 30

func envelopeOf(words []uint64) *envelope { return (*envelope)(unsafe.Pointer(&words[0])) }

// transfer says what to do when a request completes.
type transfer struct {
	role  role
	comm  *Comm    // whose buffer it is, if anyone's
	words []uint64 // the buffer
}

type role int

const (
	listening role = iota
	sending
	receiving
	counting
	collecting
)

func newNetwork(session *mpi.Session) *network {
	n := &network{
		session: session, queue: mpi.NewQueue[transfer](session), jobs: map[uint64]*job{},
		thread:   thread{bell: make(chan struct{}, 1), left: make(chan outcome, 1)},
		departed: make([]atomic.Pointer[RemoteError], session.Count),
	}
	n.native.start = n.startCollective
	n.founders = n.enter(0, session.Count, 1)
	return n
}

// order has the thread make MPI calls, after the sends that came before. The
// caller holds the mutex, and goes on to wait or rings.
func (n *network) order(errand func()) { n.errands = append(n.errands, errand) }

// halted reports whether MPI must make no more progress.
func (n *network) halted() bool { return n.ended || n.native.stranded }

// poll lets MPI make progress, and reports whether anything completed. The
// caller is MPI's thread, and holds the mutex.
func (n *network) poll() bool {
	n.flush()
	for _, errand := range n.errands {
		errand()
	}
	if n.errands = n.errands[:0]; n.halted() {
		return false
	}
	// Posting here, and not on arrival, lets a reply leave first.
	if !n.listening && !n.deaf {
		n.listening = true
		n.queue.Receive(simd.Bytes(n.slot[:]), mpi.AnySource, envelopeTag, transfer{role: listening})
	}
	done := n.queue.Poll()
	for _, t := range done {
		switch t.role {
		case listening:
			if n.listening = false; !n.deaf {
				n.open()
			}
		case counting:
			n.counting = false
		case collecting:
			n.moving--
			n.endCollective()
		case sending:
			if n.moving--; t.comm != nil {
				t.comm.recycle(t.words)
			}
		case receiving:
			if n.moving--; t.comm != nil {
				t.comm.landed(t.words)
			}
		}
	}
	if n.backlog = 2*n.moving + 16; len(done) > 0 {
		n.alert()
	}
	return len(done) > 0
}

// open acts on the envelope in the slot.
func (n *network) open() {
	n.balance--
	e, short := envelopeOf(n.slot[:]), simd.Bytes(n.slot[envelopeWords:])
	if e.kind != letter {
		n.hear(e, &RemoteError{int(e.from), string(short[:e.size])})
		return
	}
	// A message to a closed job or from a failed Run is received, and dropped.
	var c *Comm
	m := message{from: int(e.from), tag: Tag(e.tag), size: int(e.size)}
	if j := n.jobs[e.job]; j != nil && j.world != nil && e.run > j.failed {
		c = j.world.local(int(e.to))
		m.words = c.buffer(wordsFor(m.size))
	} else {
		m.words = make([]uint64, wordsFor(m.size))
	}
	if m.size <= shortBytes {
		copy(m.bytes(), short)
	} else {
		for at := 0; at < m.size; at += pieceBytes {
			m.pieces++
			n.moving++
			n.queue.Receive(m.bytes()[at:min(at+pieceBytes, m.size)], int(e.process), bodyTag, transfer{receiving, c, m.words})
		}
	}
	if c != nil {
		c.post(m)
	}
}
