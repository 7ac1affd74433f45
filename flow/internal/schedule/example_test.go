package schedule_test

import (
	"context"
	"fmt"
	"log"

	"github.com/weft-hpc/weft/flow/internal/schedule"
)

// Two propagators are listed before the contractions that use them. Finishing
// with one before making the other halves the peak.
func Example() {
	names := []string{"light", "strange", "pion", "eta_s"}
	g := schedule.Graph{
		Tasks:   []schedule.Task{{}, {}, {Uses: []int{0, 0}, Scratch: 1}, {Uses: []int{1, 1}, Scratch: 1}},
		Objects: []schedule.Object{{Maker: 0, Bytes: 144}, {Maker: 1, Bytes: 144}},
	}
	order, err := g.Order(context.Background(), schedule.Search{})
	if err != nil {
		log.Fatal(err)
	}
	usage, releases := g.Usage(order), g.Releases(order)
	for i, t := range order {
		fmt.Println(names[t], "holds", usage[i], "and frees", releases[i])
	}
	// Output:
	// light holds 144 and frees []
	// pion holds 145 and frees [0]
	// strange holds 144 and frees []
	// eta_s holds 145 and frees [1]
}
