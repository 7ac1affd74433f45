package nersc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/internal/claim"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
)

// ReadHeader returns a file's header, and checks that the file is just as long as
// that says. It does not verify the links.
func ReadHeader(path string) (Header, error) {
	return withFile(path, func(*Header, io.Reader) error { return nil })
}

// Check returns what [Read] would find wrong with a file's header and length, on a
// grid of those extents. Unlike the other functions it is not collective.
func Check(path string, extents []int) error {
	file, err := open(path)
	if err == nil {
		_ = file.Close()
		var h Header
		if h, _, err = parseHeader(file.start, file.size); err == nil {
			err = h.fits(extents)
		}
	}
	return unreadable(path, err)
}

func (h *Header) fits(extents []int) error {
	if !slices.Equal(h.Extents[:], extents) {
		return fmt.Errorf("%w: it has %v sites, and the grid %v", ErrSize, h.Extents, extents)
	}
	return nil
}

func unreadable(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read %s: %w", path, claim.WithoutPath(err))
}

// Read sets a gauge field of either precision from a file, and verifies its
// checksum, plaquette and link trace. After an error u is unchanged, for which
// Read takes as much memory again.
func Read(path string, u *lattice.Field) (Header, error) {
	if err := qcd.CheckGauge(u); err != nil {
		return Header{}, err
	}
	return withFile(path, func(h *Header, links io.Reader) error {
		if err := h.fits(u.Grid().Extents()); err != nil {
			return err
		}
		loaded, err := u.Like()
		if err != nil {
			return err
		}
		defer loaded.Free()
		if err := readLinks(loaded, h, links); err != nil {
			return err
		}
		if h.Format.Rows == TwoRows {
			loaded.Set(completed(loaded))
		}
		if err := h.verify(loaded); err != nil {
			return err
		}
		u.Swap(loaded)
		return nil
	})
}

// withFile calls use with a file's header and, in process 0, its links. Each
// process parses the header, so that all find the same cause for an error.
func withFile(path string, use func(h *Header, links io.Reader) error) (h Header, err error) {
	var file opened
	if process.Index() == 0 {
		if file, err = open(path); err == nil {
			defer func() { _ = file.Close() }()
		}
	}
	offset := 0
	if err = process.Agree(err); err == nil {
		file.size = process.Gather([]int64{file.size})[0][0]
		h, offset, err = parseHeader(process.Gather(file.start)[0], file.size)
	}
	if err == nil {
		err = use(&h, io.NewSectionReader(file, int64(offset), h.dataBytes()))
	}
	if err != nil {
		return Header{}, unreadable(path, err)
	}
	return h, nil
}

// opened is a file with enough of its start for the header and one link.
type opened struct {
	*os.File
	size  int64
	start []byte
}

func open(path string) (opened, error) {
	info, err := os.Stat(path) // opening a pipe could wait for ever
	if err != nil {
		return opened{}, err
	}
	if !info.Mode().IsRegular() {
		return opened{}, errors.New("it is not a regular file")
	}
	f, err := os.Open(path)
	if err != nil {
		return opened{}, err
	}
	start := make([]byte, min(info.Size(), MaxHeader+8*linkReals))
	if _, err := io.ReadFull(f, start); err != nil {
		_ = f.Close()
		return opened{}, err
	}
	return opened{f, info.Size(), start}, nil
}

func readLinks(u *lattice.Field, h *Header, file io.Reader) error {
	m := newMover(u.Grid(), h.Format, func(r lattice.Region, links []float64) {
		process.Broadcast(links)
		lattice.FromRegion(u, r, links)
	})
	var sum uint32
	if err := m.lead(func(share func(int)) error {
		for i := range m.regions {
			if err := m.chunks(i, func(links []float64, data []byte) error {
				_, err := io.ReadFull(file, data)
				sum += h.Format.decode(links, data)
				return err
			}); err != nil {
				return err
			}
			share(i)
		}
		return nil
	}); err != nil {
		return err
	}
	if sum = process.Gather([]uint32{sum})[0][0]; sum != h.Checksum {
		return fmt.Errorf("%w: its links have the checksum %08x, but its header says %08x", ErrCorrupt, sum, h.Checksum)
	}
	return nil
}
