package bench_test

import (
	"context"
	"fmt"

	"github.com/weft-hpc/weft/bench"
	"github.com/weft-hpc/weft/lattice"
)

func ExampleSuite_Run() {
	suite := lattice.Must(bench.NewSuite(lattice.Options{Threads: 1}))
	suite.Duration = 0
	r := lattice.Must(suite.Run(context.Background(), bench.Laplacian, bench.Double, []int{16, 16, 16}))
	fmt.Println(r.Case, "works on", r.Footprint, "and is measured in", r.Unit)
	// Output: laplacian works on 64 KiB and is measured in Msites/s
}

func ExampleSweep() {
	jobs := lattice.Must(bench.Sweep(bench.Wilson, []bench.Precision{bench.Single}, lattice.Options{}))
	fmt.Println(jobs[0].Grid, "to", jobs[len(jobs)-1].Grid)
	// Output: [2 2 2 4] to [32 32 32 32]
}
