package mpi

import (
	"fmt"
	"math"
	"slices"
	"unsafe"
)

// AnySource lets a receive match every process.
const AnySource = -1

// Queue is a set of pending requests among all processes, each with a note of
// the caller's. It holds each buffer until its request is complete, which also
// forces the buffer off the stack, the only memory that Go moves.
type Queue[Note any] struct {
	session *Session
	handles []byte // an array of MPI_Request
	pending []request[Note]
	indices []int32
	done    []Note
}

type request[Note any] struct {
	buffer unsafe.Pointer
	note   Note
}

// NewQueue returns an empty queue.
func NewQueue[Note any](s *Session) *Queue[Note] { return &Queue[Note]{session: s} }

// Len returns the number of pending requests.
func (q *Queue[Note]) Len() int { return len(q.pending) }

// Send starts to send data, of less than 2 GiB.
func (q *Queue[Note]) Send(data []byte, to, tag int, note Note) {
	q.transfer(q.session.isend, data, to, tag, note)
}

// Receive starts to receive a message of at most len(data) bytes.
func (q *Queue[Note]) Receive(data []byte, from, tag int, note Note) {
	if from == AnySource {
		from = q.session.anySource
	}
	q.transfer(q.session.irecv, data, from, tag, note)
}

func (q *Queue[Note]) transfer(function uintptr, data []byte, peer, tag int, note Note) {
	s, handle := q.session, q.add(unsafe.Pointer(unsafe.SliceData(data)), note)
	s.call(function, address(data), count(data), s.byteType, uintptr(peer), uintptr(tag), s.world, handle)
}

func count(data []byte) uintptr {
	if len(data) > math.MaxInt32 {
		panic(fmt.Sprintf("mpi: %d bytes do not fit one message", len(data)))
	}
	return uintptr(len(data))
}

// Broadcast starts to copy root's data, of less than 2 GiB, to every process.
func (q *Queue[Note]) Broadcast(data []byte, root int, note Note) {
	s, handle := q.session, q.add(unsafe.Pointer(unsafe.SliceData(data)), note)
	s.call(s.ibcast, address(data), count(data), s.byteType, uintptr(root), s.bulk, handle)
}

// AllToAll starts to send part p of out to process p, which receives it in the
// part of its in that has the sender's number and the same length.
func (q *Queue[Note]) AllToAll(in, out *Parts, note Note) {
	s, handle := q.session, q.add(nil, note)
	s.call(s.ialltoallw,
		bottom, address(out.counts), address(out.offsets), address(out.types),
		bottom, address(in.counts), address(in.offsets), address(in.types), s.bulk, handle)
}

// Sum starts to replace values by their sums over all processes.
func (q *Queue[Note]) Sum(values []float64, note Note) {
	s, handle := q.session, q.add(unsafe.Pointer(unsafe.SliceData(values)), note)
	s.call(s.iallreduce, s.inPlace, address(values), uintptr(len(values)), s.double, s.sum, s.world, handle)
}

// add returns the address for a new request's handle.
func (q *Queue[Note]) add(buffer unsafe.Pointer, note Note) uintptr {
	q.pending = append(q.pending, request[Note]{buffer, note})
	q.indices = append(q.indices, 0)
	q.handles = append(q.handles, make([]byte, q.session.handleBytes)...)
	return address(q.handle(len(q.pending) - 1))
}

func (q *Queue[Note]) handle(i int) []byte { return q.session.handle(q.handles, i) }

// Cancel withdraws the receives whose notes match. Poll still reports them.
func (q *Queue[Note]) Cancel(match func(Note) bool) {
	for i, r := range q.pending {
		if match(r.note) {
			q.session.call(q.session.cancel, address(q.handle(i)))
		}
	}
}

// Poll lets MPI make progress and returns the notes of the requests that have
// completed. They are valid until the next Poll.
func (q *Queue[Note]) Poll() []Note {
	clear(q.done)
	q.done = q.done[:0]
	if len(q.pending) == 0 {
		return nil
	}
	s := q.session
	s.call(s.testsome, uintptr(len(q.pending)), address(q.handles), uintptr(unsafe.Pointer(&s.number)), address(q.indices), s.noStatuses)
	complete := q.indices[:max(s.number, 0)]
	slices.Sort(complete)
	// From the back, so that the request that fills a gap is still pending.
	for _, i := range slices.Backward(complete) {
		last := len(q.pending) - 1
		q.done = append(q.done, q.pending[i].note)
		copy(q.handle(int(i)), q.handle(last))
		q.pending[i], q.pending[last] = q.pending[last], request[Note]{}
		q.pending, q.indices, q.handles = q.pending[:last], q.indices[:last], q.handles[:last*s.handleBytes]
	}
	return q.done
}
