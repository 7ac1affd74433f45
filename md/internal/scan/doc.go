// Package scan cuts the text formats into lines and words, and parses numbers. It
// takes gzip, any line ending, tabs and a byte-order mark.
//
//	s := scan.New(r, path, syntax)
//	for s.NextContent() {
//		sum += s.Number(0, "mass")
//	}
//	return s.Err // masses.txt:3: mass "x" is not a number; write it like -1.5 or 2e-3
package scan
