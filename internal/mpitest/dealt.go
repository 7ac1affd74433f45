package mpitest

import (
	"slices"

	"github.com/weft-hpc/weft/comms"
)

// Dealt returns a grid of ranks that can be dealt evenly to the processes of this
// launch: the given one, doubled along one direction after another as need be.
func Dealt(ranks comms.Cartesian) comms.Cartesian {
	_, count, _ := comms.Processes()
	ranks = slices.Clone(ranks)
	for axis := 0; len(ranks) > 0 && ranks.Size()%count != 0; axis++ {
		ranks[axis%len(ranks)] *= 2
	}
	return ranks
}
