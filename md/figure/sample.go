package figure

import (
	"math"
	"slices"

	"github.com/weft-hpc/weft/comms"
	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/md/snapshot"
	"github.com/weft-hpc/weft/simd"
)

// sampleSize is the most atoms in a sample.
const sampleSize = 20_000

// Sample brings to process 0 the ids, types and positions of at most 20,000 atoms that
// are enough for [Write]. Of a larger system, they are the foremost in each square of a
// grid over the view. The other processes get the box and no atoms.
//
// Sample is collective. Its result does not depend on how the atoms are shared, and
// shares no per-atom memory with s.
func Sample(s *snapshot.Snapshot) *snapshot.Snapshot {
	total := []float64{float64(len(s.ID))}
	process.Reduce(total, comms.Sum)
	var chosen []int
	if total[0] > sampleSize {
		chosen = foremost(newView(s))
	} else {
		for i := range s.ID {
			chosen = append(chosen, i)
		}
	}
	sample := *s
	sample.ID, sample.Type, sample.Position = bring(s.ID, chosen), bring(s.Type, chosen), bring(s.Position, chosen)
	sample.Image, sample.Velocity, sample.Force = nil, nil, nil
	return &sample
}

func bring[T simd.Element](own []T, chosen []int) []T {
	parts := make([][]T, process.Count())
	for _, i := range chosen {
		parts[0] = append(parts[0], own[i])
	}
	return slices.Concat(process.Exchange(parts)...)
}

// foremost returns the atoms of this process that are in front in their squares. Of
// atoms at one depth, the first in the order of ids wins.
func foremost(v view) []int {
	g := newGrid(v.bounds)
	depth, atoms := slices.Repeat([]float64{math.Inf(-1)}, g.squares()), make([]int, g.squares())
	for i := range v.s.Position {
		p, seen := v.atom(i)
		if square := g.square(p); seen && p.Z > depth[square] {
			depth[square], atoms[square] = p.Z, i
		}
	}

	front := slices.Clone(depth)
	process.Reduce(front, comms.Max)
	claim, claims := float64(process.Count()-process.Index()), make([]float64, len(front))
	for square, z := range depth {
		if z == front[square] && !math.IsInf(z, -1) {
			claims[square] = claim
		}
	}
	process.Reduce(claims, comms.Max)
	var chosen []int
	for square, winner := range claims {
		if winner == claim {
			chosen = append(chosen, atoms[square])
		}
	}
	slices.Sort(chosen)
	return chosen
}
