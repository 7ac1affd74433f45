package lattice

// Box is a periodic, orthogonal region of space: Lo <= x < Hi on each axis.
type Box struct {
	Lo, Hi [3]float64
}

// Edges returns the box's length on each axis.
func (b Box) Edges() [3]float64 {
	return [3]float64{b.Hi[0] - b.Lo[0], b.Hi[1] - b.Lo[1], b.Hi[2] - b.Lo[2]}
}

// Volume returns the product of the edges.
func (b Box) Volume() float64 {
	l := b.Edges()
	return l[0] * l[1] * l[2]
}
