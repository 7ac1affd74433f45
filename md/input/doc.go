// Package input reads the start of a run from a file in any format that Weft knows,
// which it tells by the content and never by the name.
//
//	s, err := input.Read("start.dat", input.Auto, -1)
package input
