package flow

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/weft-hpc/weft/flow/internal/database"
	"github.com/weft-hpc/weft/flow/internal/resident"
)

// store knows which objects are filled, and how much they and the running task take.
type store struct {
	objects        []*object
	live           []bool
	bytes, scratch atomic.Int64 // also read by the sampler
}

// admit counts an object from before its task starts, so that a task that fails
// half way leaves nothing behind.
func (s *store) admit(o *object) {
	s.live[o.id] = true
	s.bytes.Add(o.bytes)
}

// free takes ids in increasing order, and frees holders before what they hold.
func (s *store) free(ids []int) {
	for _, id := range slices.Backward(ids) {
		if o := s.objects[id]; s.live[id] {
			s.live[id] = false
			s.bytes.Add(-o.bytes)
			if f, ok := o.value.(interface{ Free() }); ok {
				f.Free()
			}
		}
	}
}

func (s *store) clear() {
	for id := range slices.Backward(s.objects) {
		s.free([]int{id})
	}
}

// sample logs the memory until stop is called, which returns the first failure.
func (s *store) sample(log *database.Statistics, period time.Duration) (stop func() error) {
	if period <= 0 {
		period = time.Second / 2
	}
	add := func() error {
		now, peak := resident.Bytes()
		return log.Add(database.Sample{Resident: now, Peak: peak, Objects: s.bytes.Load(), Scratch: s.scratch.Load()})
	}
	err, done, ended := add(), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		for tick := time.Tick(period); ; {
			select {
			case <-tick:
				err = cmp.Or(err, add())
			case <-done:
				return
			}
		}
	}()
	return func() error {
		close(done)
		<-ended
		return cmp.Or(err, add(), log.Close())
	}
}
