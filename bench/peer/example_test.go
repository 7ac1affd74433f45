package peer_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/weft-hpc/weft/bench/peer"
	"github.com/weft-hpc/weft/md/snapshot"
)

func ExampleLAMMPS() {
	dimer := &snapshot.Snapshot{
		Hi:       [3]float64{8, 8, 8},
		Types:    1,
		ID:       []int64{1, 2},
		Type:     []int32{1, 1},
		Position: [][3]float64{{0, 0, 0}, {1.5, 0, 0}},
	}
	job := peer.Job{System: dimer, Cutoff: 2.5, TimeStep: 0.005, Steps: 100}
	switch r, err := peer.LAMMPS(context.Background(), job, peer.Exact); {
	case errors.Is(err, peer.ErrNotInstalled):
		fmt.Println("nothing to compare with")
	case err != nil:
		log.Fatal(err)
	default:
		fmt.Println("LAMMPS", r.Version, "ends with an energy of", r.Potential+r.Kinetic)
	}
}
