// Package solver has Krylov methods for any linear operator on fields: [CG] in one
// precision or two, [MultiShiftCG], [BiCGSTAB], and [Lanczos] with [Deflation].
//
// A solver is bound to its fields and prepares its statements once:
//
//	a := solver.Stencil(func(u expr.Expr) expr.Expr { return expr.Neg(expr.Laplacian(u)) })
//	cg, err := solver.NewCG(a, x, b)
//	...
//	defer cg.Free()
//	result, err := cg.Solve(ctx, solver.Goal{Tolerance: 1e-12})
//
// A solve succeeds only if the true residual, recomputed from x, meets the
// tolerance. Work fields take x's boundary, which must be linear: any but a
// [lattice.Fixed] or [lattice.FixedEnds] with a value other than zero. Under MPI
// every call is collective. See docs/solvers.md.
package solver
