package mpi

// Watch has watcher make every call into MPI. It must come before Start.
func Watch(watcher func(call func())) {
	enter = func(function uintptr, arguments []uintptr) (result uintptr) {
		watcher(func() { result = invoke(function, arguments) })
		return result
	}
}
