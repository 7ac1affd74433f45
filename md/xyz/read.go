package xyz

import (
	"cmp"
	"io"

	"github.com/weft-hpc/weft/md/internal/ids"
	"github.com/weft-hpc/weft/md/snapshot"
)

const maxLine = 1 << 22

// Read reads a frame of the file at path, which may be compressed by gzip. Frames count
// from 0, or from the end if negative. If the file cannot be opened, the error is that
// of [os.Open]. A fault in its content has the form "path:line: cause".
//
// Read returns the whole header and one of so many shares of the atoms: consecutive
// ranges of ids, counted from 0, with about as many atoms in each. With one share the
// file may be a pipe. With more, only the share that has an id twice reports it, so the
// file is good only if every share is.
func Read(path string, frame, share, shares int) (*snapshot.Snapshot, error) {
	r, err := ids.Open(path, share, shares)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	if info, err := r.Stat(); err != nil || !info.Mode().IsRegular() {
		return Decode(r, path, frame)
	}
	return readShare(r, path, frame, share, shares)
}

// Decode is [Read] for all atoms of a stream, which errors call name. To count from the
// end it holds the text of that many frames.
func Decode(r io.Reader, name string, frame int) (*snapshot.Snapshot, error) {
	if frame < 0 {
		return parse(holdFromEnd(r, name, frame), ids.All(), nil)
	}
	return parse(atFrame(r, name, frame), ids.All(), nil)
}

func readShare(r io.ReadSeeker, name string, frame, share, shares int) (*snapshot.Snapshot, error) {
	if frame < 0 {
		w := newWalker(r, name)
		frame = w.walk(frame, func(int) {})
		if _, err := r.Seek(0, io.SeekStart); w.Err != nil || err != nil {
			return nil, cmp.Or(w.Err, err)
		}
	}
	keep, err := ids.Divide(r, share, shares, func(s *ids.Sample) error {
		_, err := parse(atFrame(r, name, frame), ids.Range{}, s)
		return err
	})
	if err != nil {
		return nil, err
	}
	return parse(atFrame(r, name, frame), keep, nil)
}

func atFrame(r io.Reader, name string, frame int) walker {
	w := newWalker(r, name)
	w.seek(frame)
	return w
}

// A parser fills a snapshot from the lines of one frame.
type parser struct {
	walker
	frame snapshot.Snapshot

	// Every row is checked, but only those of keep are held.
	keep   ids.Range
	sample *ids.Sample
	rows   ids.Rows

	headerLine int
	pairs      []pair
	layout     layout
	origin     [3]float64
	edges      [3][3]float64

	kinds  []kind
	kindOf map[string]int32
}

// parse reads the frame on whose count w stands, and offers each id to sample, if any.
func parse(w walker, keep ids.Range, sample *ids.Sample) (*snapshot.Snapshot, error) {
	if w.Err != nil {
		return nil, w.Err
	}
	p := parser{walker: w, keep: keep, sample: sample, kindOf: map[string]int32{}}
	count, countLine, ok := p.enter(1)
	if !ok {
		p.Fail("the file ends before the comment line of the frame; restore it, or choose an earlier frame")
	}
	for _, step := range []func(){p.readHeader, func() { p.readAtoms(count, countLine) }, p.numberTypes, p.convertUnits, p.placeBox, p.sortByID} {
		if p.Err == nil {
			step()
		}
	}
	if p.Err != nil {
		return nil, p.Err
	}
	// A pointer into p would keep the parser's buffers alive.
	frame := p.frame
	return &frame, nil
}

func (p *parser) sortByID() {
	p.frame.ID = p.rows.IDs
	ids.Permute(p.rows.Order(p.Scanner), func(i, j int32) { ids.SwapAtoms(&p.frame, i, j) })
}
