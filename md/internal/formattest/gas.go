package formattest

import (
	"math/rand/v2"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/weft-hpc/weft/md/internal/cell"
	"github.com/weft-hpc/weft/md/snapshot"
)

// Gas returns n atoms of three types at random in a tilted box that is open along y. It
// has sparse ids and every optional column.
func Gas(n int) *snapshot.Snapshot {
	s := &snapshot.Snapshot{
		Units: "metal", Step: 1200, Time: 1.2,
		Lo: [3]float64{-1.5, 0.25, 2}, Hi: [3]float64{18.5, 17, 21}, Tilt: [3]float64{3, -2.5, 1.25}, Open: [3]bool{1: true},
		Types: 3, Names: []string{"A", "B", "heavy"}, Mass: []float64{1.5, 40, 131.25},
	}
	rng := rand.New(rand.NewPCG(1, 2))
	normal := func() [3]float64 { return [3]float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()} }
	for i := range n {
		x := s.Lo
		for _, edge := range cell.Edges(s) {
			share := rng.Float64()
			x = [3]float64{x[0] + share*edge[0], x[1] + share*edge[1], x[2] + share*edge[2]}
		}
		s.ID, s.Type, s.Position = append(s.ID, int64(3*i+2)), append(s.Type, 3-int32(i%3)), append(s.Position, x)
		s.Image = append(s.Image, [3]int32{rng.Int32N(5) - 2, 0, rng.Int32N(5) - 2})
		s.Velocity, s.Force = append(s.Velocity, normal()), append(s.Force, normal())
	}
	return s
}

// Part returns a range of the atoms, sharing their memory.
func Part(s *snapshot.Snapshot, first, end int) *snapshot.Snapshot {
	p := *s
	p.ID, p.Type, p.Position = s.ID[first:end], s.Type[first:end], s.Position[first:end]
	p.Image, p.Velocity, p.Force = part(s.Image, first, end), part(s.Velocity, first, end), part(s.Force, first, end)
	return &p
}

func part[T any](column []T, first, end int) []T {
	if column == nil {
		return nil
	}
	return column[first:end]
}

// Near reports whether two snapshots are equal but for rounding in the box, the masses,
// the time and the atoms' vectors.
func Near(a, b *snapshot.Snapshot, tolerance float64) bool {
	split := func(s snapshot.Snapshot) (rest snapshot.Snapshot, numbers []float64) {
		numbers = append([]float64{s.Time, float64(len(s.Velocity)), float64(len(s.Force))}, s.Mass...)
		for _, v := range slices.Concat([][3]float64{s.Lo, s.Hi, s.Tilt}, s.Position, s.Velocity, s.Force) {
			numbers = append(numbers, v[:]...)
		}
		s.Lo, s.Hi, s.Tilt = [3]float64{}, [3]float64{}, [3]float64{}
		s.Time, s.Mass, s.Position, s.Velocity, s.Force = 0, nil, nil, nil, nil
		return s, numbers
	}
	restA, numbersA := split(*a)
	restB, numbersB := split(*b)
	return reflect.DeepEqual(restA, restB) && floats.EqualApprox(numbersA, numbersB, tolerance)
}
