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
	// A field for each direction lets one colour of it be assigned in place.
	links                            [directions]*lattice.Field
	split, thermal, overrelax, merge *lattice.Statement
}

// NewHeatBath prepares the updates of u, and takes as much memory again. The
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
	h := &HeatBath{}
	var split []lattice.Line
	for mu := range h.links {
		var err error
		if h.links[mu], err = g.NewField(expr.ColourMatrix, u.Precision()); err != nil {
			h.Free()
			return nil, err
		}
		split = append(split, lattice.Assign(h.links[mu], Link(u, mu)))
	}
	h.split, h.merge = g.Prepare(split...), g.Prepare(lattice.Assign(u, eachLink(h.link)))
	h.thermal, h.overrelax = h.sweep(g, thermalMove(expr.NewParam(beta), rng)), h.sweep(g, reflection)
	return h, nil
}

func (h *HeatBath) link(mu int) expr.Expr { return h.links[mu] }

// sweep returns the statement that moves each link once. Links of one direction
// can move together unless they are neighbours.
func (h *HeatBath) sweep(g *lattice.Grid, move subgroupMove) *lattice.Statement {
	var lines []lattice.Line
	redBlack := !slices.ContainsFunc(g.Extents(), func(n int) bool { return n%2 == 1 })
	for mu, link := range h.links {
		// The sets share no site, so one draw of random numbers serves them all.
		moved := inSubgroups(link, staple(h.link, mu), move)
		if redBlack {
			lines = append(lines, lattice.Assign(link.On(lattice.Even), moved), lattice.Assign(link.On(lattice.Odd), moved))
			continue
		}
		for set := range 3 {
			lines = append(lines, lattice.Assign(link, expr.Where(expr.Equal(threeSets(g), expr.Const(float64(set))), moved, link)))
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
	for _, link := range h.links {
		if link != nil {
			link.Free()
		}
	}
}
