package solver

import "github.com/weft-hpc/weft/lattice"

// For returns the goal with the defaults for a solution x filled in, or what is wrong
// with it.
func (g Goal) For(x *lattice.Field) (Goal, error) { return g.withDefaults(arithmeticOf(x)) }
