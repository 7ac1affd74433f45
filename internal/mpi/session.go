package mpi

import (
	"fmt"
	"os"
	"runtime"
	"unsafe"
)

// Session is MPI between its start and its end.
type Session struct {
	Index, Count int // this process and the size of MPI_COMM_WORLD

	*library
	yield, sleep, self uintptr
	// bulk is a copy of MPI_COMM_WORLD for the collectives that carry data, so
	// that one which is never completed cannot be matched with [Queue.Sum].
	bulk       uintptr
	mainThread uintptr // a pthread_t
}

// Start loads and starts MPI. It returns nil, and loads nothing, unless a
// launcher has started several processes. A process may call it once, from a
// goroutine that is locked to its thread.
func Start() (*Session, error) {
	l, err := detect(os.Getenv)
	if err != nil || l.count == 1 {
		return nil, err
	}
	s := &Session{}
	keepSignals(func() { err = s.start(l) })
	if err != nil || s.Count == 1 {
		return nil, err
	}
	return s, nil
}

func (s *Session) start(l launch) (err error) {
	names := l.libraries(runtime.GOOS)
	if name := os.Getenv(libraryVariable); name != "" {
		names = []string{name}
	}
	if s.library, err = loadFirst(names); err != nil {
		return fmt.Errorf("a launcher started this process, but MPI cannot be loaded (%w): %s", err, matchAdvice)
	}
	s.yield, s.sleep, s.self = systemSymbol("sched_yield"), systemSymbol("usleep"), systemSymbol("pthread_self")
	s.mainThread = invoke(s.self, nil)
	number := uintptr(unsafe.Pointer(&s.number))
	if code := s.call(s.initThread, 0, 0, threadFunneled, number); code != 0 {
		return fmt.Errorf("%s failed to start, with code %d: %s", s.name, code, matchAdvice)
	}
	level := s.number
	s.call(s.rank, s.world, number)
	s.Index = int(s.number)
	s.call(s.size, s.world, number)
	s.Count = int(s.number)
	if err = l.confirm(s.name, s.Index, s.Count); err == nil && level < threadFunneled {
		err = fmt.Errorf("%s does not offer MPI_THREAD_FUNNELED", s.name)
	}
	if err != nil || s.Count == 1 {
		s.call(s.finalize)
		return err
	}
	s.call(s.duplicate, s.world, uintptr(unsafe.Pointer(&s.word)))
	s.bulk = s.word
	return nil
}

// OnMainThread reports whether the caller runs on the thread that started MPI.
func (s *Session) OnMainThread() bool { return invoke(s.self, nil) == s.mainThread }

// Finalize ends MPI. It is collective, and no request may be pending.
func (s *Session) Finalize() { s.call(s.finalize) }

// Abort ends every process of the job with the given exit status.
func (s *Session) Abort(status int) { s.call(s.abort, s.world, uintptr(status)) }

// Yield offers the core to another process.
func (s *Session) Yield() { invoke(s.yield, nil) }

var napMicroseconds = []uintptr{50}

// Nap sleeps for far less than the millisecond that time.Sleep may take.
func (s *Session) Nap() { invoke(s.sleep, napMicroseconds) }
