package qcd

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
)

// HeatBath is a Markov chain of gauge fields whose weight is that of Wilson's
// action, exp(beta Σ Re tr P / 3) with a sum over all plaquettes P.
type HeatBath struct {
	// parts has the even and the odd sites, or all if an extent is odd.
	parts                            []linkFields
	split, thermal, overrelax, merge *lattice.Statement
}

// linkFields holds the links of some sites during a run. A sweep is bound by
// memory, so each field has just two rows. One for each direction and colour lets
// a pass assign in place, and read each as one stream.
type linkFields struct {
	sites   lattice.Parity
	rows    [directions]*lattice.Field
	staples *lattice.Field
}

func (f *linkFields) allocate(u *lattice.Field) (err error) {
	for mu := range f.rows {
		if f.rows[mu], err = u.Grid().NewField(expr.ColourVector.Vector(expr.Plain, 2), u.Precision(), f.sites); err != nil {
			return err
		}
	}
	f.staples, err = u.Grid().NewField(expr.ColourMatrix, u.Precision(), f.sites)
	return err
}

// Tensor returns the links as a gauge field.
func (f *linkFields) Tensor() expr.Tensor {
	return eachLink(func(mu int) expr.Expr {
		return fromTwoRows(expr.Peek(f.rows[mu], expr.Plain, 0), expr.Peek(f.rows[mu], expr.Plain, 1))
	})
}

func (f *linkFields) assign(mu int, link expr.Expr) lattice.Line {
	return lattice.Assign(f.rows[mu], expr.VectorOf(colourRow(link, 0), colourRow(link, 1)))
}

// NewHeatBath prepares the updates of u, and takes about as much memory again. The
// chain depends on u and the state of rng alone, on any decomposition. Each extent
// must be 2 or more, and an odd one makes a sweep about three times as slow.
func NewHeatBath(u *lattice.Field, beta float64, rng *lattice.Random) (*HeatBath, error) {
	if err := CheckGauge(u); err != nil {
		return nil, err
	}
	g := u.Grid()
	switch {
	case !(beta >= 0) || math.IsInf(beta, 0):
		return nil, fmt.Errorf("beta must be finite and not negative, but is %v", beta)
	case slices.Min(g.Extents()) < 2:
		return nil, fmt.Errorf("a heat bath needs extents of 2 or more, not %v: a link would be part of its own staples", g.Extents())
	case rng == nil:
		return nil, errors.New("a heat bath needs a random generator")
	}
	h := &HeatBath{parts: []linkFields{{sites: lattice.Even}, {sites: lattice.Odd}}}
	if slices.ContainsFunc(g.Extents(), func(n int) bool { return n%2 == 1 }) {
		h.parts = []linkFields{{sites: lattice.Both}}
	}
	var split, merge []lattice.Line
	for i := range h.parts {
		part := &h.parts[i]
		if err := part.allocate(u); err != nil {
			h.Free()
			return nil, err
		}
		for mu := range directions {
			split = append(split, part.assign(mu, Link(u, mu)))
		}
		merge = append(merge, lattice.Assign(u.On(part.sites), part))
	}
	h.split, h.merge = g.Prepare(split...), g.Prepare(merge...)
	h.thermal, h.overrelax = h.sweep(g, thermalMove(expr.NewParam(beta), rng)), h.sweep(g, reflection)
	return h, nil
}

// sweep returns the statement that moves each link once. Links of one direction
// can move together unless they are neighbours. The staples have a line of their
// own, so that random numbers do not widen them to float64.
func (h *HeatBath) sweep(g *lattice.Grid, move subgroupMove) *lattice.Statement {
	var lines []lattice.Line
	for mu := range directions {
		for i := range h.parts {
			part, other := &h.parts[i], &h.parts[len(h.parts)-1-i]
			link, staples := Link(part, mu), lattice.Assign(part.staples, staple(part, other, mu))
			moved := inSubgroups(link, part.staples, move)
			if part.sites != lattice.Both {
				lines = append(lines, staples, part.assign(mu, moved))
				continue
			}
			// The sets share no site, so one draw of random numbers serves them all.
			for set := range 3 {
				lines = append(lines, staples, part.assign(mu, expr.Where(expr.Equal(threeSets(g), expr.NewParam(float64(set))), moved, link)))
			}
		}
	}
	return g.Prepare(lines...)
}

// threeSets returns 0, 1 or 2 at each site, and never the same for two
// neighbours. Each axis adds 0, 1, 0, 1, ..., and 2 at the end of an odd extent.
func threeSets(g *lattice.Grid) expr.Tensor {
	var sum expr.Tensor
	for axis, n := range g.Extents() {
		x := g.Coordinate(axis)
		sum = expr.Add(sum, expr.Where(expr.Equal(x, expr.Const(float64(n-n%2))), expr.Const(2), expr.Mod(x, expr.Const(2))))
	}
	return expr.Mod(sum, expr.Const(3))
}

// Run makes so many updates of the gauge field, from its present values. Each is
// a heat-bath sweep and then some overrelaxation sweeps, of which 4 is usual.
func (h *HeatBath) Run(updates, overrelaxations int) {
	h.split.Run()
	for range updates {
		h.thermal.Run()
		for range overrelaxations {
			h.overrelax.Run()
		}
	}
	h.merge.Run()
}

// Overrelax makes overrelaxation sweeps alone. They keep the action.
func (h *HeatBath) Overrelax(sweeps int) {
	h.split.Run()
	for range sweeps {
		h.overrelax.Run()
	}
	h.merge.Run()
}

// Free gives back the heat bath's own memory. The gauge field stays.
func (h *HeatBath) Free() {
	for _, part := range h.parts {
		for _, f := range append(part.rows[:], part.staples) {
			if f != nil {
				f.Free()
			}
		}
	}
}
