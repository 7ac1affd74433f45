package flow

import (
	"bytes"
	"encoding/gob"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
)

// lead runs do in process 0, and returns its error in all.
func lead(do func() error) (err error) {
	if process.Index() == 0 {
		err = do()
	}
	return process.Agree(err)
}

// share runs get in process 0, and returns its outcome in all.
func share[T any](get func() (T, error)) (value T, err error) {
	if process.Count() == 1 {
		return get()
	}
	var message bytes.Buffer
	if err := lead(func() (err error) {
		if value, err = get(); err != nil {
			return err
		}
		return gob.NewEncoder(&message).Encode(value)
	}); err != nil {
		return value, err
	}
	if sent := process.Gather(message.Bytes())[0]; process.Index() != 0 {
		err = gob.NewDecoder(bytes.NewReader(sent)).Decode(&value)
	}
	return value, process.Agree(err)
}

// largest returns the largest number of any process.
func largest(n int64) int64 {
	values := []float64{float64(n)}
	process.Reduce(values, comms.Max)
	return int64(values[0])
}
