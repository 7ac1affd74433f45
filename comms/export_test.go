package comms

// SetPieceBytes lowers the size at which messages are cut, until restore is called.
func SetPieceBytes(n int) (restore func()) {
	old := pieceBytes
	pieceBytes = n
	return func() { pieceBytes = old }
}
