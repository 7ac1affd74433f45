package cell

import (
	"math"
	"sort"
)

// cells returns the range of cell indices on an axis that meets an interval.
func (p *plane) cells(axis int, lo, hi float64) (first, last int32) {
	index := func(x float64) int32 {
		return int32(max(-1, min(math.MaxInt32-1, math.Floor((x-p.origin[axis])/p.width[axis]))))
	}
	return index(lo), index(hi)
}

// gap returns the distance on an axis between a cell and an interval.
func (p *plane) gap(axis int, index int32, lo, hi float64) float64 {
	from, to := p.span(axis, index)
	return gap(from, to, lo, hi)
}

// zone is the columns of this rank, or the ghost columns from one neighbour.
// Each has the cells of the rank that sorted it.
type zone struct {
	plane
	side        int      // -1 if it lies below the domain in z, 1 if above
	remote      bool     // it belongs to another rank
	first, last [2]int32 // the range of its columns' indices
	lo, hi      [2]float64
}

func (z *zone) measure() {
	z.first, z.last = [2]int32{math.MaxInt32, math.MaxInt32}, [2]int32{-1, -1}
	for _, c := range z.columns[:len(z.columns)-1] {
		z.first = [2]int32{min(z.first[0], c.x), min(z.first[1], c.y)}
		z.last = [2]int32{c.x, max(z.last[1], c.y)}
	}
	for axis := range z.lo {
		z.lo[axis], _ = z.span(axis, z.first[axis])
		_, z.hi[axis] = z.span(axis, z.last[axis])
	}
}

// seek returns the first column at or after a cell within the zone's range.
func (z *zone) seek(x, y int32) int {
	// In a liquid every cell has a column, and this is where it lies.
	if i := int(x-z.first[0])*int(z.last[1]-z.first[1]+1) + int(y-z.first[1]); i < len(z.columns) && z.columns[i].x == x && z.columns[i].y == y {
		return i
	}
	return sort.Search(len(z.columns), func(i int) bool {
		c := z.columns[i]
		return c.x > x || c.x == x && c.y >= y
	})
}

// appendRuns appends a run for each column, from the given one on, within reach
// of a rectangle.
func (z *zone) appendRuns(runs []uint32, from int, lo, hi [2]float64, reach float64) []uint32 {
	if lo[0]-reach > z.hi[0] || hi[0]+reach < z.lo[0] || lo[1]-reach > z.hi[1] || hi[1]+reach < z.lo[1] {
		return runs
	}
	x0, x1 := z.cells(0, lo[0]-reach, hi[0]+reach)
	y0, y1 := z.cells(1, lo[1]-reach, hi[1]+reach)
	x1, y0 = min(x1, z.last[0]), max(y0, z.first[1])
	for x := max(x0, z.columns[from].x); x <= x1; {
		dx := z.gap(0, x, lo[0], hi[0])
		i := max(from, z.seek(x, y0))
		for ; z.columns[i].x == x && z.columns[i].y <= y1; i++ {
			dy := z.gap(1, z.columns[i].y, lo[1], hi[1])
			if rise2 := reach*reach - dx*dx - dy*dy; rise2 > 0 {
				runs = append(runs, uint32(z.columns[i].first), uint32(z.columns[i+1].first), math.Float32bits(float32(math.Sqrt(rise2))))
			}
		}
		x = max(x+1, z.columns[i].x)
	}
	return runs
}
