package hdf5_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/weft-hpc/weft/internal/hdf5"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	dir, err := os.MkdirTemp("", "hdf5")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()

	f, err := hdf5.Create(filepath.Join(dir, "u.h5"))
	check(err)
	d, err := f.NewDataset(hdf5.Float64, []int{2, 3})
	check(err)
	check(f.Link(d, "/u"))
	check(hdf5.Write(d, 0, []float64{1, 2, 3, 4, 5, 6}))

	row := make([]float32, 3)
	check(hdf5.Read(row, d, 1))
	check(f.Close())
	fmt.Println(row)
	// Output: [4 5 6]
}
