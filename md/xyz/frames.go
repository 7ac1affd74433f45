package xyz

import (
	"bytes"
	"io"

	"github.com/weft-hpc/weft/md/internal/scan"
	"github.com/weft-hpc/weft/md/internal/valid"
)

// A walker moves from frame to frame.
type walker struct{ *scan.Scanner }

func newWalker(r io.Reader, name string) walker {
	return walker{scan.New(r, name, scan.Syntax{Format: "an XYZ file", MaxLine: maxLine})}
}

// start moves to the count of the first frame.
func (w walker) start() {
	if !w.NextContent() {
		w.Fail("the file is empty")
	} else if !w.isCount() {
		w.Fail("%.60q is not an atom count; an XYZ file starts with that number alone on a line", w.Phrase())
	}
}

// isCount reports whether the line is a number alone.
func (w walker) isCount() bool {
	return (len(w.Words) == 1 || len(w.Words) > 1 && w.Words[1][0] == '#') && w.StartsWithNumber()
}

// enter moves from the count of a frame to its comment line, and returns the count
// and its line. It reports false if the text ends first.
func (w walker) enter(leastAtoms int64) (count, countLine int, ok bool) {
	count, countLine = int(w.Integer(0, "the atom count", leastAtoms, valid.MaxAtoms)), w.Line
	for w.NextText() {
		if bytes.ContainsRune(w.Text, '=') && (!w.Blank() || bytes.Contains(bytes.ToLower(w.Text), []byte("lattice"))) {
			return count, countLine, true
		}
		if !w.Blank() {
			w.FailAt(countLine+1, noLattice)
		}
	}
	return count, countLine, false
}

// skip moves from the count of a frame to that of the next, and reports whether there
// is one. It shows line the count, the comment line and each row. A frame that the end
// of the text cuts short is still a frame, so that those before it can be read.
func (w walker) skip(line func()) bool {
	line()
	count, countLine, ok := w.enter(0)
	if !ok {
		return false
	}
	line()
	for row := 0; row < count && w.NextText(); {
		if !w.Blank() {
			line()
			row++
		}
	}
	if w.NextContent() && !w.isCount() {
		w.failAfterFrame(count, countLine)
	}
	return w.Err == nil && len(w.Words) > 0
}

func (w walker) failAfterFrame(count, countLine int) {
	w.Fail("%.60q follows the %d atoms that line %d calls for, and is not the count of another frame; correct the count or remove the line",
		w.Phrase(), count, countLine)
}

// seek moves to the count of a frame that is counted from the start.
func (w walker) seek(frame int) {
	w.start()
	for passed := 1; passed <= frame && w.Err == nil; passed++ {
		if !w.skip(func() {}) {
			w.failNoFrame(frame, passed)
		}
	}
}

// walk passes every frame, and returns the number from the start of one that is
// counted from the end. It shows line each line and the frame that has it.
func (w walker) walk(fromEnd int, line func(frame int)) int {
	frame := 0
	for w.start(); w.Err == nil && w.skip(func() { line(frame) }); {
		frame++
	}
	if frame+1+fromEnd < 0 {
		w.failNoFrame(fromEnd, frame+1)
	}
	return frame + 1 + fromEnd
}

func (w walker) failNoFrame(frame, frames int) {
	w.Fail("there is no frame %d, since the file has %d; choose one from 0 to %d, or from -1 to -%[2]d", frame, frames, frames-1)
}

// holdFromEnd returns a walker on the count of a frame that is counted from the end.
// A stream cannot be read again, so this holds the text of the latest frames.
func holdFromEnd(r io.Reader, name string, fromEnd int) walker {
	type text struct {
		bytes.Buffer
		first, last int // lines
	}
	held := map[int]*text{}
	w := newWalker(r, name)
	frame := w.walk(fromEnd, func(frame int) {
		t := held[frame]
		if t == nil {
			delete(held, frame+fromEnd)
			t = &text{first: w.Line, last: w.Line}
			held[frame] = t
		}
		for ; t.last < w.Line; t.last++ {
			t.WriteByte('\n')
		}
		t.Write(w.Text)
	})
	if w.Err == nil {
		w = newWalker(held[frame], name)
		w.Line = held[frame].first - 1
		w.start()
	}
	return w
}
