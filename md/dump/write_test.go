package dump

import (
	"strings"
	"testing"

	"github.com/weft-hpc/weft/md/snapshot"
)

// The comparisons with other programs, and under MPI, are in package input.
func TestFlatTiltedBox(t *testing.T) {
	s := &snapshot.Snapshot{
		Lo: [3]float64{0, 0, -0.5}, Hi: [3]float64{8, 6, 0.5}, Tilt: [3]float64{0: -2}, Open: [3]bool{false, true, true}, Flat: true,
		Types: 1, ID: []int64{1}, Type: []int32{1}, Position: [][3]float64{{1, 2, 0}},
	}
	const want = "ITEM: BOX BOUNDS xy xz yz pp ff pp\n-2 8 -2\n0 6 0\n-0.5 0.5 0\nITEM: ATOMS id type x y z\n1 1 1 2 0\n"
	var got strings.Builder
	if err := Write(&got, s); err != nil || !strings.HasSuffix(got.String(), want) {
		t.Errorf("got %v and\n%s\nwant it to end in\n%s", err, &got, want)
	}
}
