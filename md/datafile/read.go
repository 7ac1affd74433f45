package datafile

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/weft-hpc/weft/md/snapshot"
)

// Read reads the data file at path, which may be a pipe and may be compressed
// by gzip. If the file cannot be opened, the error is that of [os.Open]. Any
// other error has the form "path:line: cause".
func Read(path string) (*snapshot.Snapshot, error) { return ReadShare(path, 0, 1) }

// A parser fills a snapshot from the lines of its scanner.
type parser struct {
	scanner
	file  snapshot.Snapshot
	atoms int // as the header claims
	// general holds the values of generalKeywords.
	general [4][3]float64

	// Every row is checked, but only those of keep are held.
	keep idRange
	// With a sample to fill, parsing ends after Atoms and gives no snapshot.
	sample *sample

	// The line on which each header keyword and each section was met.
	keywords map[string]int
	sections map[string]int

	labels                 map[string]int
	atomRows, velocityRows idRows
}

func read(r io.Reader, name string) (*snapshot.Snapshot, error) {
	return parse(r, name, idRange{0, math.MaxInt64, 1}, nil)
}

func parse(r io.Reader, name string, keep idRange, s *sample) (*snapshot.Snapshot, error) {
	text, err := openText(r)
	if err != nil {
		return nil, fmt.Errorf("%s:1: %w", name, err)
	}
	p := parser{
		scanner:  newScanner(text, name),
		keep:     keep,
		sample:   s,
		keywords: map[string]int{},
		sections: map[string]int{},
		labels:   map[string]int{},
	}
	p.readHeader()
	p.readSections()
	if s != nil {
		return nil, p.err
	}
	if p.err == nil {
		p.sortByID()
		p.placeGeneralBox()
	}
	if p.err != nil {
		return nil, p.err
	}
	// A pointer into p would keep the parser's buffers alive.
	file := p.file
	return &file, nil
}

func openText(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(r, maxLine)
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
