package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/internal/claim"
)

// Load reads a checkpoint, and gives each process the atoms of process.Share.
// It checks the whole file before it makes room for them. For a missing file the
// error matches fs.ErrNotExist.
func Load(path string) (*Content, error) {
	var l loader
	if process.Index() == 0 {
		if l.err = l.open(path); l.file != nil {
			defer func() { _ = l.file.Close() }()
		}
	}
	if err := l.agree(path); err != nil {
		return nil, err
	}
	c := l.content()
	if err := l.agree(path); err != nil {
		return nil, err
	}
	return c, nil
}

// loader deals out a file from process 0, and is idle in the others. After a
// failure it reads no more, but keeps step with them.
type loader struct {
	file     *os.File
	preamble preamble
	err      error
}

// open leaves the file at the start of its header.
func (l *loader) open(path string) error {
	// Opening a named pipe would wait for a writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	var err error
	if l.file, err = os.Open(path); err != nil {
		return err
	}
	info, err := l.file.Stat()
	if err != nil {
		return err
	}
	if l.preamble, err = verify(io.NewSectionReader(l.file, 0, info.Size())); err != nil {
		return err
	}
	_, err = l.file.Seek(preambleSize, io.SeekStart)
	return cmp.Or(err, checkByteOrder())
}

func (l *loader) read(data []byte) {
	if l.file != nil && l.err == nil {
		_, l.err = io.ReadFull(l.file, data)
	}
}

func (l *loader) content() *Content {
	p := &l.preamble
	sizes := []uint64{p.Atoms, p.Header, uint64(p.Flags)}
	process.Broadcast(sizes)
	p.Atoms, p.Header, p.Flags = sizes[0], sizes[1], uint32(sizes[2])

	first, end := process.Share(int(p.Atoms))
	n := end - first
	c := &Content{
		Header: make([]byte, p.Header), ID: make([]int64, n), Type: make([]int32, n),
		Position: make([][3]float64, n), Velocity: make([][3]float64, n), Image: make([][3]int32, n),
	}
	if p.hasOrigin() {
		c.Origin = make([][3]float64, n)
	}
	l.read(c.Header)
	process.Broadcast(c.Header)
	counts := process.Gather([]int64{int64(n)})
	for _, a := range c.arrays(p.hasOrigin()) {
		l.read(a.own)
		for to := 1; to < len(counts); to++ {
			l.send(to, int(counts[to][0])*a.width, a.own)
		}
	}
	return c
}

// send moves the next size bytes of the file into own of process to.
func (l *loader) send(to, size int, own []byte) {
	var buffer []byte
	if process.Index() == 0 {
		buffer = make([]byte, min(size, pieceBytes))
	}
	for done := 0; done < size; done += pieceBytes {
		parts := make([][]byte, process.Count())
		parts[to] = buffer[:min(len(buffer), size-done)]
		l.read(parts[to])
		if piece := process.Exchange(parts)[0]; process.Index() == to {
			copy(own[done:], piece)
		}
	}
}

func (l *loader) agree(path string) error {
	if l.err == nil {
		return agree(nil)
	}
	return agree(fmt.Errorf("cannot read the checkpoint %s: %w", path, claim.WithoutPath(l.err)))
}
