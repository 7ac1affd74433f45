package checkpoint

import (
	"errors"
	"io/fs"
	"syscall"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/internal/claim"
)

// ErrBusy means that a running job is writing the file.
var ErrBusy = claim.ErrBusy

// causes are the errors that errors.Is finds in all processes or in none.
var causes = [...]error{fs.ErrExist, fs.ErrNotExist, fs.ErrPermission, fs.ErrClosed, ErrBusy, syscall.ENOSPC, syscall.EFBIG}

// remoteError is another process's error: a byte with one bit for each of the
// causes, and then the text.
type remoteError string

func (e remoteError) Error() string { return string(e[1:]) }

func (e remoteError) Is(target error) bool {
	for i, cause := range causes {
		if e[0]>>i&1 != 0 && errors.Is(cause, target) {
			return true
		}
	}
	return false
}

// agree gives all processes the error of the first that has one. Unlike
// process.Agree, it keeps the causes.
func agree(err error) error {
	var message []byte
	if err != nil {
		message = append([]byte{0}, err.Error()...)
		for i, cause := range causes {
			if errors.Is(err, cause) {
				message[0] |= 1 << i
			}
		}
	}
	for i, other := range process.Gather(message) {
		if len(other) == 0 {
			continue
		}
		if i == process.Index() {
			return err
		}
		return remoteError(other)
	}
	return nil
}
