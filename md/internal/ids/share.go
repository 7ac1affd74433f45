package ids

import (
	"fmt"
	"io"
	"math"
	"math/bits"
	"math/rand/v2"
	"os"
	"slices"
)

// The size of a share has a relative deviation of at most 1/sqrt(its samples).
const (
	samplesPerShare = 256
	minSamples      = 1 << 14
)

// Open opens a file from which one of several shares is to be read.
func Open(path string, share, shares int) (*os.File, error) {
	if share < 0 || share >= shares {
		return nil, fmt.Errorf("cannot read %s: there is no share %d of %d", path, share, shares)
	}
	if shares > 1 {
		// Opening a named pipe would wait for a writer.
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
			return nil, fmt.Errorf("cannot read %s in %d shares: it cannot be read twice; save it as a regular file", path, shares)
		}
	}
	return os.Open(path)
}

// All returns the range of every id.
func All() Range { return Range{0, math.MaxInt64, 1} }

// Divide returns the ids of a share. Unless that is the only one, it has pass read r
// into a sample, and then rewinds r.
func Divide(r io.Seeker, share, shares int, pass func(*Sample) error) (Range, error) {
	if shares == 1 {
		return All(), nil
	}
	// The fixed seed gives every process the same sample.
	s := &Sample{shares: shares, random: rand.NewPCG(1, 1)}
	if err := pass(s); err != nil {
		return Range{}, err
	}
	slices.Sort(s.ids)
	_, err := r.Seek(0, io.SeekStart)
	return Range{s.bound(share), s.bound(share + 1), shares}, err
}

// Range is the ids in (above, upTo], as one of so many shares.
type Range struct {
	above, upTo int64
	shares      int
}

// Has reports whether an id is in the range.
func (r Range) Has(id int64) bool { return r.above < id && id <= r.upTo }

// Room returns how many of a file's atoms to make room for. The margin spares
// most shares a copy.
func (r Range) Room(atoms int) int {
	even := atoms / max(r.shares, 1)
	return even + min(even/8, atoms-even)
}

// A Sample holds one id from each stretch of rows. The row is random, since a
// fixed one could fall in step with a pattern in the ids.
type Sample struct {
	shares     int
	random     *rand.PCG
	ids        []int64
	rows, pick int
}

// Add offers the id of the next row, of so many atoms.
func (s *Sample) Add(id int64, atoms int) {
	stretch := max(1, min(atoms/s.shares/samplesPerShare, atoms/minSamples))
	at := s.rows % stretch
	if at == 0 {
		s.pick = int(s.random.Uint64() % uint64(stretch))
	}
	if at == s.pick {
		s.ids = append(s.ids, id)
	}
	s.rows++
}

// bound returns the highest id that belongs before a share. The ids must be
// sorted.
func (s *Sample) bound(share int) int64 {
	if share == s.shares {
		return math.MaxInt64
	}
	hi, lo := bits.Mul64(uint64(share), uint64(len(s.ids)))
	if before, _ := bits.Div64(hi, lo, uint64(s.shares)); before > 0 {
		return s.ids[before-1]
	}
	return 0
}
