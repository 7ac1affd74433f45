// Trap adds a force and an observer of its own to a simulation. It holds a Morse fluid
// in a harmonic trap, and checks the virial theorem: the forces of the trap and of
// the pairs together balance the thermal motion.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/weft-hpc/weft/comms/process"
	"github.com/weft-hpc/weft/expr"
	"github.com/weft-hpc/weft/lattice"
	"github.com/weft-hpc/weft/md"
	"github.com/weft-hpc/weft/md/analysis"
)

const stiffness, temperature = 0.5, 1.5

func main() {
	process.Main(func() {
		if _, err := run(os.Stdout, 20000); err != nil {
			log.Fatal(err)
		}
	})
}

// morse is a pair potential. Weft differentiates and compiles it.
func morse(r expr.Expr, c md.Coefficients) expr.Expr {
	decay := expr.Exp(expr.Scale(4, expr.Sub(c.Sigma, r)))
	return expr.Mul(c.Epsilon, decay, expr.Sub(decay, expr.Const(2)))
}

func run(out io.Writer, steps int64) (*analysis.Average, error) {
	state, err := md.FCC([3]int{4, 4, 4}, 0.7)
	if err != nil {
		return nil, err
	}
	middle := state.Box.Hi[0] / 2
	centre := expr.NewValue(expr.Vector(3), middle, middle, middle)
	for axis := range 3 {
		if err := state.Pad(axis, 20); err != nil {
			return nil, err
		}
	}
	trap := md.External(func(a md.Atoms) expr.Expr { return expr.Scale(stiffness/2, expr.Norm2(expr.Sub(a.Position, centre))) })
	sim, err := md.New(state, md.Config{
		Potential:  md.PairPotential{Form: morse, Pairs: []md.Pair{{Epsilon: 1, Sigma: 1.1, Cutoff: 3}}, Shift: md.ForceShift},
		Forces:     []md.Force{trap},
		Thermostat: &md.Thermostat{Kind: md.Langevin, Temperature: temperature},
		TimeStep:   0.004,
	})
	if err != nil {
		return nil, err
	}
	defer sim.Close()
	if err := sim.Run(context.Background(), 2000); err != nil {
		return nil, err
	}

	// The observer's sums are compiled once, into one pass over the atoms.
	var squares, virial float64
	offset := expr.Sub(sim.Atoms().Position, centre)
	measure := sim.Particles().Prepare(lattice.SumInto(&squares, expr.Norm2(offset)), lattice.SumInto(&virial, expr.Dot(offset, sim.Atoms().Force)))
	var size, balance analysis.Average
	atoms := float64(sim.Particles().Len())
	sim.Observe(10, func() error {
		measure.Run()
		size.Add(squares / atoms)
		balance.Add(-virial / (3 * atoms))
		return nil
	})
	if err := sim.Run(context.Background(), steps); err != nil {
		return nil, err
	}
	_, err = fmt.Fprintf(out, "mean squared radius %.3f ± %.3f\n-<x·F>/3 is %.3f ± %.3f, and kT is %g\n", size.Mean(), size.Uncertainty(), balance.Mean(), balance.Uncertainty(), temperature)
	return &balance, err
}
