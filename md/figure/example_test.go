package figure_test

import (
	"bytes"
	"fmt"
	"image/png"
	"log"

	"github.com/weft-hpc/weft/md/figure"
	"github.com/weft-hpc/weft/md/snapshot"
)

func ExampleWrite() {
	dimer := &snapshot.Snapshot{
		Hi: [3]float64{4, 4, 4}, Types: 1,
		ID: []int64{1, 2}, Type: []int32{1, 1}, Position: [][3]float64{{1, 2, 2}, {2.1, 2, 2}},
	}
	cooling := figure.Curve{X: []float64{0, 1, 2}, Y: []float64{1.4, 0.9, 0.7}}
	var file bytes.Buffer
	err := figure.Write(&file, &figure.Figure{
		Title:  "A dimer",
		Panels: []figure.Panel{{Title: "Temperature", XLabel: "time", Curves: []figure.Curve{cooling}}},
		Atoms:  figure.Sample(dimer),
	})
	if err != nil {
		log.Fatal(err)
	}
	size, err := png.DecodeConfig(&file)
	fmt.Println(size.Width, "by", size.Height, err)
	// Output: 988 by 462 <nil>
}
