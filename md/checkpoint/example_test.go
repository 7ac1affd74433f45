package checkpoint_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/weft-hpc/weft/md/checkpoint"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	dir, err := os.MkdirTemp("", "checkpoint")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "run.ckpt")

	f, err := checkpoint.Claim(path, false)
	check(err)
	check(f.Save(&checkpoint.Content{
		Header: []byte(`{"step":100}`),
		ID:     []int64{7}, Type: []int32{1}, Image: [][3]int32{{0, -1, 0}},
		Position: [][3]float64{{1, 2, 3}}, Velocity: [][3]float64{{0.5, 0, 0}},
	}))
	check(f.Close())

	c, err := checkpoint.Load(path)
	check(err)
	fmt.Println(string(c.Header), c.ID, c.Position)
	// Output: {"step":100} [7] [[1 2 3]]
}
