package scan

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

const buffer = 1 << 16

// Syntax is what the scanner must know about a format.
type Syntax struct {
	// Format names it in errors, with its article.
	Format string
	// MaxLine is the most bytes in a line, with its ending.
	MaxLine int
	// InlineComments makes # start a comment anywhere, and not only before the
	// first word.
	InlineComments bool
}

// A Scanner cuts text into lines of words and parses the words. It keeps the
// first error and then reports the end of the text, so callers check once.
type Scanner struct {
	// Err has the form "name:line: cause".
	Err error

	// The current line. The slices are valid until the scanner moves on.
	Line    int
	Text    []byte
	Words   [][]byte
	Comment []byte

	name   string
	syntax Syntax
	lines  *bufio.Scanner
}

// New returns a scanner that stands before the first line of r, which may be
// compressed by gzip.
func New(r io.Reader, name string, syntax Syntax) *Scanner {
	s := &Scanner{name: name, syntax: syntax}
	text, err := openText(r)
	s.FailIf(err)
	s.lines = bufio.NewScanner(text)
	s.lines.Buffer(make([]byte, buffer), syntax.MaxLine)
	s.lines.Split(splitLines)
	return s
}

func openText(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(r, buffer)
	magic, err := buffered.Peek(2)
	if err != nil && err != io.EOF {
		return nil, err
	}
	switch string(magic) {
	case "\x1f\x8b":
		return gzip.NewReader(buffered)
	case "\xff\xfe", "\xfe\xff":
		return nil, errors.New("the text is UTF-16; save it as UTF-8")
	}
	return buffered, nil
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

// NextText moves to the next line, without cutting it into words, and reports
// whether there is one.
func (s *Scanner) NextText() bool {
	s.Words = s.Words[:0]
	if s.Err != nil {
		return false
	}
	more := s.lines.Scan()
	// A failed read still yields the part of a line before it, which must not
	// be parsed.
	if err := s.lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		s.FailAt(s.Line+1, "the line is longer than %d bytes; is this %s?", s.syntax.MaxLine, s.syntax.Format)
	} else if err != nil {
		s.FailAt(s.Line+1, "cannot read further: %w", err)
	}
	if !more || s.Err != nil {
		return false
	}
	s.Line++
	s.Text = s.lines.Bytes()
	if s.Line == 1 {
		s.Text = bytes.TrimPrefix(s.Text, []byte("\uFEFF"))
	}
	return true
}

// Next moves to the next line and reports whether there is one.
func (s *Scanner) Next() bool {
	if !s.NextText() {
		return false
	}
	content := s.Text
	if s.Comment = nil; s.syntax.InlineComments || s.Blank() {
		content, s.Comment, _ = bytes.Cut(s.Text, []byte{'#'})
	}
	s.Words = AppendWords(s.Words, content)
	return true
}

// Blank reports whether the line has at most a comment.
func (s *Scanner) Blank() bool {
	for _, c := range s.Text {
		if c > ' ' {
			return c == '#'
		}
	}
	return true
}

// NextContent moves to the next line that has words. At the end of the text it
// returns false and leaves no words.
func (s *Scanner) NextContent() bool {
	for s.Next() {
		if len(s.Words) > 0 {
			return true
		}
	}
	return false
}

// AppendWords appends the words of text, which share its memory.
func AppendWords(words [][]byte, text []byte) [][]byte {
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

// Phrase joins the words by single spaces.
func (s *Scanner) Phrase() string { return string(bytes.Join(s.Words, []byte{' '})) }

// StartsWithNumber reports whether the first word, which must exist, starts like one.
func (s *Scanner) StartsWithNumber() bool {
	c := s.Words[0][0]
	return '0' <= c && c <= '9' || c == '-' || c == '+' || c == '.'
}

// Fail records an error on the current line, unless there is one already.
func (s *Scanner) Fail(format string, args ...any) { s.FailAt(s.Line, format, args...) }

// FailAt is Fail for another line.
func (s *Scanner) FailAt(line int, format string, args ...any) {
	if s.Err == nil {
		s.Err = fmt.Errorf("%s:%d: %w", s.name, max(line, 1), fmt.Errorf(format, args...))
	}
}

// FailIf is Fail for an error that may be nil.
func (s *Scanner) FailIf(err error) {
	if err != nil {
		s.Fail("%w", err)
	}
}
