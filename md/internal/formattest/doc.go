// Package formattest makes snapshots for the tests of the file formats.
//
//	whole := formattest.Gas(1000)
//	err := xyz.Write(w, formattest.Part(whole, first, end))
package formattest
