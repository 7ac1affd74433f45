// Package funnel puts work that waits for many messages on MPI's thread.
package funnel

import "github.com/weft-hpc/weft/comms"

// Bind returns a function that calls f through [comms.OnMPIThread] and allocates
// nothing. It must not be called from two goroutines at once.
func Bind[Argument, Result any](f func(Argument) Result) func(Argument) Result {
	var argument, none Argument
	var result Result
	call := func() { result = f(argument) }
	return func(a Argument) Result {
		argument = a
		comms.OnMPIThread(call)
		argument = none
		return result
	}
}
