// Package nersc reads and writes gauge fields in the NERSC archive format, which
// Grid, Chroma, MILC and CPS share: a text header, and then the links.
//
//	header, err := nersc.ReadHeader("ckpoint_lat.1000")
//	g, err := lattice.New(header.Extents[:])
//	u, err := qcd.NewGauge(g)
//	_, err = nersc.Read("ckpoint_lat.1000", u)
//
// Under MPI every call but [Check] is collective, and process 0 alone touches the file.
package nersc
