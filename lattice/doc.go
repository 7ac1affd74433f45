// Package lattice runs data-parallel computations on particles in a lattice of
// cells, as compiled SIMD kernels on all cores.
//
// [Particles] holds the positions, and any other [ParticleField]. A field can
// stand in an expression of package expr. A [Statement] is assignments and sums
// fused into one pass. A [PairStencil] takes a potential U(r) and gives the
// forces. One step of a simulation reads:
//
//	move := p.Prepare(
//		lattice.Assign(v, expr.Add(v, expr.Scale(dt, f))),
//		lattice.Assign(x, expr.Add(x, expr.Scale(dt, v))))
//	move.Run()
//	err := pairs.Forces(f)
//
// The program runs once, whatever the number of ranks: each call works on all
// of them. Calls on one set of particles must not overlap in time.
//
// Making things returns errors. A statement can fail only by a programmer's
// mistake, and then panics with a [UsageError] or an [expr.ShapeError].
package lattice

// UsageError is the panic of a call that breaks this package's rules.
type UsageError string

func (e UsageError) Error() string { return "lattice: " + string(e) }
