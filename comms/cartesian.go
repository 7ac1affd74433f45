package comms

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Cartesian is a periodic grid of ranks: how many there are in each direction.
// The first direction varies fastest in a rank's number.
type Cartesian []int

// Size returns the number of ranks.
func (g Cartesian) Size() int {
	size := 1
	for _, n := range g {
		size *= n
	}
	return size
}

// Coords returns where a rank lies.
func (g Cartesian) Coords(rank int) []int {
	coords := make([]int, len(g))
	for axis, n := range g {
		coords[axis], rank = rank%n, rank/n
	}
	return coords
}

// Rank returns the rank at the given coordinates, which wrap around.
func (g Cartesian) Rank(coords []int) int {
	rank := 0
	for axis, n := range slices.Backward(g) {
		rank = rank*n + (coords[axis]%n+n)%n
	}
	return rank
}

// String returns a text such as "2x2x1".
func (g Cartesian) String() string {
	var words []string
	for _, n := range g {
		words = append(words, strconv.Itoa(n))
	}
	return strings.Join(words, "x")
}

// LeastSurface returns the grid of so many ranks that cuts a volume with the
// given edges into pieces of the least surface. Of equals it takes the one that
// cuts the earliest directions.
func LeastSurface(ranks int, edges []float64) Cartesian {
	grid, _ := leastSurface(ranks, edges)
	return grid
}

// leastSurface also returns the surface, over twice the whole volume.
func leastSurface(ranks int, edges []float64) (best Cartesian, least float64) {
	if len(edges) == 1 {
		return Cartesian{ranks}, float64(ranks) / edges[0]
	}
	least = math.Inf(1)
	for n := ranks; n >= 1; n-- {
		if ranks%n == 0 {
			rest, surface := leastSurface(ranks/n, edges[1:])
			if surface += float64(n) / edges[0]; best == nil || surface < least*(1-1e-9) {
				best, least = append(Cartesian{n}, rest...), surface
			}
		}
	}
	return best, least
}
