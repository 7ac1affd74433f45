// Package mpi binds the few calls of the system's MPI library that package
// comms needs, without cgo. It speaks the ABIs of Open MPI and of MPICH.
//
//	session, err := mpi.Start() // nil if no launcher started several processes
//	queue := mpi.NewQueue[string](session)
//	queue.Send(data, 1, 0, "greeting")
//	for len(queue.Poll()) == 0 {
//	}
//	session.Finalize()
//
// MPI runs at MPI_THREAD_FUNNELED: the thread that called [Start] must make every
// call, except for [Session.OnMainThread]. The default error handler stays in place,
// so a failed call ends the job with MPI's message.
package mpi
