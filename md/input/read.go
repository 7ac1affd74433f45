package input

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/md/datafile"
	"github.com/weft-hpc/weft/md/h5md"
	"github.com/weft-hpc/weft/md/internal/ids"
	"github.com/weft-hpc/weft/md/internal/valid"
	"github.com/weft-hpc/weft/md/snapshot"
	"github.com/weft-hpc/weft/md/xyz"
)

// Read returns this process's share of a frame of the file at path. Frames count from 0,
// or from the end if negative, and a data file has one. Text may be compressed by gzip,
// and with one process it may come through a pipe.
//
// Read is collective, and all processes get the same error.
func Read(path string, format Format, frame int) (*snapshot.Snapshot, error) {
	s, err := readShare(path, format, frame, process.Index(), process.Count())
	if err := valid.Agree(err); err != nil {
		return nil, err
	}
	// Each process finds the end for itself, and a running job moves it.
	if slices.ContainsFunc(process.Gather([]int64{s.Step}), func(step []int64) bool { return step[0] != s.Step }) {
		return nil, fmt.Errorf("%s grew while it was read; try again, or count the frame from the start", path)
	}
	return s, nil
}

func readShare(path string, format Format, frame, share, shares int) (*snapshot.Snapshot, error) {
	if _, err := ParseFormat(format.String()); err != nil {
		return nil, err
	}
	file, err := ids.Open(path, share, shares)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name a file in it", path)
	}

	// What is read from a pipe to recognise it must be read again.
	pipe, r, head := !info.Mode().IsRegular(), io.Reader(file), new(bytes.Buffer)
	if pipe {
		r = io.TeeReader(file, head)
	}
	format, err = recognise(r, path, format)
	switch {
	case err != nil:
		return nil, err
	case format == Data && frame != 0 && frame != -1:
		return nil, fmt.Errorf("%s is a LAMMPS data file, which has one frame, so there is no frame %d", path, frame)
	case format == Data && pipe:
		return datafile.Decode(io.MultiReader(head, file), path)
	case format == Data:
		return datafile.ReadShare(path, share, shares)
	case format == XYZ && pipe:
		return xyz.Decode(io.MultiReader(head, file), path, frame)
	case format == XYZ:
		return xyz.Read(path, frame, share, shares)
	case pipe:
		return nil, fmt.Errorf("%s is a pipe, from which H5MD cannot be read; save it as a regular file", path)
	}
	return h5md.Read(path, frame, share, shares)
}
