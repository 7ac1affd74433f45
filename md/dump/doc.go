// Package dump writes LAMMPS text dumps, which OVITO, VMD, ASE and MDAnalysis open.
// A trajectory is one frame after another:
//
//	err := dump.Write(file, s)
//
// docs/xyz-and-dump.md describes a frame.
package dump
