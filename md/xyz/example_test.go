package xyz_test

import (
	"fmt"
	"log"
	"os"

	"github.com/weft-hpc/weft/md/snapshot"
	"github.com/weft-hpc/weft/md/xyz"
)

func ExampleRead() {
	s, err := xyz.Read("testdata/mixture.xyz", -1, 0, 1)
	if err != nil {
		log.Fatal(err)
	}
	for i, t := range s.Type {
		fmt.Println(s.Names[t-1], "of type", t, "is at", s.Position[i])
	}
	// Output:
	// Kr of type 1 is at [0.25 0.5 0.75]
	// Ar of type 2 is at [2.5 2 0.3]
	// Kr of type 1 is at [1.5 2 3]
}

func ExampleWrite() {
	dimer := &snapshot.Snapshot{
		Units: "lj", Hi: [3]float64{8, 8, 8}, Types: 2, Names: []string{"A", "B"},
		ID: []int64{1, 2}, Type: []int32{1, 2}, Position: [][3]float64{{0, 0, 0}, {1.125, 0, 0}},
	}
	if err := xyz.Write(os.Stdout, dimer); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 2
	// Lattice="8 0 0 0 8 0 0 0 8" Origin="0 0 0" pbc="T T T" Properties=species:S:1:pos:R:3:id:I:1:type:I:1 Step=0 Time=0 units=lj weft_types=2 weft_names="A B"
	// C 0 0 0 1 1
	// N 1.125 0 0 2 2
}
