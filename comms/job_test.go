package comms_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/internal/mpitest"
)

var huge = flag.Bool("huge", false, "send a message of over 2 GiB, which needs 8 GiB of memory")

func TestMain(m *testing.M) { mpitest.Main(m) }

func TestUnderMPI(t *testing.T) {
	mpitest.Run(t, "TestAllReduce", "TestOnlyElementwiseReductionsAreCut", "TestBroadcast", "TestAllGather",
		"TestAllToAll", "TestAllToAllInGroups", "TestAllToAllMessageCounts", "TestStream", "TestDealing", "TestOrder", "TestPieces",
		"TestJobsDoNotMix", "TestBarrierAndTraffic", "TestSteadyStateAllocatesNothing", "TestJobRecovers", "TestRunAhead",
		"TestLateFailure") // the last leaves the processes out of step
}

func TestDealing(t *testing.T) {
	index, count := processes()
	w := newJob(t, 3*count, 2)
	var ranks atomic.Int64
	run(t, w, func(c *comms.Comm) error {
		ranks.Add(1 << c.Rank())
		return nil
	})
	if first, end := w.Local(); first != 3*index || end != first+3 || ranks.Load() != 7<<first {
		t.Errorf("process %d has ranks %d to %d and ran %b", index, first, end, ranks.Load())
	}
	refused := [][2]int{{0, 1}, {count, index}}
	if count > 1 {
		refused = append(refused, [2]int{count + 1, 1}, [2]int{count * (index + 1), 1})
	}
	for _, job := range refused {
		if _, err := comms.NewJob(job[0], job[1]); err == nil {
			t.Errorf("%d ranks on %d threads are accepted", job[0], job[1])
		}
	}
}

// exchange sends messages of mixed sizes round the ring, under two tags.
func exchange(c *comms.Comm, salt int) error {
	lengths := []int{50000, 0, 976, 977, 1, 20000, 3}
	next, previous := (c.Rank()+1)%c.Size(), (c.Rank()+c.Size()-1)%c.Size()
	for _, n := range lengths {
		comms.Send(c, next, 1, pattern(salt+c.Rank(), n))
	}
	comms.Send(c, next, 1<<30, []byte{1, 2, 3})
	for {
		if got, ok := comms.TryReceive[byte](c, previous, 1<<30); ok && len(got) == 3 {
			break
		}
	}
	for _, n := range lengths {
		if !slices.Equal(comms.Receive[int32](c, previous, 1), pattern(salt+previous, n)) {
			return fmt.Errorf("the message of %d values is out of order or damaged", n)
		}
	}
	if _, ok := comms.TryReceive[byte](c, previous, 2); ok {
		return errors.New("a message came from nowhere")
	}
	return nil
}

func TestOrder(t *testing.T) { onAllSizes(t, func(c *comms.Comm) error { return exchange(c, 0) }) }

func TestPieces(t *testing.T) {
	defer comms.SetPieceBytes(10000)()
	run(t, newJob(t, 4, 1), func(c *comms.Comm) error { return exchange(c, 0) })
}

// Process 0 ends a Run while its long message has no receiver, and then moves it on
// by Progress alone. Files tell the processes what the other has done.
func TestRunAhead(t *testing.T) {
	index, count := processes()
	if count == 1 {
		t.Skip("needs a launcher")
	}
	w, folder := newJob(t, count, 1), make([][]byte, count)
	run(t, w, func(c *comms.Comm) error { comms.AllGather(c, folder, []byte(t.TempDir())); return nil })
	mark := func(name string) error { return os.WriteFile(filepath.Join(string(folder[0]), name), nil, 0o600) }
	until := func(name string, meanwhile func()) {
		for ; ; time.Sleep(100 * time.Microsecond) {
			if _, err := os.Stat(filepath.Join(string(folder[0]), name)); err == nil {
				return
			}
			meanwhile()
		}
	}
	data := pattern(1, 1<<20)
	comms.OnMPIThread(func() {
		if index == 1 {
			until("sent", func() {})
		}
		err := w.RunAhead(func(c *comms.Comm) error {
			if index == 0 {
				comms.Send(c, 1, 0, data)
			}
			return nil
		})
		if index == 0 {
			err = errors.Join(err, mark("sent"))
		}
		run(t, w, func(c *comms.Comm) error {
			defer c.Barrier()
			switch {
			case index == 0:
				until("received", c.Progress)
			case index == 1 && !slices.Equal(comms.Receive[int32](c, 0, 0), data):
				t.Error("the message is damaged")
			}
			if index == 1 {
				return mark("received")
			}
			return err
		})
	})
}

func TestHugeMessage(t *testing.T) {
	if !*huge {
		t.Skip("needs -huge")
	}
	const length = 1<<29 + 5
	run(t, newJob(t, 2, 1), func(c *comms.Comm) error {
		if c.Rank() == 0 {
			comms.Send(c, 1, 0, pattern(0, length))
			return nil
		}
		got := comms.Receive[int32](c, 0, 0)
		for i := range length {
			if got[i] != int32(i) {
				return fmt.Errorf("value %d is %d", i, got[i])
			}
		}
		return nil
	})
}

func TestJobsDoNotMix(t *testing.T) {
	var group sync.WaitGroup
	for salt, w := range []*comms.World{newJob(t, 4, 1), newJob(t, 4, 1), newJob(t, 8, 2)} {
		group.Go(func() {
			once := func() {
				if err := w.Run(func(c *comms.Comm) error { return exchange(c, 100*salt) }); err != nil {
					t.Error(err)
				}
			}
			for range 3 {
				once()
				comms.OnMPIThread(once) // a different job may get it in each process
			}
		})
	}
	group.Wait()
}

func TestBarrierAndTraffic(t *testing.T) {
	const delay = 40 * time.Millisecond
	run(t, newJob(t, 4, 4), func(c *comms.Comm) error {
		comms.Send(c, 3-c.Rank(), 0, []float64{1, 2})
		if got := c.Traffic(); got != (comms.Traffic{Messages: 1, Bytes: 16}) {
			return fmt.Errorf("after one message: %+v", got)
		}
		// The wall clock is common to the processes.
		entered := []int64{0}
		if c.Barrier(); c.Rank() == 2 {
			time.Sleep(delay)
			entered[0] = time.Now().UnixNano()
		}
		c.Barrier()
		left := time.Now().UnixNano()
		if comms.Broadcast(c, 2, entered); left < entered[0] || c.Rank() == 0 && c.Traffic().Waiting < delay {
			return fmt.Errorf("rank %d left %d ns after the last entered, with %+v", c.Rank(), left-entered[0], c.Traffic())
		}
		return nil
	})
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	info, _ := debug.ReadBuildInfo()
	racing := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	_, count := processes()
	for _, ranks := range []int{count, 2 * count} {
		w, values := newJob(t, ranks, 1), make([]float64, ranks*2000)
		parts := make([][][]int32, ranks)
		for i := range ranks * ranks {
			parts[i%ranks] = append(parts[i%ranks], pattern(i, 100))
		}
		task := func(c *comms.Comm) error {
			mine := values[c.Rank()*2000:][:2000]
			comms.Send(c, (c.Rank()+1)%ranks, 0, mine)
			comms.Receive[float64](c, (c.Rank()+ranks-1)%ranks, 0)
			c.AllReduce(mine[:3], comms.Sum)
			c.Force(comms.Strategies{Broadcast: comms.BroadcastMPI, AllToAll: comms.AllToAllMPI})
			comms.Broadcast(c, 0, mine)
			comms.AllToAll(c, parts[c.Rank()], parts[c.Rank()])
			return nil
		}
		// The race detector makes purego's sync.Pool drop items.
		if n := testing.AllocsPerRun(100, func() { run(t, w, task) }); n != 0 && !racing {
			t.Errorf("%d ranks: %v allocations a run", ranks, n)
		}
	}
}

func TestJobRecovers(t *testing.T) {
	recovers(t, newJob(t, 8, 1))
	recovers(t, newJob(t, 8, 2))
}

func recovers(t *testing.T, w *comms.World) {
	broken := errors.New("broken")
	first, end := w.Local()
	outcome := func(fail func() error) (err error) {
		defer func() {
			if p, ok := recover().(*comms.PanicError); ok {
				err = p
			}
		}()
		return w.Run(func(c *comms.Comm) error {
			comms.Send(c, (c.Rank()+1)%8, 1, make([]byte, 100000))
			if c.Rank() == 5 {
				return fail()
			}
			comms.NewStream(c, 1, func(int, []byte) {}).Close()
			return nil
		})
	}
	var nowhere *error
	for text, fail := range []func() error{func() error { return broken }, func() error { return *nowhere }} {
		err := outcome(fail)
		_, remote := errors.AsType[*comms.RemoteError](err)
		if err == nil || !strings.Contains(err.Error(), []string{"broken", "nil pointer"}[text]) || remote == (first <= 5 && 5 < end) {
			t.Fatalf("ranks %d to %d got %v", first, end, err)
		}
		run(t, w, func(c *comms.Comm) error { return exchange(c, 0) })
	}

	_, count := processes()
	if err := newJob(t, count, 1).Run(func(c *comms.Comm) error {
		c.Barrier()
		return broken
	}); !errors.Is(err, broken) {
		t.Errorf("a shared error came back as %v", err)
	}
}

func TestLateFailure(t *testing.T) {
	index, count := processes()
	if count == 1 {
		t.Skip("needs a launcher")
	}
	w, other := newJob(t, count, 1), newJob(t, count, 1)
	err := w.Run(func(c *comms.Comm) error {
		if index == 1 {
			// The others have left this Run by the time they send in the other job.
			return errors.Join(errors.New("too late"), other.Run(func(c *comms.Comm) error {
				for from := range count {
					if from != 1 {
						comms.Receive[byte](c, from, 0)
					}
				}
				return nil
			}))
		}
		return nil
	})
	if index != 1 {
		err = other.Run(func(c *comms.Comm) error {
			comms.Send[byte](c, 1, 0, nil)
			comms.Receive[byte](c, 1, 0)
			return nil
		})
	}
	for _, err := range []error{err, w.Run(func(c *comms.Comm) error { c.Barrier(); return nil })} {
		if err == nil || !strings.Contains(err.Error(), "too late") {
			t.Errorf("process %d got %v", index, err)
		}
	}
}

const faultVariable = "WEFT_TEST_FAULT"

// TestFault is the job that TestFaultsEndTheJob launches.
func TestFault(t *testing.T) {
	fault := os.Getenv(faultVariable)
	if fault == "" {
		t.Skip("needs a launcher")
	}
	w := newJob(t, 2, 1)
	switch index, _ := processes(); {
	case index == 0 && (fault == "busy" || fault == "guest"):
		time.Sleep(time.Minute)
	case fault == "guest":
		arrived := make(chan struct{})
		go comms.OnMPIThread(func() { close(arrived); time.Sleep(time.Minute) })
		<-arrived
		t.Fatal("the disk is full")
	case fault == "stranded":
		strand(t, w)
	case index == 0:
		run(t, w, func(c *comms.Comm) error { c.Barrier(); return nil })
	case fault == "killed":
		self, _ := os.FindProcess(os.Getpid())
		t.Fatal(self.Kill())
	case fault != "early":
		t.Fatal("the disk is full")
	}
}

func TestFaultsEndTheJob(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		t.Parallel()
		for variable, want := range map[string]string{
			faultVariable + "=busy":     "the disk is full",
			faultVariable + "=guest":    "the disk is full",
			faultVariable + "=waiting":  "process 1: it failed",
			faultVariable + "=early":    "process 1: it finished",
			faultVariable + "=stranded": "process 1: out of step",
			faultVariable + "=killed":   "Killed",
			"WEFT_MPI=libabsent.so":     "MPI cannot be loaded",
			"WEFT_MPI=libc.so.6":        "lacks MPI_Init_thread",
		} {
			l.Env, l.Timeout = []string{variable}, 30*time.Second
			output, err := l.Test(t, 2, "TestFault")
			if err == nil || errors.Is(err, mpitest.ErrTimeout) || !strings.Contains(output, want) {
				t.Errorf("%s: %v, and no %q in:\n%s", variable, err, want, output)
			}
		}
	})
}

// A shell that outlives the process hides its death from the launcher, which then
// does as little as srun.
func TestAVanishedProcessEndsTheJob(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("processes watch each other only on Linux")
	}
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		t.Parallel()
		self, err := os.Executable()
		if err != nil {
			t.Fatal(err)
		}
		l.Env, l.Timeout = []string{faultVariable + "=killed"}, 30*time.Second
		output, err := l.Command(t, 2, "sh", "-c", `"$0" -test.run='^TestFault$'; [ $? = 137 ] && exec sleep 60`, self)
		if err == nil || errors.Is(err, mpitest.ErrTimeout) || !strings.Contains(output, "process 1: it was killed") {
			t.Errorf("%v:\n%s", err, output)
		}
	})
}

func TestTheOtherFamilysLibraryIsRefused(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		l.Env = []string{
			"WEFT_MPI=" + map[string]string{"openmpi": "libmpich.so.12", "mpich": "libmpi.so.40"}[l.Name],
			"UCX_TLS=self,sm", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self", "OMPI_MCA_ess_singleton_isolated=1",
		}
		// Where the other family is not installed, the advice is the same.
		if output, err := l.Test(t, 2, "TestDealing"); err == nil || !strings.Contains(output, "set WEFT_MPI") {
			t.Errorf("%v:\n%s", err, output)
		}
	})
}
