package claim_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/weft-hpc/weft/internal/claim"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	dir, err := os.MkdirTemp("", "claim")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "state")

	c, err := claim.New(path, false)
	check(err)
	check(c.Replace(func(w io.Writer) error {
		_, err := io.WriteString(w, "step 100")
		return err
	}))
	_, err = claim.New(path, true)
	fmt.Println("busy:", errors.Is(err, claim.ErrBusy))
	check(c.Release())
	// Output: busy: true
}
