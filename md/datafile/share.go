package datafile

import (
	"io"

	"github.com/weft-hpc/weft/md/internal/ids"
	"github.com/weft-hpc/weft/md/snapshot"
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
	r, err := ids.Open(path, share, shares)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	return readShare(r, path, share, shares)
}

func readShare(r io.ReadSeeker, name string, share, shares int) (*snapshot.Snapshot, error) {
	keep, err := ids.Divide(r, share, shares, func(s *ids.Sample) error {
		_, err := parse(r, name, ids.Range{}, s)
		return err
	})
	if err != nil {
		return nil, err
	}
	return parse(r, name, keep, nil)
}
