// Package figure draws a run as one PNG: panels of curves, and a view of the atoms.
//
//	atoms := figure.Sample(s) // on every process
//	if process.Index() == 0 {
//		err = figure.Write(file, &figure.Figure{Title: "Melt", Panels: panels, Atoms: atoms})
//	}
package figure
