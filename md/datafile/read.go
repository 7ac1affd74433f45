package datafile

import (
	"io"

	"github.com/weft-hpc/weft/md/internal/ids"
	"github.com/weft-hpc/weft/md/internal/scan"
	"github.com/weft-hpc/weft/md/snapshot"
)

// Read reads the data file at path, which may be a pipe and may be compressed
// by gzip. If the file cannot be opened, the error is that of [os.Open]. Any
// other error has the form "path:line: cause".
func Read(path string) (*snapshot.Snapshot, error) { return ReadShare(path, 0, 1) }

// Decode is [Read] for a stream, which errors call name.
func Decode(r io.Reader, name string) (*snapshot.Snapshot, error) {
	return parse(r, name, ids.All(), nil)
}

const maxLine = 1 << 16

var syntax = scan.Syntax{Format: "a LAMMPS data file", MaxLine: maxLine, InlineComments: true}

// A parser fills a snapshot from the lines of its scanner.
type parser struct {
	*scan.Scanner
	file  snapshot.Snapshot
	atoms int // as the header claims
	// general holds the values of generalKeywords.
	general [4][3]float64

	// Every row is checked, but only those of keep are held.
	keep ids.Range
	// With a sample to fill, parsing ends after Atoms and gives no snapshot.
	sample *ids.Sample

	// The line on which each header keyword and each section was met.
	keywords map[string]int
	sections map[string]int

	labels                 map[string]int
	atomRows, velocityRows ids.Rows
}

func parse(r io.Reader, name string, keep ids.Range, s *ids.Sample) (*snapshot.Snapshot, error) {
	p := parser{
		Scanner:  scan.New(r, name, syntax),
		keep:     keep,
		sample:   s,
		keywords: map[string]int{},
		sections: map[string]int{},
		labels:   map[string]int{},
	}
	p.readHeader()
	p.readSections()
	if s != nil {
		return nil, p.Err
	}
	if p.Err == nil {
		p.sortByID()
		p.placeGeneralBox()
	}
	if p.Err != nil {
		return nil, p.Err
	}
	// A pointer into p would keep the parser's buffers alive.
	file := p.file
	return &file, nil
}
