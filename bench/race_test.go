package bench_test

import (
	"testing"

	"github.com/weft-hpc/weft/bench"
	"github.com/weft-hpc/weft/lattice"
)

func TestRaceComparesWithThePeersThatRan(t *testing.T) {
	suite, err := bench.NewSuite(lattice.Options{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	entries, err := suite.Race(t.Context(), []int{4, 4, 4}, 40, 1)
	if err != nil || len(entries) != 4 {
		t.Fatal(entries, err)
	}
	for i := 0; i < len(entries); i += 2 {
		rival, weft := entries[i], entries[i+1]
		if rival.Rate == 0 && (rival.Settings != "not installed" || weft.Ratio != 0) || rival.Rate > 0 && weft.Ratio != weft.Rate/rival.Rate || weft.Rate <= 0 {
			t.Errorf("%+v against %+v", weft, rival)
		}
	}
}
