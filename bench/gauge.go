package bench

import (
	"context"
	"fmt"
	"math"

	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/qcd"
)

// onGauge returns the case that prepares a trial on the unit gauge field.
func onGauge(prepare func(ctx context.Context, u *lattice.Field, rng *lattice.Random, p Precision) (trial, error)) prepareFunc {
	return func(ctx context.Context, g *lattice.Grid, p Precision) (trial, error) {
		u, err := qcd.NewGauge(g, p.field())
		if err != nil {
			return trial{}, err
		}
		return prepare(ctx, u, g.NewRandom(1), p)
	}
}

// plaquette checks itself on a gauge transformation of the unit field.
func plaquette(_ context.Context, u *lattice.Field, rng *lattice.Random, p Precision) (trial, error) {
	omega, err := u.Grid().NewField(expr.ColourMatrix, p.field())
	if err != nil {
		return trial{}, err
	}
	defer omega.Free()
	omega.Set(qcd.RandomSU3(rng))
	qcd.Transform(u, omega)
	var mean float64
	t := started(u.Grid(), qcd.PlaquetteInto(&mean, u))
	return t, p.near("the plaquette", mean, 1)
}

// stout checks that a step smooths a hot field and keeps it unitary. The timed steps
// are so small that the field stays rough.
func stout(_ context.Context, u *lattice.Field, rng *lattice.Random, p Precision) (trial, error) {
	// Each call also builds the statement, so it takes enough steps to outweigh that.
	steps := min(128, max(8, 1<<20/u.Grid().Volume()))
	qcd.Randomize(u, rng)
	before := qcd.Plaquette(u)
	if err := qcd.Stout(u, 0.1, 1); err != nil {
		return trial{}, err
	}
	if after := qcd.Plaquette(u); !(after > before) {
		return trial{}, fmt.Errorf("smearing takes the plaquette from %v to %v", before, after)
	}
	return trial{times: steps, run: func() error { return qcd.Stout(u, 1e-3, steps) }},
		p.near("the squared norm of a link", lattice.Norm2(u)/float64(4*u.Grid().Volume()), 3)
}

// heatBath checks that a few sweeps take the unit field near its equilibrium.
func heatBath(_ context.Context, u *lattice.Field, rng *lattice.Random, _ Precision) (trial, error) {
	const beta, equilibrium, sweeps = 6, 0.594, 4
	h, err := qcd.NewHeatBath(u, beta, rng)
	if err != nil {
		return trial{}, err
	}
	run := func() { h.Run(sweeps, 0) }
	run()
	return trial{times: sweeps, run: infallible(run)}, within("the plaquette", qcd.Plaquette(u), equilibrium, 0.04+0.6/math.Sqrt(float64(u.Grid().Volume())))
}
