// Package lattice runs data-parallel computations on Cartesian grids and on
// particles, as compiled SIMD kernels on all cores.
//
// A [Grid] has one to five directions. A [Field] has a tensor at each of its
// sites, and stands for that value in an expression of package expr:
//
//	g := lattice.Must(lattice.New([]int{256, 256, 256}))
//	u := lattice.Must(g.NewField(expr.Real))
//	u.Set(g.NewRandom(1).Gaussian(expr.Real))
//	u.Set(expr.Add(u, expr.Scale(0.1, expr.Laplacian(u)))) // one fused pass
//	fmt.Println(lattice.Norm2(u))
//
// [Grid.Prepare] compiles several assignments and reductions once, into a
// [Statement] for a hot loop. docs/tutorial.md is an introduction.
//
// [Particles] are points in a periodic box, with a [ParticleField] for each of
// their properties. They take statements too, and a [PairStencil] gives the
// forces of a potential U(r).
//
// A program runs once, whatever the number of threads and ranks: each call works
// on all of them. Calls on one grid, or one set of particles, must not overlap in
// time.
//
// Making things and files return errors. A statement fails only by a programmer's
// mistake or for lack of memory, and then panics with a [UsageError], an
// [expr.ShapeError] or a [MemoryError].
package lattice

// UsageError is the panic of a call that breaks this package's rules.
type UsageError string

func (e UsageError) Error() string { return "lattice: " + string(e) }
