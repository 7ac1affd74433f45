package md

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/weft-hpc/weft/comms/process"
)

const (
	// crowd is more atoms than a cube of a quarter sigma can sensibly hold: it
	// makes thousands of times the density of a liquid.
	crowd = 64
	// contactForce is the force between two atoms 0.8 sigma apart, in units of
	// epsilon/sigma. Their energy is then 43 epsilon, beyond a liquid's collisions.
	contactForce = 760
)

// checkCrowding refuses a heap of atoms at one place. The forces would show it
// too, but only after the list has taken memory for every pair in the heap.
func (s *system) checkCrowding(state *State) error {
	if !s.lennardJones() || slices.ContainsFunc(s.pairs, func(p Pair) bool { return p.Epsilon == 0 }) {
		return nil
	}
	// Hashed counts keep all but the suspect cubes out of the map.
	hashed, exact := make([]uint8, len(state.Position)), map[[3]uint64]int{}
	edges := state.Box.Edges()
	for atom, x := range state.Position {
		var cube [3]uint64
		for axis, edge := range edges {
			turns := (x[axis] - state.Box.Lo[axis]) / edge
			cube[axis] = uint64((turns - math.Floor(turns)) * edge * 4 / s.small * s.scale.Value)
		}
		if count := &hashed[(cube[0]*73856093^cube[1]*19349663^cube[2]*83492791)%uint64(len(hashed))]; *count < crowd {
			*count++
		} else if exact[cube]++; exact[cube] > crowd {
			return &BlowUpError{ID: state.ID[atom], Symptom: fmt.Sprintf("has at least %d others within half a sigma", crowd), Overlap: true}
		}
	}
	return nil
}

// closeContact reports whether some force is too large for atoms that keep
// their distance. Unlike the energy, it shows one bad pair among millions.
func (s *Simulation) closeContact() bool {
	var found atomic.Bool
	limit := contactForce * s.strong / s.small
	if !s.lennardJones() {
		limit = 1e150 // nothing is known of its forces but that they are finite
	}
	s.force.Read(func(_ int, f []float64) {
		if !(f[0]*f[0]+f[1]*f[1]+f[2]*f[2] <= limit*limit) {
			found.Store(true)
		}
	})
	return process.Any(found.Load())
}
