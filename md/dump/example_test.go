package dump_test

import (
	"log"
	"os"

	"github.com/weft-hpc/weft/md/dump"
	"github.com/weft-hpc/weft/md/snapshot"
)

func ExampleWrite() {
	dimer := &snapshot.Snapshot{
		Step: 100, Hi: [3]float64{8, 8, 8}, Open: [3]bool{2: true}, Types: 1,
		ID: []int64{1, 2}, Type: []int32{1, 1},
		Position: [][3]float64{{0, 0, 4}, {1.125, 0, 4}},
		Velocity: [][3]float64{{-0.1, 0, 0}, {0.1, 0, 0}},
	}
	if err := dump.Write(os.Stdout, dimer); err != nil {
		log.Fatal(err)
	}
	// Output:
	// ITEM: TIMESTEP
	// 100
	// ITEM: NUMBER OF ATOMS
	// 2
	// ITEM: BOX BOUNDS pp pp ff
	// 0 8
	// 0 8
	// 0 8
	// ITEM: ATOMS id type x y z vx vy vz
	// 1 1 0 0 4 -0.1 0 0
	// 2 1 1.125 0 4 0.1 0 0
}
