package datafile

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/weft-hpc/weft/md/internal/rows"
	"github.com/weft-hpc/weft/md/internal/valid"
	"github.com/weft-hpc/weft/md/snapshot"
)

// Write writes s as a data file. [Read] returns it unchanged, but for the step, the
// time, the forces, a pair style without coefficients, and names that LAMMPS would
// not take. If there is no such file, as when ids do not increase or a value is not
// finite, Write returns an error and writes nothing.
//
// Under MPI each process passes its share and gets the same error. Only the writer
// of process 0 is used.
func Write(w io.Writer, s *snapshot.Snapshot) error {
	f := *s
	f.Force = nil
	table, err := rows.New(&f)
	if err == nil {
		err = valid.Agree(checkPairs(s))
	}
	if err != nil {
		return fmt.Errorf("cannot write a data file: %w", err)
	}
	var head strings.Builder
	writeHeader(&head, s, table.Atoms)
	writeLabels(&head, s)
	writeMasses(&head, s)
	writePairs(&head, s)
	writeHeading(&head, atomsSection, "atomic")
	if err := table.Write(w, head.String(), appendAtom); err != nil || !table.Velocity {
		return err
	}
	head.Reset()
	writeHeading(&head, velocitiesSection, "")
	return table.Write(w, head.String(), appendVelocity)
}

func appendAtom(row []byte, s *snapshot.Snapshot, i int) []byte {
	row = rows.Integer(rows.Integer(row, s.ID[i]), s.Type[i])
	return rows.Image(rows.Vector(row, s.Position, i), s.Image, i)
}

func appendVelocity(row []byte, s *snapshot.Snapshot, i int) []byte {
	return rows.Vector(rows.Integer(row, s.ID[i]), s.Velocity, i)
}

func writeHeader(w io.Writer, f *snapshot.Snapshot, atoms int) {
	fmt.Fprint(w, ownTitle)
	if f.Units != "" {
		fmt.Fprint(w, ", units = ", f.Units)
	}
	if f.Flat {
		fmt.Fprint(w, flatRemark)
	}
	if f.Open != [3]bool{} {
		flag := map[bool]string{false: " p", true: " f"}
		fmt.Fprint(w, ", boundary =", flag[f.Open[0]], flag[f.Open[1]], flag[f.Open[2]])
	}
	fmt.Fprintf(w, "\n\n%d atoms\n%d atom types\n\n", atoms, f.Types)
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
