// Package checkpoint saves the state of a molecular dynamics run, and loads it
// on any number of processes.
//
//	f, err := checkpoint.Claim("run.ckpt", false)
//	err = f.Save(&checkpoint.Content{Header: settings, ID: id, Type: types, Position: x, Velocity: v, Image: n})
//	err = f.Close()
//
//	c, err := checkpoint.Load("run.ckpt")
//
// A kill, a power cut or a full disk leaves the last checkpoint whole, and a
// damaged one is refused.
//
// Under MPI every call but Recognise is collective, and gives all processes the
// same error. Only process 0 touches the file, and atoms travel in bounded
// pieces. docs/checkpoint-format.md gives the byte layout.
package checkpoint
