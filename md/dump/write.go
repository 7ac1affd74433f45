package dump

import (
	"fmt"
	"io"
	"strings"

	"github.com/weft-hpc/weft/md/internal/rows"
	"github.com/weft-hpc/weft/md/snapshot"
)

// Write writes s as one frame, with the columns id, type, x, y and z, and then the
// image flags, velocities and forces that s has. It writes nothing if s is not valid,
// as when ids do not increase or a value is not finite.
//
// Under MPI each process passes its share and gets the same error. Only the writer
// of process 0 is used.
func Write(w io.Writer, s *snapshot.Snapshot) error {
	table, err := rows.New(s)
	if err != nil {
		return fmt.Errorf("cannot write a dump: %w", err)
	}
	// The optional items UNITS and TIME are left out, since not every reader takes them.
	var head strings.Builder
	fmt.Fprintf(&head, "ITEM: TIMESTEP\n%d\nITEM: NUMBER OF ATOMS\n%d\n", s.Step, table.Atoms)
	writeBox(&head, s)
	head.WriteString("ITEM: ATOMS id type x y z")
	if table.Image {
		head.WriteString(" ix iy iz")
	}
	if table.Velocity {
		head.WriteString(" vx vy vz")
	}
	if table.Force {
		head.WriteString(" fx fy fz")
	}
	return table.Write(w, head.String()+"\n", appendAtom)
}

func writeBox(w io.Writer, s *snapshot.Snapshot) {
	flag := map[bool]string{false: "pp", true: "ff"}
	// To LAMMPS a flat system is periodic along z.
	flags := fmt.Sprint(flag[s.Open[0]], " ", flag[s.Open[1]], " ", flag[s.Open[2] && !s.Flat])
	if s.Tilt == [3]float64{} {
		fmt.Fprintln(w, "ITEM: BOX BOUNDS", flags)
		for axis := range 3 {
			fmt.Fprintln(w, s.Lo[axis], s.Hi[axis])
		}
		return
	}
	// The bounds of a tilted box are those of the cuboid around it.
	xy, xz, yz := s.Tilt[0], s.Tilt[1], s.Tilt[2]
	fmt.Fprintln(w, "ITEM: BOX BOUNDS xy xz yz", flags)
	fmt.Fprintln(w, s.Lo[0]+min(0, xy, xz, xy+xz), s.Hi[0]+max(0, xy, xz, xy+xz), xy)
	fmt.Fprintln(w, s.Lo[1]+min(0, yz), s.Hi[1]+max(0, yz), xz)
	fmt.Fprintln(w, s.Lo[2], s.Hi[2], yz)
}

func appendAtom(row []byte, s *snapshot.Snapshot, i int) []byte {
	row = rows.Integer(rows.Integer(row, s.ID[i]), s.Type[i])
	row = rows.Image(rows.Vector(row, s.Position, i), s.Image, i)
	return rows.Vector(rows.Vector(row, s.Velocity, i), s.Force, i)
}
