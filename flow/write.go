package flow

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/weft-hpc/weft/internal/claim"
)

func makeFolder(of string) error { return os.MkdirAll(filepath.Dir(of), 0o777) }

// take claims a file, and makes its folder.
func take(path string) (*claim.Claim, error) {
	if err := makeFolder(path); err != nil {
		return nil, err
	}
	return claim.New(path, true)
}

// inTurn waits for a file that jobs hold only as they start, since those of a job
// array start together.
func inTurn(write func() error) error {
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		if err := write(); !errors.Is(err, claim.ErrBusy) || time.Since(start) > time.Minute {
			return err
		}
	}
}

func replace(path string, write func(io.Writer) error) error {
	return inTurn(func() error {
		c, err := take(path)
		if err != nil {
			return err
		}
		return errors.Join(c.Replace(write), c.Release())
	})
}
