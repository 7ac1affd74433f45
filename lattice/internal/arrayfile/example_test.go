package arrayfile_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/weft-hpc/weft/lattice/internal/arrayfile"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	dir, err := os.MkdirTemp("", "arrayfile")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "u.h5")

	u := []float64{1, 2, 3, 4, 5, 6}
	a := arrayfile.Array{Dims: []int{2, 3}, Shape: "real", Sites: "all"}
	check(arrayfile.Save(path, a, func(first, end int, data []float64) { copy(data, u[3*first:3*end]) }))
	check(arrayfile.Load(path, "", a, func(first, end int, data []float32) { fmt.Println(first, end, data) }))
	// Output: 0 2 [1 2 3 4 5 6]
}
