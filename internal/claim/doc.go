// Package claim gives one process the sole right to write a file, and ways to
// write it that survive a kill or a full disk.
//
//	c, err := claim.New("run.ckpt", false)
//	err = c.Replace(func(w io.Writer) error { _, err := w.Write(state); return err })
//	err = c.Release()
//
// Two hidden files lie beside NAME: the lock .NAME.weft-lock and, while a new
// version is being built, the draft .NAME.weft-new. Those that a killed job
// leaves block nobody, and the next claim removes them.
package claim
