package datafile

import (
	"fmt"
	"io"
	"math"
	"math/bits"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/weft-hpc/weft/md/snapshot"
)

// The size of a share has a relative deviation of at most 1/sqrt(its samples).
const (
	samplesPerShare = 256
	minSamples      = 1 << 14
)

// ReadShare is [Read] for one of several processes that each hold a part of the
// atoms. The shares, counted from 0, are consecutive ranges of ids with about
// as many atoms in each. One may be empty, and then has empty slices where the
// others have full ones.
//
// With more than one share the file is read twice, so it cannot be a pipe. The
// error that Read would give comes from at least one share. Others may succeed
// or name another fault, so the file is good only if every share is.
func ReadShare(path string, share, shares int) (*snapshot.Snapshot, error) {
	if share < 0 || share >= shares {
		return nil, fmt.Errorf("cannot read %s: there is no share %d of %d", path, share, shares)
	}
	if shares > 1 {
		// Opening a named pipe would wait for a writer.
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
			return nil, fmt.Errorf("cannot read %s in %d shares: it cannot be read twice; save it as a regular file", path, shares)
		}
	}
	r, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	if shares == 1 {
		return read(r, path)
	}
	return readShare(r, path, share, shares)
}

func readShare(r io.ReadSeeker, name string, share, shares int) (*snapshot.Snapshot, error) {
	// The fixed seed gives every process the same sample.
	s := &sample{shares: shares, random: rand.NewPCG(1, 1)}
	if _, err := parse(r, name, idRange{}, s); err != nil {
		return nil, err
	}
	if _, err := r.Seek(0, io.SeekStart); err != nil {
		return nil, fmt.Errorf("%s:1: %w", name, err)
	}
	slices.Sort(s.ids)
	return parse(r, name, idRange{s.bound(share), s.bound(share + 1), shares}, nil)
}

// idRange is the ids in (above, upTo], as one of so many shares.
type idRange struct {
	above, upTo int64
	shares      int
}

func (r idRange) has(id int64) bool { return r.above < id && id <= r.upTo }

// room returns how many of a file's atoms to make room for. The margin spares
// most shares a copy.
func (r idRange) room(atoms int) int {
	even := atoms / max(r.shares, 1)
	return even + min(even/8, atoms-even)
}

// A sample holds one id from each stretch of rows. The row is random, since a
// fixed one could fall in step with a pattern in the ids.
type sample struct {
	shares     int
	random     *rand.PCG
	ids        []int64
	rows, pick int
}

func (s *sample) add(id int64, atoms int) {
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
func (s *sample) bound(share int) int64 {
	if share == s.shares {
		return math.MaxInt64
	}
	hi, lo := bits.Mul64(uint64(share), uint64(len(s.ids)))
	if before, _ := bits.Div64(hi, lo, uint64(s.shares)); before > 0 {
		return s.ids[before-1]
	}
	return 0
}
