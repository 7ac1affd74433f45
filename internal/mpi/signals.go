package mpi

// handlers holds an opaque struct sigaction for each standard signal.
var handlers [32][256]byte

// keepSignals runs body and then puts Go's signal handlers back. UCX and other
// parts of an MPI library install their own, which would turn a nil dereference
// from a panic into a crash.
func keepSignals(body func()) {
	sigaction := systemSymbol("sigaction")
	if sigaction == 0 {
		body()
		return
	}
	for n := 1; n < len(handlers); n++ {
		invoke(sigaction, []uintptr{uintptr(n), 0, address(handlers[n][:])})
	}
	body()
	for n := 1; n < len(handlers); n++ {
		// A signal that was unhandled may be one that the library now relies on.
		if handler := [8]byte(handlers[n][:]); handler != [8]byte{} {
			invoke(sigaction, []uintptr{uintptr(n), address(handlers[n][:]), 0})
		}
	}
}
