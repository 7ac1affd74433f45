package md

import "github.com/weft-hpc/weft/lattice"

// centre returns the point of a box that a barostat leaves in place.
func centre(box lattice.Box) (c [3]float64) {
	for axis := range box.Dimensions() {
		c[axis] = (box.Lo[axis] + box.Hi[axis]) / 2
	}
	c[0], c[1] = c[0]+(box.Tilt[0]+box.Tilt[1])/2, c[1]+box.Tilt[2]/2
	return c
}

// scalePositions moves points as a barostat that scales their box does.
func scalePositions(points [][3]float64, box lattice.Box, scale float64) {
	c := centre(box)
	for i := 0; scale != 1 && i < len(points); i++ {
		for axis := range box.Dimensions() {
			points[i][axis] = c[axis] + scale*(points[i][axis]-c[axis])
		}
	}
}

func scaleBox(box lattice.Box, scale float64) lattice.Box {
	corners := [][3]float64{box.Lo, box.Hi}
	scalePositions(corners, box, scale)
	box.Lo, box.Hi, box.Tilt = corners[0], corners[1], [3]float64{scale * box.Tilt[0], scale * box.Tilt[1], scale * box.Tilt[2]}
	return box
}
