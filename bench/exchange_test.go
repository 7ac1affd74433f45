package bench_test

import (
	"slices"
	"testing"

	"github.com/weft-hpc/weft/bench"
	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/internal/mpitest"
	"github.com/weft-hpc/weft/lattice"
)

func TestMain(m *testing.M) { mpitest.Main(m) }

func TestUnderMPI(t *testing.T) { mpitest.Run(t, "TestMPICollectivesAreMeasuredWhereTheyApply") }

func TestMPICollectivesAreMeasuredWhereTheyApply(t *testing.T) {
	suite, err := bench.NewSuite(lattice.Options{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	suite.Duration = 0
	r, err := suite.Run(t.Context(), bench.Collectives, bench.Double, []int{20000})
	measured := slices.ContainsFunc(r.Exchanges, func(e bench.Exchange) bool { return e.Strategy == "all-to-all mpi" })
	if err != nil || measured != mpitest.Launched() {
		t.Errorf("%v, with %+v", err, r.Exchanges)
	}
}

func TestMessagesAtSixtyFourRanks(t *testing.T) {
	suite, err := bench.NewSuite(lattice.Options{Decomposition: comms.Cartesian{4, 4, 4}})
	if err != nil {
		t.Fatal(err)
	}
	suite.Duration = 0
	got := map[string]int64{}
	for c, grid := range map[bench.Case][]int{bench.Halo: {16, 20, 24}, bench.Collectives: {1}} {
		r, err := suite.Run(t.Context(), c, bench.Double, grid)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range r.Exchanges {
			got[e.Strategy] = e.Messages
		}
	}
	for strategy, want := range map[string]int64{"faces": 6, "all-to-all mesh": 14, "all-to-all direct": 63, "all-reduce butterfly": 6} {
		if got[strategy] != want {
			t.Errorf("%s sends %d messages, want %d", strategy, got[strategy], want)
		}
	}
}
