// Package h5md writes molecular dynamics trajectories as H5MD files that
// MDAnalysis opens with no options, resumes them in place, and reads frames of
// its own and other programs' files.
//
// The writing happens in the background. Whenever the process is killed, and
// whenever another process opens the file, every frame in it is whole.
//
//	w, err := h5md.Create("md.h5md", h5md.Header{ID: ids, Position: true}, false)
//	err = w.WriteFrame(func(f *h5md.Frame) {
//		f.Step, f.Time, f.Edges = step, time, edges
//		copy(f.Position, positions)
//	})
//	err = w.Close()
//
// docs/trajectory.md describes the file.
package h5md
