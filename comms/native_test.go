package comms_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/internal/mpitest"
)

func TestMPICollectivesUnderMPI(t *testing.T) {
	mpitest.Run(t, "TestLargeParts", "TestLargePartsOfJobsAtOnce", "TestJobRecoversAroundMPICollectives", "TestUnequalBroadcastIsNoticed")
}

// large is a length of pattern for which MPI's collectives are chosen.
const large = comms.MPIBytes / 4

// rankEach returns a job that can use MPI's collectives, if there is a launcher.
func rankEach(t *testing.T) *comms.World {
	_, count := processes()
	return newJob(t, max(2, count), 1)
}

// mixedParts runs collectives in which none, one or all of the ranks have large
// parts, beside small and empty ones.
func mixedParts(c *comms.Comm, salt int) error {
	size := c.Size()
	for holder := -1; holder <= size; holder++ {
		part := func(from, to int) []int32 {
			length := (from + to + holder + 1) % 3
			if (from == holder || holder == size) && (to == from || to == (from+1)%size) {
				length += large
			}
			return pattern(salt+from*size+to, length)
		}
		out, apart, gathered := make([][]int32, size), make([][]int32, size), make([][]int32, size)
		for to := range out {
			out[to] = part(c.Rank(), to)
		}
		comms.AllToAll(c, apart, out)
		// The data lie where another rank's part will land.
		gathered[(c.Rank()+1)%size] = part(c.Rank(), c.Rank())
		comms.AllGather(c, gathered, gathered[(c.Rank()+1)%size])
		comms.AllToAll(c, out, out)
		for from := range size {
			if want := part(from, c.Rank()); !slices.Equal(apart[from], want) || !slices.Equal(out[from], want) {
				return fmt.Errorf("holder %d: the part from %d to %d is wrong", holder, from, c.Rank())
			}
			if !slices.Equal(gathered[from], part(from, from)) {
				return fmt.Errorf("holder %d: rank %d gathered a wrong part from %d", holder, c.Rank(), from)
			}
		}
		root, data := (holder+1)%size, pattern(salt+c.Rank(), large)
		if comms.Broadcast(c, root, data); !slices.Equal(data, pattern(salt+root, large)) {
			return fmt.Errorf("the broadcast from %d is wrong", root)
		}
	}
	return nil
}

func TestLargeParts(t *testing.T) {
	w, task := rankEach(t), func(c *comms.Comm) error { return mixedParts(c, 0) }
	run(t, w, task)
	// A part that one MPI message cannot hold goes Weft's way, beside those that do not.
	defer comms.SetPieceBytes(4*large + 4)()
	run(t, w, task)
}

func TestLargePartsOfJobsAtOnce(t *testing.T) {
	var group sync.WaitGroup
	for salt, w := range []*comms.World{rankEach(t), rankEach(t), rankEach(t)} {
		group.Go(func() {
			if err := w.Run(func(c *comms.Comm) error { return mixedParts(c, 100*salt) }); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

func TestJobRecoversAroundMPICollectives(t *testing.T) {
	w := rankEach(t)
	for _, collective := range []func(*comms.Comm, []int32){
		func(c *comms.Comm, data []int32) { comms.Broadcast(c, 0, data) },
		func(c *comms.Comm, data []int32) { comms.AllGather(c, make([][]int32, c.Size()), data) },
		func(c *comms.Comm, data []int32) {
			comms.AllToAll(c, make([][]int32, c.Size()), slices.Repeat([][]int32{data}, c.Size()))
		},
	} {
		for failing := range 2 * w.Size() {
			err := w.Run(func(c *comms.Comm) error {
				for call := range 2 {
					if c.Rank() == failing/2 && call == failing%2 {
						return errors.New("broken")
					}
					collective(c, make([]int32, large))
				}
				c.Barrier()
				return nil
			})
			if err == nil || !strings.Contains(err.Error(), "broken") {
				t.Fatalf("rank %d failed, and the result is %v", failing/2, err)
			}
		}
		run(t, w, func(c *comms.Comm) error { return mixedParts(c, 0) })
	}
}

func TestUnequalBroadcastIsNoticed(t *testing.T) {
	const n = comms.MPIBytes
	w := rankEach(t)
	for _, lengths := range [][2]int{{n, n + 1}, {n, 0}, {n, 8}, {8, n}} {
		err := w.Run(func(c *comms.Comm) (err error) {
			defer func() {
				if r := recover(); c.Rank() == 1 {
					err = fmt.Errorf("%v", r)
				}
			}()
			data := make([]byte, lengths[0])
			if c.Rank() == 1 {
				data = make([]byte, lengths[1])
			}
			comms.Broadcast(c, 0, data)
			c.Barrier()
			return nil
		})
		if want := fmt.Sprintf("sent %d values where rank 1 has %d", lengths[0], lengths[1]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("lengths %v: %v", lengths, err)
		}
	}
}

// strand leaves process 0 in a broadcast that process 1 never joins. Both then
// finish as if all were well.
func strand(t *testing.T, w *comms.World) {
	t.Log(w.Run(func(c *comms.Comm) error {
		if data := make([]byte, 16*comms.MPIBytes); c.Rank() == 0 {
			comms.Broadcast(c, 0, data)
		} else {
			c.Desert(data, "out of step")
		}
		return nil
	}))
}
