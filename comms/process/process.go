// Package process is what the processes of an MPI job do together, between the
// runs of their ranks. A program that no launcher started is a job of one
// process, for which all of this costs nothing.
//
//	func main() { process.Main(run) }
//
// Apart from Index, Count and Share, each function is collective: all processes
// must call it, in the same order. If the job has failed, it panics with a
// [LostError].
package process

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/internal/funnel"
	"github.com/weft-hpc/weft/simd"
)

// LostError is the panic of a collective call after another process has failed.
type LostError struct{ error }

// Lost returns the panic for an error of a run of ranks.
func Lost(err error) LostError { return LostError{err} }

type job struct {
	index, count int
	run          func(func(*comms.Comm) error) error // on one rank in each process; nil alone
	err          error
}

var current = sync.OnceValue(func() (j job) {
	if j.index, j.count, j.err = comms.Processes(); j.err != nil {
		return job{count: 1, err: j.err}
	}
	if j.count > 1 {
		var world *comms.World
		world, j.err = comms.NewJob(j.count, 1)
		j.run = funnel.Bind(world.Run)
	}
	return j
})

// Start joins the job, if that has not happened yet. It fails if a launcher
// started this process and MPI cannot be loaded.
func Start() error { return current().err }

// Main runs a program that may be started by an MPI launcher, and returns when
// all processes have finished. Only process 0 keeps its standard output. If MPI
// cannot be loaded, or another process fails, Main prints why and exits. A panic
// ends the whole job, which not every launcher would see to. Where processes share
// cores, Main lowers GOMAXPROCS to this one's part, unless the environment sets it.
func Main(run func()) {
	err := Start()
	if err == nil && Index() != 0 {
		os.Stdout, err = os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case LostError:
			err = r
		default:
			if Count() == 1 {
				panic(r)
			}
			fmt.Fprintf(os.Stderr, "panic: %v\n\n%s", r, debug.Stack())
			comms.Finish(true)
			os.Exit(2)
		}
		if err != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", filepath.Base(os.Args[0]), err)
		}
		if comms.Finish(err != nil); err != nil {
			os.Exit(1)
		}
	}()
	if err == nil {
		keepToOwnCores()
		run()
	}
}

// Index returns this process's number. Process 0 prints and writes files.
func Index() int { return current().index }

// Count returns the number of processes.
func Count() int { return current().count }

// Share returns this process's part of n things.
func Share(n int) (first, end int) { return n * Index() / Count(), n * (Index() + 1) / Count() }

func mustRun(task func(*comms.Comm) error) {
	if err := current().run(task); err != nil {
		panic(LostError{err})
	}
}

func together(task func(*comms.Comm)) { mustRun(func(c *comms.Comm) error { task(c); return nil }) }

// reduction holds the arguments of Reduce, so that it makes no closure.
var reduction struct {
	values  []float64
	combine comms.Combiner
}

// Reduce replaces values by their combination over all processes. It allocates
// nothing.
func Reduce(values []float64, combine comms.Combiner) {
	if Count() == 1 {
		return
	}
	reduction.values, reduction.combine = values, combine
	mustRun(func(c *comms.Comm) error {
		c.AllReduce(reduction.values, reduction.combine)
		return nil
	})
	reduction.values = nil
}

// flag is the message of Any.
var flag [1]float64

// Any reports whether a condition holds in some process.
func Any(holds bool) bool {
	if Count() == 1 {
		return holds
	}
	if flag[0] = 0; holds {
		flag[0] = 1
	}
	Reduce(flag[:], comms.Max)
	return flag[0] == 1
}

// Agree makes an error of any process an error of all. A process keeps its own;
// the others get the text of the first.
func Agree(err error) error {
	if !Any(err != nil) || Count() == 1 {
		return err
	}
	var text []byte
	if err != nil {
		text = []byte(err.Error())
	}
	for _, other := range Gather(text) {
		if err == nil && len(other) > 0 {
			err = errors.New(string(other))
		}
	}
	return err
}

// Gather returns each process's values, by its number.
func Gather[T simd.Element](own []T) (all [][]T) {
	if Count() == 1 {
		return [][]T{own}
	}
	together(func(c *comms.Comm) {
		all = make([][]T, Count())
		comms.AllGather(c, all, own)
	})
	return all
}

// Exchange sends parts[i] to process i, and returns what each sent here.
func Exchange[T simd.Element](parts [][]T) (received [][]T) {
	if Count() == 1 {
		return parts
	}
	together(func(c *comms.Comm) {
		received = make([][]T, Count())
		comms.AllToAll(c, received, parts)
	})
	return received
}

// Broadcast overwrites values with those of process 0, which has as many.
func Broadcast[T simd.Element](values []T) {
	if Count() > 1 {
		together(func(c *comms.Comm) { comms.Broadcast(c, 0, values) })
	}
}

// Merge makes each process's values the bitwise or of all. So where each value is
// set by one process and zero in the others, all get all.
func Merge[T simd.Element](values []T) {
	if Count() == 1 {
		return
	}
	bytes := simd.Bytes(values)
	words := make([]float64, min(len(bytes), 1<<23)/8+1)
	for len(bytes) > 0 {
		n := copy(simd.Bytes(words), bytes)
		Reduce(words, func(into, from []float64) {
			to := simd.View[uint64](into)
			for i, bits := range simd.View[uint64](from) {
				to[i] |= bits
			}
		})
		bytes = bytes[copy(bytes[:n], simd.Bytes(words)):]
	}
}

// Lead has process 0 run lead, for example to write a file piece by piece. Each
// time that calls announce, the other processes call follow with the same range,
// so that all can go on to a collective call. Lead returns lead's error in all.
func Lead(lead func(announce func(first, end int)) error, follow func(first, end int)) error {
	if Index() == 0 {
		err := lead(func(first, end int) { Broadcast([]int64{int64(first), int64(end)}) })
		Broadcast([]int64{-1, -1})
		return Agree(err)
	}
	for order := make([]int64, 2); ; follow(int(order[0]), int(order[1])) {
		if Broadcast(order); order[0] < 0 {
			return Agree(nil)
		}
	}
}

// Collect copies a range of a long array to process 0, into piece. Each process
// holds the elements of that array from number first on, as own.
func Collect[T simd.Element](piece []T, from, to int, own []T, first int) {
	parts := make([][]T, Count())
	parts[0] = own[min(max(from-first, 0), len(own)):min(max(to-first, 0), len(own))]
	for _, part := range Exchange(parts) {
		piece = piece[copy(piece, part):]
	}
}
