// Package ids gathers the atoms of a text file by their ids: it picks those of one
// process's share, and sorts them in place.
//
//	if keep.Has(id) {
//		rows.Add(id, scanner.Line, keep.Room(atoms))
//	}
//	...
//	ids.Permute(rows.Order(scanner), func(i, j int32) { ids.SwapAtoms(s, i, j) })
package ids
