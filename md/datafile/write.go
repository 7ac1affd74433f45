package datafile

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/weft-hpc/weft/md/snapshot"
)

// Write writes f as a data file that [Read] returns unchanged. If there is no
// such file, as when ids do not increase or a value is not finite, it returns
// an error and writes nothing.
func Write(w io.Writer, f *snapshot.Snapshot) error {
	if err := check(f); err != nil {
		return fmt.Errorf("cannot write a data file: %w", err)
	}
	// A bufio.Writer keeps its first error for Flush.
	b := bufio.NewWriterSize(w, 1<<16)
	writeHeader(b, f)
	writeLabels(b, f)
	writeMasses(b, f)
	writePairs(b, f)
	writeAtoms(b, f)
	writeVelocities(b, f)
	return b.Flush()
}

func writeHeader(w io.Writer, f *snapshot.Snapshot) {
	fmt.Fprint(w, "LAMMPS data file written by Weft")
	if f.Units != "" {
		fmt.Fprint(w, ", units = ", f.Units)
	}
	fmt.Fprintf(w, "\n\n%d atoms\n%d atom types\n\n", len(f.ID), f.Types)
	for axis, keyword := range boundsKeywords {
		fmt.Fprintln(w, f.Lo[axis], f.Hi[axis], keyword)
	}
	// Even a tilt of zero would put LAMMPS on its slower triclinic path.
	if f.Tilt != [3]float64{} {
		fmt.Fprintln(w, f.Tilt[0], f.Tilt[1], f.Tilt[2], tiltKeyword)
	}
}

func writeHeading(w io.Writer, section, style string) {
	if style != "" {
		section += " # " + style
	}
	fmt.Fprintf(w, "\n%s\n\n", section)
}

// writeLabels leaves the names out unless LAMMPS would take all of them as labels.
func writeLabels(w io.Writer, f *snapshot.Snapshot) {
	distinct := slices.Compact(slices.Sorted(slices.Values(f.Names)))
	if len(distinct) != f.Types || slices.ContainsFunc(f.Names, func(name string) bool { return !labelWord.MatchString(name) }) {
		return
	}
	writeHeading(w, labelsSection, "")
	for i, name := range f.Names {
		fmt.Fprintln(w, i+1, name)
	}
}

func writeMasses(w io.Writer, f *snapshot.Snapshot) {
	if len(f.Mass) == 0 {
		return
	}
	writeHeading(w, massesSection, "")
	for i, mass := range f.Mass {
		fmt.Fprintln(w, i+1, mass)
	}
}

func writePairs(w io.Writer, f *snapshot.Snapshot) {
	if len(f.Pairs) == 0 {
		return
	}
	section := pairIJSection
	if len(f.Pairs) == f.Types {
		section = pairSection
	}
	writeHeading(w, section, f.PairStyle)
	for _, p := range f.Pairs {
		if section == pairIJSection {
			fmt.Fprint(w, p.I, " ")
		}
		fmt.Fprint(w, p.J, p.Epsilon, p.Sigma)
		if p.Cutoff != 0 {
			fmt.Fprint(w, " ", p.Cutoff)
		}
		fmt.Fprintln(w)
	}
}

func writeAtoms(w io.Writer, f *snapshot.Snapshot) {
	writeHeading(w, atomsSection, "atomic")
	var row []byte
	for i, id := range f.ID {
		row = strconv.AppendInt(row[:0], id, 10)
		row = strconv.AppendInt(append(row, ' '), int64(f.Type[i]), 10)
		row = appendVector(row, f.Position[i])
		if len(f.Image) > 0 {
			for _, n := range f.Image[i] {
				row = strconv.AppendInt(append(row, ' '), int64(n), 10)
			}
		}
		row = append(row, '\n')
		_, _ = w.Write(row)
	}
}

func writeVelocities(w io.Writer, f *snapshot.Snapshot) {
	if len(f.Velocity) == 0 {
		return
	}
	writeHeading(w, velocitiesSection, "")
	var row []byte
	for i, id := range f.ID {
		row = append(appendVector(strconv.AppendInt(row[:0], id, 10), f.Velocity[i]), '\n')
		_, _ = w.Write(row)
	}
}

func appendVector(row []byte, v [3]float64) []byte {
	for _, x := range v {
		row = strconv.AppendFloat(append(row, ' '), x, 'g', -1, 64)
	}
	return row
}
