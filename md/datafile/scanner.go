package datafile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

const maxLine = 1 << 16 // bytes, with the line ending

// A scanner cuts text into lines of words and parses the words. It keeps the
// first error and then reports the end of the text, so callers check once.
type scanner struct {
	name  string
	lines *bufio.Scanner
	err   error

	// The current line. The slices are valid until the next call of next.
	line    int
	text    []byte
	words   [][]byte
	comment []byte
}

func newScanner(r io.Reader, name string) scanner {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, maxLine), maxLine)
	lines.Split(splitLines)
	return scanner{name: name, lines: lines}
}

// splitLines ends a line at LF, CRLF or CR.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	line, _, ended := bytes.Cut(data, []byte{'\n'})
	if i := bytes.IndexByte(line, '\r'); i >= 0 && i < len(line)-1 {
		return i + 1, line[:i], nil
	}
	switch {
	case ended:
		return len(line) + 1, line, nil
	case atEOF && len(line) > 0:
		return len(line), line, nil
	}
	return 0, nil, nil
}

// next moves to the next line and reports whether there is one.
func (s *scanner) next() bool {
	s.words = s.words[:0]
	if s.err != nil {
		return false
	}
	more := s.lines.Scan()
	// A failed read still yields the part of a line before it, which must not
	// be parsed.
	if err := s.lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		s.failAt(s.line+1, "the line is longer than %d bytes; is this a LAMMPS data file?", maxLine)
	} else if err != nil {
		s.failAt(s.line+1, "cannot read further: %w", err)
	}
	if !more || s.err != nil {
		return false
	}
	s.line++
	s.text = s.lines.Bytes()
	if s.line == 1 {
		s.text = bytes.TrimPrefix(s.text, []byte("\uFEFF"))
	}
	var content []byte
	content, s.comment, _ = bytes.Cut(s.text, []byte{'#'})
	s.words = appendWords(s.words, content)
	return true
}

// nextContent moves to the next line that has words. At the end of the text it
// returns false and leaves no words.
func (s *scanner) nextContent() bool {
	for s.next() {
		if len(s.words) > 0 {
			return true
		}
	}
	return false
}

func appendWords(words [][]byte, text []byte) [][]byte {
	for i := 0; i < len(text); i++ {
		start := i
		for i < len(text) && text[i] > ' ' {
			i++
		}
		if i > start {
			words = append(words, text[start:i])
		}
	}
	return words
}

// phrase joins the words by single spaces.
func (s *scanner) phrase() string { return string(bytes.Join(s.words, []byte{' '})) }

// style returns the first word of the comment in lower case.
func (s *scanner) style() string {
	if words := bytes.Fields(s.comment); len(words) > 0 {
		return strings.ToLower(string(words[0]))
	}
	return ""
}

func (s *scanner) startsWithNumber() bool {
	c := s.words[0][0]
	return '0' <= c && c <= '9' || c == '-' || c == '+' || c == '.'
}

func (s *scanner) fail(format string, args ...any) { s.failAt(s.line, format, args...) }

func (s *scanner) failAt(line int, format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("%s:%d: %w", s.name, max(line, 1), fmt.Errorf(format, args...))
	}
}

func (s *scanner) failIf(err error) {
	if err != nil {
		s.fail("%w", err)
	}
}

// integer parses word i, which an error calls what.
func (s *scanner) integer(i int, what string, lo, hi int64) int64 {
	n, err := strconv.ParseInt(string(s.words[i]), 10, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		s.fail("%s %.40q is not an integer; write it in digits only", what, s.words[i])
	} else if err != nil || n < lo || n > hi {
		s.fail("%s %.40s is out of range; it must be from %d to %d", what, s.words[i], lo, hi)
	}
	return n
}

// number parses word i, which an error calls what.
func (s *scanner) number(i int, what string) float64 {
	x, err := strconv.ParseFloat(string(s.words[i]), 64)
	if errors.Is(err, strconv.ErrSyntax) {
		s.fail("%s %.40q is not a number; write it like -1.5 or 2e-3", what, s.words[i])
	} else if math.IsNaN(x) || math.IsInf(x, 0) {
		s.fail("%s %.40s is not finite", what, s.words[i])
	}
	return x
}

// vector parses words i to i+2.
func (s *scanner) vector(i int, what string) [3]float64 {
	return [3]float64{s.number(i, what), s.number(i+1, what), s.number(i+2, what)}
}
