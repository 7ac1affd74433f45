// Package xyz reads and writes extended XYZ, the format of ASE, OVITO and libAtoms.
//
//	s, err := xyz.Read("run.xyz", -1, 0, 1) // the last frame, whole
//	if err != nil {
//		return err // run.xyz:5: coordinate "1,5" is not a number; write it like -1.5 or 2e-3
//	}
//	return xyz.Write(os.Stdout, s)
//
// Charges and bonds are refused by name and never dropped. docs/xyz-and-dump.md lists
// what is accepted, and the limits.
package xyz
