package comms

import "time"

// SetPieceBytes lowers the size at which messages are cut, until restore is called.
func SetPieceBytes(n int) (restore func()) {
	old := pieceBytes
	pieceBytes = n
	return func() { pieceBytes = old }
}

// MPIBytes is a size at which every collective that can goes through MPI's own.
const MPIBytes = max(mpiBroadcastBytes, mpiPartBytes)

// Desert agrees to a broadcast through MPI from rank 0, and then wrecks the
// network instead of joining it.
func (c *Comm) Desert(data []byte, reason string) {
	c.broadcastTree(0, data, true)
	c.AllReduce([]float64{0}, Max)
	time.Sleep(300 * time.Millisecond) // lest rank 0 hear of it before it has begun
	n := c.world.job.network
	n.lock()
	defer n.mutex.Unlock()
	n.wreck(&RemoteError{n.session.Index, reason})
}
