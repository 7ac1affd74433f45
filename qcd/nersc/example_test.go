package nersc_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
	"github.com/weft-hpc/weft/qcd/nersc"
)

func Example() {
	folder := lattice.Must(os.MkdirTemp("", "nersc"))
	defer func() { _ = os.RemoveAll(folder) }()
	path := filepath.Join(folder, "gauge.1000")

	u := lattice.Must(qcd.NewGauge(lattice.Must(lattice.New([]int{4, 4, 4, 8}))))
	if err := nersc.Write(path, u, nersc.Format{Rows: nersc.TwoRows}); err != nil {
		log.Fatal(err)
	}

	header := lattice.Must(nersc.ReadHeader(path))
	v := lattice.Must(qcd.NewGauge(lattice.Must(lattice.New(header.Extents[:])), lattice.Single))
	_, err := nersc.Read(path, v)
	fmt.Println(header.Extents, header.Format, header.Plaquette, err)
	// Output: [4 4 4 8] 4D_SU3_GAUGE IEEE64BIG 1 <nil>
}
