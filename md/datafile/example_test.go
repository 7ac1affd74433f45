package datafile_test

import (
	"fmt"
	"log"
	"os"

	"github.com/weft-hpc/weft/md/datafile"
	"github.com/weft-hpc/weft/md/snapshot"
)

func ExampleRead() {
	f, err := datafile.Read("testdata/mixture.data")
	if err != nil {
		log.Fatal(err)
	}
	for i, id := range f.ID {
		fmt.Println("atom", id, "of mass", f.Mass[f.Type[i]-1], "is at", f.Position[i])
	}
	// Output:
	// atom 4 of mass 2.5 is at [0.25 0.5 0.75]
	// atom 12 of mass 1 is at [2.5 2 0.3]
	// atom 70 of mass 1 is at [1.5 2 3]
}

func ExampleWrite() {
	dimer := &snapshot.Snapshot{
		Units:    "lj",
		Hi:       [3]float64{8, 8, 8},
		Types:    1,
		ID:       []int64{1, 2},
		Type:     []int32{1, 1},
		Position: [][3]float64{{0, 0, 0}, {1.125, 0, 0}},
	}
	if err := datafile.Write(os.Stdout, dimer); err != nil {
		log.Fatal(err)
	}
	// Output:
	// LAMMPS data file written by Weft, units = lj
	//
	// 2 atoms
	// 1 atom types
	//
	// 0 8 xlo xhi
	// 0 8 ylo yhi
	// 0 8 zlo zhi
	//
	// Atoms # atomic
	//
	// 1 1 0 0 0
	// 2 1 1.125 0 0
}

func ExampleReadShare() {
	for share := range 2 {
		f, err := datafile.ReadShare("testdata/mixture.data", share, 2)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(f.ID)
	}
	// Output:
	// [4]
	// [12 70]
}
