// Package rows writes a line of text for each atom of a snapshot, on all cores of all
// processes. The bytes do not depend on how many there are of either.
//
//	table, err := rows.New(s)
//	if err != nil {
//		return err
//	}
//	return table.Write(w, "id x y z\n", func(row []byte, s *snapshot.Snapshot, i int) []byte {
//		return rows.Vector(rows.Integer(row, s.ID[i]), s.Position, i)
//	})
package rows
