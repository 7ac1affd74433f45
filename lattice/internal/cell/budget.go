package cell

import (
	"fmt"
	"math"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/simd"
)

const (
	// linkBytes is the least that one step of one rank's half shell takes: its
	// zone, its shift, its part of the plan and its places in two routes.
	linkBytes = 256
	// ghostBytes is what a ghost takes besides its coordinates and lanes of force:
	// the force that goes home, and its share of its cluster's bounds and names.
	ghostBytes = 3*8 + 12
)

// afford refuses a stencil whose halo and list cannot fit, before either is
// built: the halo's plan lies on the Go heap, where running out is fatal. It
// takes the particles to be spread evenly, which gives about the fewest pairs,
// and every tile to be full.
func (st *Stencil) afford(l *Layout, particles, links int) error {
	d, r := l.Domain(0), st.radius
	a, b, c := d.edge(0), d.edge(1), d.edge(2)
	n, ranks := float64(particles), float64(l.Grid.Size())
	// By Steiner's formula, the volume within r of a domain and outside it.
	ball := 4 * math.Pi / 3 * r * r * r
	shell := 2*(a*b+b*c+c*a)*r + math.Pi*(a+b+c)*r*r + ball
	if l.Flat {
		ball = math.Pi * r * r * c
		shell = 2*(a+b)*r*c + ball
	}
	for axis, open := range l.Open { // at most this share of either lies in the box
		if inside := min(1, l.period(axis)/(2*r)); open && (axis < 2 || !l.Flat) {
			ball, shell = ball*inside, shell*inside
		}
	}
	ghosts, neighbours := n*shell/(2*a*b*c), n*ball/(ranks*a*b*c)
	words := n * neighbours / 2 / float64(st.rows*cluster)

	err := simd.CheckMemory((ranks*float64(links)*linkBytes + ghosts*float64(st.bytes(1+st.rows)+ghostBytes) + 4*words) / float64(process.Count()))
	if err != nil {
		return fmt.Errorf("%w\nThe cutoff %g brings about %.2g neighbours to each particle and %.2g ghosts to each rank: try a shorter one",
			err, st.Cutoff, neighbours, ghosts/ranks)
	}
	if words/ranks > math.MaxUint32 {
		return errTooMany
	}
	return nil
}
