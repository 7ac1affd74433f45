package xyz

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/weft-hpc/weft/md/internal/cell"
	"github.com/weft-hpc/weft/md/internal/rows"
	"github.com/weft-hpc/weft/md/snapshot"
)

// Write writes s as one frame. [Read] returns it unchanged, but for the pair
// coefficients and names that are not single words. It writes nothing if s is not
// valid, as when ids do not increase or a value is not finite.
//
// ASE takes only chemical symbols as species. So unless every name is one, type 1 is
// written as C, type 2 as N, and so on, and the names go in the key weft_names.
//
// Under MPI each process passes its share and gets the same error. Only the writer
// of process 0 is used.
func Write(w io.Writer, s *snapshot.Snapshot) error {
	table, err := rows.New(s)
	if err != nil {
		return fmt.Errorf("cannot write extended XYZ: %w", err)
	}
	// Each type's species and mass are formatted once.
	species, masses := make([]string, s.Types), make([][]byte, s.Types)
	chemical := len(s.Names) > 0 && !slices.ContainsFunc(s.Names, func(name string) bool {
		e, ok := findElement(name)
		return !ok || e.symbol != name
	})
	for t := range species {
		if species[t] = standIn(t+1) + " "; chemical {
			species[t] = s.Names[t] + " "
		}
		if len(s.Mass) > 0 {
			masses[t] = rows.Number(nil, s.Mass[t])
		}
	}

	var head strings.Builder
	fmt.Fprintln(&head, table.Atoms)
	writeBox(&head, s)
	writeProperties(&head, s, table)
	writeRun(&head, s)
	writeTypes(&head, s)
	return table.Write(w, head.String()+"\n", func(row []byte, s *snapshot.Snapshot, i int) []byte {
		row = rows.Vector(append(row, species[s.Type[i]-1]...), s.Position, i)
		row = append(rows.Integer(rows.Integer(row, s.ID[i]), s.Type[i]), masses[s.Type[i]-1]...)
		return rows.Vector(rows.Image(rows.Vector(row, s.Velocity, i), s.Image, i), s.Force, i)
	})
}

func quoted(numbers ...float64) string {
	var text []byte
	for _, x := range numbers {
		text = rows.Number(text, x)
	}
	return `"` + string(text[:len(text)-1]) + `"`
}

func writeBox(w io.Writer, s *snapshot.Snapshot) {
	edges := cell.Edges(s)
	flag := map[bool]string{false: "T", true: "F"}
	fmt.Fprintf(w, `Lattice=%s Origin=%s pbc="%s %s %s"`, quoted(slices.Concat(edges[0][:], edges[1][:], edges[2][:])...),
		quoted(s.Lo[:]...), flag[s.Open[0]], flag[s.Open[1]], flag[s.Open[2]])
	// The length of an edge is rounded, so adding it need not give Hi back.
	if s.Hi != [3]float64{s.Lo[0] + edges[0][0], s.Lo[1] + edges[1][1], s.Lo[2] + edges[2][2]} {
		fmt.Fprintf(w, " %s=%s", hiKey, quoted(s.Hi[:]...))
	}
}

func writeProperties(w io.Writer, s *snapshot.Snapshot, table *rows.Table) {
	idKind := "I"
	if table.MaxID > math.MaxInt32 {
		idKind = "S" // ASE holds a column of integers in 32 bits
	}
	fmt.Fprintf(w, " Properties=species:S:1:pos:R:3:id:%s:1:type:I:1", idKind)
	if len(s.Mass) > 0 {
		fmt.Fprint(w, ":masses:R:1")
	}
	if table.Velocity {
		fmt.Fprint(w, ":velo:R:3")
	}
	if table.Image {
		fmt.Fprint(w, ":image:I:3")
	}
	if table.Force {
		fmt.Fprint(w, ":forces:R:3")
	}
}

func writeRun(w io.Writer, s *snapshot.Snapshot) {
	fmt.Fprintf(w, " Step=%d Time=%v", s.Step, s.Time)
	if s.Units != "" {
		fmt.Fprint(w, " units=", s.Units)
	}
	if s.Flat {
		fmt.Fprint(w, " dimension=2")
	}
}

// writeTypes writes what the rows cannot tell: the names behind stand-ins, and the
// types that no atom has.
func writeTypes(w io.Writer, s *snapshot.Snapshot) {
	fmt.Fprintf(w, " %s=%d", typesKey, s.Types)
	notWord := func(name string) bool {
		return name == "" || strings.ContainsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	}
	if len(s.Names) > 0 && !slices.ContainsFunc(s.Names, notWord) {
		fmt.Fprintf(w, ` %s="%s"`, namesKey, strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(strings.Join(s.Names, " ")))
	}
	if len(s.Mass) > 0 {
		fmt.Fprintf(w, " %s=%s", massesKey, quoted(s.Mass...))
	}
}
