package input_test

import (
	"fmt"
	"log"

	"github.com/weft-hpc/weft/md/input"
)

func ExampleRead() {
	for _, path := range []string{"../datafile/testdata/mixture.data", "../xyz/testdata/mixture.xyz"} {
		s, err := input.Read(path, input.Auto, -1)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(len(s.ID), "atoms with masses", s.Mass)
	}
	// Output:
	// 3 atoms with masses [1 2.5]
	// 3 atoms with masses [2.5 1]
}
