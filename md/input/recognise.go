package input

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/weft-hpc/weft/md/h5md"
	"github.com/weft-hpc/weft/md/internal/scan"
)

const (
	// headBytes has room for a user block before the signature of HDF5.
	headBytes = 1 << 16
	// headLines is how far into a text its format must show.
	headLines = 1000
	headLine  = 1 << 22
)

var (
	dumpLine = regexp.MustCompile(`^item: (timestep|time|units)$`)
	// boxLine is in a data file and in no XYZ file, unlike "500 atoms".
	boxLine    = regexp.MustCompile(`^(\S+ \S+ xlo xhi|\S+ \S+ \S+ avec)$`)
	headerLine = regexp.MustCompile(`^[-+.\d].* (atoms|atom types|[xyz]lo [xyz]hi)$`)
	countLine  = regexp.MustCompile(`^\+?\d+$`)
	latticeKey = regexp.MustCompile(`(?i)\b(lattice|properties)"?\s*=`)
)

// recognise reads the start of r and returns the format to read it in, which is the
// given one unless that is Auto. It refuses a dump.
func recognise(r io.Reader, name string, given Format) (Format, error) {
	buffered := bufio.NewReaderSize(r, headBytes)
	// An error comes again from the scanner.
	if head, _ := buffered.Peek(headBytes); h5md.Recognise(head) || given == H5MD {
		if given == Data || given == XYZ {
			return 0, fmt.Errorf("%s is an HDF5 file and not in the format %s; read it as h5md", name, given)
		}
		return H5MD, nil
	}

	s := scan.New(buffered, name, scan.Syntax{Format: "a text file", MaxLine: headLine, InlineComments: true})
	// The format that the lines so far suggest. A data file's title can be anything.
	likely := Auto
	for line := 0; line < headLines && s.NextContent(); line++ {
		switch phrase := strings.ToLower(s.Phrase()); {
		case line == 0 && dumpLine.MatchString(phrase):
			return 0, fmt.Errorf("%s:%d: this is a LAMMPS dump, which Weft writes but does not read; "+
				"use write_data in LAMMPS, or convert a frame to extended XYZ with OVITO or ASE", name, s.Line)
		case given != Auto:
			return given, nil
		case boxLine.MatchString(phrase):
			return Data, nil
		case line == 0 && countLine.MatchString(phrase), likely != Data && latticeKey.Match(s.Text):
			likely = XYZ
		case likely == Auto && headerLine.MatchString(phrase):
			likely = Data
		}
	}
	switch {
	case cmp.Or(given, likely) != Auto:
		return cmp.Or(given, likely), nil
	case s.Err != nil:
		return 0, s.Err
	case s.Line == 0:
		return 0, fmt.Errorf("%s:1: the file is empty", name)
	}
	return 0, fmt.Errorf(`%s:1: this is not a LAMMPS data file, which has a line like "500 atoms", `+
		"nor extended XYZ, which starts with the atom count, nor H5MD; convert it to one of them", name)
}
