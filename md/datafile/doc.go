// Package datafile reads and writes LAMMPS data files of atom style atomic.
//
//	f, err := datafile.Read("liquid.data")
//	if err != nil {
//		return err // liquid.data:17: atom id 3 is already on line 15; give each atom its own id
//	}
//	fmt.Println(len(f.ID), "atoms, the first at", f.Position[0])
//
// Whatever a snapshot cannot hold, such as bonds or charges, is refused by name
// and never dropped. docs/data-files.md lists what is accepted, and the limits.
package datafile
