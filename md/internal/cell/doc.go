// Package cell converts between a box given by three edges in any orientation
// and the lower-triangular box of a snapshot.
//
//	err := cell.Place(s, origin, [3][3]float64{a, b, c})
package cell
