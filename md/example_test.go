package md_test

import (
	"context"
	"fmt"
	"log"

	"github.com/weft-hpc/weft/md"
)

func Example() {
	state, err := md.FCC([3]int{5, 5, 5}, 0.8442)
	if err != nil {
		log.Fatal(err)
	}
	state.Thermalize(1.44, md.LJ, 1)
	sim, err := md.New(state, md.Config{
		Potential: md.LennardJones{Epsilon: 1, Sigma: 1, Cutoff: 2.5},
		TimeStep:  0.005,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer sim.Close()
	fmt.Printf("potential %.7f\n", sim.Thermo().Potential)
	if err := sim.Run(context.Background(), 100); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("total %.2f at time %g\n", sim.Thermo().Total, sim.Thermo().Time)
	// Output:
	// potential -6.7733681
	// total -4.63 at time 0.5
}
